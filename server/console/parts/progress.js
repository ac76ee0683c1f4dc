import { h, newId } from "../core/dom.js";

/** Hidden until `show` is told of a stage. Without a total, the bar only moves. */
export function progressBar() {
  const bar = h("progress", { id: newId() });
  const name = h("label", { for: bar.id });
  const element = h("div.progress", { hidden: true }, name, bar);
  function show({ stage, done, total }) {
    element.hidden = false;
    const amount = total ? `${Math.floor((100 * done) / total)}%` : done > 0 && done.toLocaleString("en");
    name.textContent = amount ? `${stage}: ${amount}` : `${stage}…`;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
  return Object.assign(element, { show });
}
