// A memory in a list.

import { h } from "../core/dom.js";
import { date, shorten } from "../core/format.js";
import { startsOf } from "../core/words.js";
import { trustMark } from "./trust.js";

const EXCERPT = 320;

function marked(text, typed) {
  const words = typed.filter((word) => word.length > 2 || typed.length === 1);
  return words.length ? text.split(startsOf(words)).map((part, place) => (place % 2 ? h("mark", part) : part)) : text;
}

function excerpt(text, words) {
  const found = words.length ? text.search(startsOf(words)) : 0;
  return found > EXCERPT / 2 ? `…${shorten(text.slice(found - 40), EXCERPT)}` : shorten(text, EXCERPT);
}

export const tags = (memory) => memory.tags.map((tag) => h("bdi.tag", tag));

/** With `whole`, the card has all of the text and leads nowhere, as for another user's memory. */
export function card(memory, { words = [], whole = false, dated = true } = {}) {
  const body = h("p", { dir: "auto" }, marked(whole ? memory.content : excerpt(memory.content, words), words));
  const title = memory.title && h("h2", { dir: "auto" }, marked(memory.title, words));
  const when = dated && h("time", { datetime: memory.created_at }, date(memory.created_at));
  const about = h(
    "div.about",
    h("bdi.type", memory.type),
    tags(memory),
    h("span.aside", trustMark(memory.trust), when),
  );
  return whole
    ? h("div.card.whole", title, body, about)
    : h("a.card", { href: `#/memories/${memory.id}` }, title, body, about);
}

export const cards = (memories, options) =>
  h(
    "ul.cards",
    memories.map((memory) => h("li", card(memory, options))),
  );
