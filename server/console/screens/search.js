import { h } from "../core/dom.js";
import { newest, search } from "../core/finding.js";
import { count } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { vocabulary } from "../core/vocabulary.js";
import { wordsOf } from "../core/words.js";
import { cards } from "../parts/cards.js";
import { button, select, text, values } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { back, heading } from "../parts/page.js";
import { empty, paged, region } from "../parts/states.js";

const PAGE = 30;

// By owner, so that coming back from a memory finds the search as it was.
const lastChoices = new Map();

const addLink = () => mayWrite() && h("a.button.primary", { href: "#/new" }, icon("add"), "New memory");

export function noMemories() {
  const importLink = mayWrite() && h("a.button", { href: "#/transfer" }, "Import a file");
  return empty("No memories yet", "What you or your agents choose to remember will be here.", importLink);
}

function filterControls(last, { types, tags }) {
  const choice = (name, all, options, value) =>
    select([["", all], ...options], options.includes(value) ? value : "", { "aria-label": name });
  const day = (value) => text(value, { type: "date", max: "9999-12-30" });
  return {
    query: text(last.query, {
      type: "search",
      "aria-label": "Search",
      placeholder: "Search by words or meaning",
      "data-first": true,
    }),
    type: choice("Type", "All types", types, last.type),
    tag: choice("Tag", "All tags", tags, last.tag),
    from: day(last.from),
    to: day(last.to),
  };
}

/** The user's own memories, or those that `tenant` shares with them. */
export async function searchScreen(tenant) {
  const known = await vocabulary(tenant);
  const total = count(known.total, "memory", "memories");
  const top = tenant
    ? [back("#/sharing", "Sharing"), heading(`Shared by ${tenant}`, `${total} that you may see`)]
    : heading("Memories", known.total ? total : "", addLink());
  if (!known.total)
    return [top, tenant ? empty("Nothing to see", "Your grant reaches none of their memories.") : noMemories()];

  const controls = filterControls(lastChoices.get(tenant) ?? {}, known);
  const clear = () => (lastChoices.delete(tenant), refresh());
  const results = region(async () => {
    const { query, ...chosen } = values(controls);
    const nothing = empty("Nothing matches", "Try other words, or fewer filters.", button("Clear the search", clear));
    const draw = (memories) => cards(memories, { words: wordsOf(query ?? ""), whole: Boolean(tenant) });
    if (!query) return paged(PAGE, (rows) => newest(chosen, PAGE, rows.length, tenant), draw, nothing);
    const { close, memories } = await search(query, chosen, tenant);
    const tally = close
      ? count(memories.length, "best match", "best matches")
      : "Nothing matches closely. These come nearest.";
    return memories.length ? [h("p.tally", { role: "status" }, tally), draw(memories)] : nothing;
  });

  const oninput = () => (lastChoices.set(tenant, values(controls)), results.reload());
  const filters = h(
    "div.filters",
    controls.type,
    controls.tag,
    h("label", "From", controls.from),
    h("label", "To", controls.to),
  );
  return [top, h("search", { oninput }, h("div.search-box", icon("search"), controls.query), filters), results];
}
