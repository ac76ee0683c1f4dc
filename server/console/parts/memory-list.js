// A search box, filters, and the memories that match. All that is chosen here is kept in the address.

import { address, currentPath, parameters, setParameters } from "../core/address.js";
import { fill, h } from "../core/dom.js";
import { allMatching, find } from "../core/finding.js";
import { count, memories } from "../core/format.js";
import { wordsOf } from "../core/words.js";
import { card } from "./cards.js";
import { labelled, select, text, values } from "./controls.js";
import { icon } from "./icons.js";
import { placed } from "./placed.js";
import { hintList } from "./readable.js";
import { selection } from "./selection.js";
import { empty, region } from "./states.js";
import { suggestions } from "./suggestions.js";

const PAGE = 30;
const SHOWS = [
  ["", "Current"],
  ["pinned", "Pinned"],
  ["expired", "Expired"],
];

/** @param {Record<string, string>} chosen */
function controlsFor({ query, type, tag, from, to, show }) {
  const day = (value) => text(value, { type: "date", max: "9999-12-30" });
  const placeholder = "Search by words or meaning";
  return {
    query: text(query, { type: "search", "aria-label": "Search", placeholder, "data-first": true }),
    type: text(type, { placeholder: "Any", autocapitalize: "none" }),
    tag: text(tag, { placeholder: "Any", autocapitalize: "none" }),
    from: day(from),
    to: day(to),
    show: select(SHOWS, SHOWS.some(([name]) => name === show) ? show : ""),
  };
}

/** A search ranks every memory, so its matches are known to be all only once the list has gone past them. */
function tallyOf(rows, query, isFiltered) {
  if (!query) return isFiltered ? count(rows[0].total, "match", "matches") : memories(rows[0].total);
  const matches = rows.filter((each) => !each.isWeak).length;
  if (!matches) return "Nothing matches closely. These come nearest.";
  const mayGoOn = rows.length % PAGE === 0 && rows.slice(-PAGE / 3).some((each) => !each.isWeak);
  return `${mayGoOn ? "At least " : ""}${count(matches, "match", "matches")}`;
}

/**
 * @param {import("../core/finding.js").Choice} among What the screen itself fixes.
 * @param {object} options
 * @param {unknown} options.nothing What to show if there is no memory at all.
 * @param {import("./selection.js").BulkAction[]} options.actions
 * @param {string} [options.fields]
 * @param {(memory: any, reload: () => void) => unknown} [options.below] More for a memory's card.
 */
export function memoryList(among, { nothing, actions, fields, below }) {
  const [controls, path] = [controlsFor(parameters()), currentPath()];
  setParameters(parameters());

  const results = region(async () => {
    const chosen = values(controls);
    const hints = h("div");
    const onHints = (some) => fill(hints, hintList(some, "Near your search, but not shared with you"));
    const [choice, isFiltered] = [{ ...chosen, ...among, onHints }, Object.values(chosen).some(Boolean)];
    const picks = actions.length > 0 && selection(actions, () => allMatching(choice), reload);
    const tally = h("p.tally", { role: "status" });
    const listOf = (tag) => address(path, { ...chosen, tag });
    const how = { words: wordsOf(choice.query ?? ""), whole: Boolean(among.tenant), listOf };
    function draw(rows) {
      fill(tally, tallyOf(rows, choice.query, isFiltered));
      const boxes = picks ? picks.boxesFor(rows) : [];
      const item = (memory, place) =>
        h(memory.isWeak ? "li.weak" : "li", boxes[place], card(memory, { ...how, below: below?.(memory, reload) }));
      return h("ul.cards", rows.map(item));
    }
    const list = await placed(PAGE, (rows, wanted) => find(choice, rows, wanted, fields), draw, null);
    search.hidden = !list && !isFiltered && !(await find({ ...among, show: "expired" }, [], 1, "id")).length;
    if (list) return [hints, h("div.list-head", picks?.shown, tally, picks?.everything), picks?.bar, list];
    const clear = h("a.button", { href: address(path) }, "Clear the search");
    return isFiltered ? [hints, empty("Nothing matches", "Try other words, or fewer filters.", clear)] : nothing;
  });

  /** The bar acts on the list that is shown, so it goes as soon as another is asked for. */
  function reload() {
    results.querySelector(".bulk")?.remove();
    results.reload();
  }

  const oninput = () => (setParameters(values(controls)), reload());
  const filter = (name, control) => h("div", ...labelled(name, control), control);
  const filters = h(
    "div.filters",
    filter("Type", controls.type),
    filter("Tag", controls.tag),
    filter("From", controls.from),
    filter("To", controls.to),
    !among.trash && !among.tenant && filter("Show", controls.show),
  );
  const lists = [suggestions(controls.type, "type", among), suggestions(controls.tag, "tags", among)];
  const search = h("search", { oninput }, h("div.search-box", icon("search"), controls.query), filters, lists);
  return [search, results];
}
