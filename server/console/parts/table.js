import { h } from "../core/dom.js";

/** Text that keeps a readable width, however narrow the screen is. */
export const cell = (content) => h("div.cell", content);

/** The first cell of each line heads it. A table that is too wide scrolls by itself, also from the keyboard. */
export function table(name, headings, lines) {
  const head = headings.map((each) => h("th", { scope: "col" }, each));
  const inLine = (content, place) => h(place ? "td" : "th", { scope: !place && "row", dir: "auto" }, content);
  const body = lines.map((line) => h("tr", line.map(inLine)));
  const whole = h("table", h("thead", h("tr", head)), h("tbody", body));
  return h("div.table", { role: "group", "aria-label": name, tabindex: 0 }, whole);
}
