// A memory in a list.

import { address } from "../core/address.js";
import { h, linked } from "../core/dom.js";
import { date, hasPassed, shorten } from "../core/format.js";
import { startsOf } from "../core/words.js";
import { trustMark } from "./trust.js";

const EXCERPT = 320;

const marked = (text, words) =>
  words.length ? text.split(startsOf(words)).map((part, place) => (place % 2 ? h("mark", part) : part)) : text;

function excerpt(text, words) {
  const found = words.length ? text.search(startsOf(words)) : 0;
  if (found <= EXCERPT / 2) return shorten(text, EXCERPT);
  return `…${shorten(text.slice(found - 40).replace(/^\p{Cs}/u, ""), EXCERPT)}`;
}

const wholeText = (text, words) => linked(text).map((part) => (typeof part === "string" ? marked(part, words) : part));

const ownList = (tag) => address("", { tag });

/** Each is a link to the address that `listOf` gives for it, if it gives one. */
export const tags = (memory, listOf = ownList) =>
  memory.tags.map((tag) => h(listOf(tag) ? "a.tag" : "span.tag", { href: listOf(tag) }, h("bdi", tag)));

export const marks = ({ pinned, expires_at, isReplaced, isWeak }) =>
  [pinned && "Pinned", hasPassed(expires_at) && "Expired", isReplaced && "Replaced", isWeak && "Weak hit"]
    .filter(Boolean)
    .map((name) => h("span.flag", name));

/**
 * With `whole`, the card has all of the text and leads nowhere, as for another user's memory.
 * @param {any} memory
 * @param {{words?: string[], whole?: boolean, dated?: boolean, listOf?: (tag: string) => string, below?: unknown}} [how]
 */
export function card(memory, { words = [], whole = false, dated = true, listOf, below } = {}) {
  const body = h(
    "p",
    { dir: "auto" },
    whole ? wholeText(memory.content, words) : marked(excerpt(memory.content, words), words),
  );
  const title = memory.title && h("h2", { dir: "auto" }, marked(memory.title, words));
  const when = dated && h("time", { datetime: memory.created_at }, date(memory.created_at));
  const about = h(
    "div.about",
    h("bdi.type", memory.type),
    marks(memory),
    tags(memory, listOf ?? (whole ? () => null : ownList)),
    h("span.aside", trustMark(memory.trust), when),
  );
  return whole
    ? h("div.card.whole", title, body, about, below)
    : h("div.card", h("a.open", { href: `#/memories/${memory.id}` }, title, body), about, below);
}

export const cards = (memories, options) =>
  h(
    "ul.cards",
    memories.map((memory) => h("li", card(memory, options))),
  );
