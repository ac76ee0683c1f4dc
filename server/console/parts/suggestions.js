// Fields that suggest the types and tags in use. These are fetched on first use, so no screen waits for them.

import { fill, h } from "../core/dom.js";
import { vocabulary } from "../core/vocabulary.js";
import { LIST_SEPARATOR, suggesting } from "./controls.js";

const LAST_ITEM = new RegExp(`(?<=^|${LIST_SEPARATOR.source})(\\s*)(?:(?!${LIST_SEPARATOR.source}).)*$`);

/**
 * The list to put beside `input`. With `several`, it completes the last of a row of values.
 * @param {HTMLInputElement} input
 * @param {"type" | "tags"} property
 * @param {{tenant?: string, trash?: boolean, several?: boolean}} [options]
 */
export function suggestions(input, property, { several = false, ...among } = {}) {
  const list = suggesting(input, []);
  let [known, offeredAfter] = [[], null];
  function offer() {
    const start = several ? input.value.replace(LAST_ITEM, "$1") : "";
    if (start === offeredAfter) return;
    offeredAfter = start;
    fill(
      list,
      known.map((value) => h("option", { value: start + value })),
    );
  }
  async function load() {
    known = await vocabulary(property, among).catch(() => []); // The field works without them.
    offeredAfter = null;
    offer();
  }
  input.addEventListener("focus", load, { once: true });
  input.addEventListener("input", offer);
  return list;
}
