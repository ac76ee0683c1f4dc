// Old and new values.

import { h } from "../core/dom.js";
import { count, withLocalTimes } from "../core/format.js";
import { fieldName } from "../core/messages.js";
import { shown } from "./page.js";

export function difference({ field, old_value, new_value }) {
  const side = (tag, value) =>
    value != null && value.length !== 0 && h(tag, { dir: "auto" }, shown(withLocalTimes(value, field)));
  const name = fieldName(field.split(".").at(-1));
  return h("div.change", h("span", name), h("div", side("del", old_value), side("ins", new_value)));
}

export const CHANGES = "changes { subject ids field old_value new_value }";

function subjectOf({ subject, ids }, memories) {
  if (subject === "grant") return `The grant for ${ids[0]}`;
  if (subject === "preferences") return "Your settings";
  const title = ids.length === 1 && memories.find((each) => each.id === ids[0])?.title;
  return title ? `The memory “${title}”` : count(ids.length, subject, subject === "memory" ? "memories" : undefined);
}

/** Under a line for each thing that they change. */
export function differences(changes, memories) {
  const names = changes.map((change) => subjectOf(change, memories));
  return changes.map((change, place) => [
    names[place] !== names[place - 1] && h("p", names[place]),
    difference(change),
  ]);
}
