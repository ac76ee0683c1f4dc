// What an import would do, or has done.

import { h } from "../core/dom.js";
import { count, label, memories, shorten } from "../core/format.js";
import { plainly } from "../core/messages.js";
import { card } from "./cards.js";
import { shown } from "./page.js";
import { table } from "./table.js";

const FATES = ["added", "updated", "unchanged", "kept", "left_out"];

function tallies(counts) {
  const fates = FATES.filter((fate) => counts.some((each) => each[fate]));
  const lines = counts.map((each) => [label(each.kind), ...fates.map((fate) => each[fate].toLocaleString("en"))]);
  return table("Lines by kind", ["Kind", ...fates.map(label)], lines);
}

const remarks = (some) =>
  h(
    "ul.remarks",
    { tabindex: 0 },
    some.map(({ place, message }) => h("li", h("b", place), `: ${plainly(message)}`)),
  );

function audienceOf({ counts, audience }) {
  const { added, updated } = counts.find((each) => each.kind === "memory");
  const line = ({ accessor_user_id, memories: seen }) =>
    h(
      seen ? "p.caution" : "p",
      `${accessor_user_id ?? "Anyone who asks"} would see ${seen.toLocaleString("en")} of the ${memories(added + updated)}.`,
    );
  return audience.length ? audience.map(line) : h("p", "You share with nobody, so only you would see them.");
}

const sample = (memory) =>
  card({ ...memory, content: shorten(memory.content, 400) }, { whole: true, below: shown(memory.structured_content) });

export function importReport(report) {
  const { dry_run, counts, bad, problems, conflicts, notes, preview } = report;
  return [
    h("h3", dry_run ? "What would happen" : "Imported"),
    counts.length > 0 ? tallies(counts) : !bad && h("p", "There is nothing in it to import."),
    bad > 0 && [h("p.caution", `${count(bad, "line")} cannot be read.`), remarks(problems)],
    conflicts.length > 0 && [h("p", "These differ from what is stored, which is kept."), remarks(conflicts)],
    preview.length > 0 && [
      audienceOf(report),
      h("p", "The first memories, as they would be stored:"),
      h("div.cards", preview.map(sample)),
    ],
    notes.map((note) => h("p.help", plainly(note))),
  ];
}
