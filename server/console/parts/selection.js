// Choosing several memories of a list, and the bar of what can be done to them.

import { fill, h } from "../core/dom.js";
import { memories, nameOf } from "../core/format.js";
import { button } from "./controls.js";

/**
 * What is done to the chosen memories. It gives whether any of them may have changed.
 * @typedef {{name: string, run: (ids: string[]) => Promise<boolean>, kind?: string}} BulkAction
 */

/**
 * @param {BulkAction[]} actions
 * @param {() => Promise<string[]>} allMatching
 * @param {() => unknown} onChange
 */
export function selection(actions, allMatching, onChange) {
  let [chosen, boxes, matches] = [new Set(), new Map(), []];
  const said = h("strong", { role: "status" });
  const act = ({ name, run, kind }) => button(name, async () => (await run([...chosen])) && onChange(), kind);
  const clear = button("Clear", () => choose([]), "quiet");
  const bar = h("div.bulk", { role: "group", "aria-label": "Selected memories" }, said, actions.map(act), clear);
  const onchange = () => choose(shown.checked ? [...chosen, ...matches] : []);
  const shown = h("input", { type: "checkbox", "aria-label": "Select those shown", onchange });
  const everything = button("Select all that match", async () => choose(await allMatching()), "quiet");

  function choose(ids) {
    chosen = new Set(ids);
    for (const [id, box] of boxes) box.checked = chosen.has(id);
    shown.checked = matches.length > 0 && matches.every((id) => chosen.has(id));
    shown.indeterminate = !shown.checked && chosen.size > 0;
    shown.disabled = everything.hidden = !matches.length;
    bar.hidden = !chosen.size;
    fill(said, `${memories(chosen.size)} selected`);
  }

  function boxFor(memory) {
    const toggle = () => choose(box.checked ? [...chosen, memory.id] : [...chosen].filter((id) => id !== memory.id));
    const box = h("input", { type: "checkbox", "aria-label": `Select ${nameOf(memory)}`, onchange: toggle });
    return box;
  }

  /** A box for each of the rows, which are all that the list now shows. Weak hits are chosen only one by one. */
  function boxesFor(rows) {
    boxes = new Map(rows.map((memory) => [memory.id, boxFor(memory)]));
    matches = rows.filter((memory) => !memory.isWeak).map((memory) => memory.id);
    choose(chosen);
    return [...boxes.values()].map((box) => h("label.pick", box));
  }

  return { bar, shown: h("label.pick", shown), everything, boxesFor };
}
