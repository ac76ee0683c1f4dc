// A box and a button, for when GraphiQL does not fit or cannot be fetched.

import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { area, field, form, select, submit } from "../parts/controls.js";
import { EXAMPLES } from "./examples.js";

const nameOf = (example) => example.match(/^query (\w+)/m)[1];

export function plainExplorer(why) {
  const query = area(EXAMPLES[0], { rows: 16, spellcheck: "false" });
  const texts = [...EXAMPLES];
  /** What the person has written becomes one more choice, and so is never lost to an example. */
  function onchange() {
    if (query.read() && !texts.includes(query.value)) {
      examples.append(h("option", `My query ${texts.push(query.value) - EXAMPLES.length}`));
    }
    query.value = texts[examples.selectedIndex];
  }
  const result = h("pre.panel", { tabindex: 0, role: "region", "aria-label": "Answer" }, "The answer will be here.");
  const run = async () => (result.textContent = JSON.stringify(await request({ query: query.value }), null, 2));
  const examples = select(EXAMPLES.map(nameOf), undefined, { onchange });
  return h(
    "div.plain-explorer",
    why && h("p.banner", why),
    form(run, field("Example", examples), field("Query", query), h("div.actions", submit("Run"))),
    result,
  );
}
