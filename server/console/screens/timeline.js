import { parameters, setParameters } from "../core/address.js";
import { h } from "../core/dom.js";
import { find } from "../core/finding.js";
import { day, month } from "../core/format.js";
import { card } from "../parts/cards.js";
import { field, text } from "../parts/controls.js";
import { heading } from "../parts/page.js";
import { placed } from "../parts/placed.js";
import { empty, region } from "../parts/states.js";
import { noMemories } from "./search.js";

const PAGE = 50;

function entry(memory) {
  const [number, weekday] = day(memory.created_at);
  return h("li", h("time", { datetime: memory.created_at }, h("b", number), weekday), card(memory, { dated: false }));
}

const months = (memories) =>
  [...Map.groupBy(memories, (memory) => month(memory.created_at))].map(([name, made]) =>
    h("section.month", h("h2", name), h("ol", made.map(entry))),
  );

export function timelineScreen() {
  const onchange = () => (setParameters({ to: until.read() }), list.reload());
  const until = text(parameters().to, { type: "date", max: "9999-12-30", onchange });
  const list = region(() => {
    const to = until.read();
    const nothing = to ? empty("Nothing that early", "Choose a later day.") : noMemories();
    return placed(PAGE, (rows, wanted) => find({ to }, rows, wanted), months, nothing);
  });
  return [heading("Timeline", "Your memories by the day they were made", field("Go back to", until)), list];
}
