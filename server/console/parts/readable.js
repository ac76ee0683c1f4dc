// All that someone other than the owner can read of a memory, and the hints of what they cannot.

import { h } from "../core/dom.js";
import { CARD } from "../core/finding.js";
import { moment, nameOf, withLocalTimes, words } from "../core/format.js";
import { dotted, facts, row, rows, shown } from "./page.js";

const PLACE = `address { formatted street city state country postal_code timezone }
  gps { latitude longitude accuracy altitude timestamp } source confidence is_approximate`;
const TALK = "conversation_id conversation_title turn_number summary participants { user_id role } timestamp";

/** The server gives null for whatever the reader's grant does not reach. */
export const READABLE = `${CARD} summary category structured_content references topic role speaker conversation_id
  turn_number template_id weight confidence version updated_at valid_from valid_to user_id created_by
  superseded_by { title content } derived_from { title content } location { ${PLACE} }
  context { ${TALK} timezone source { type platform client } environment { device location { ${PLACE} } } tags notes }
  relationships { type observation tags strength confidence memories { id title content }
    context { ${TALK} discovered_in source } }`;

/** Without the empty parts, and null if there are no others. */
function pruned(value) {
  if (!value || typeof value !== "object") return value;
  const kept = Object.entries(value)
    .map(([name, each]) => [name, pruned(each)])
    .filter(([, each]) => each != null);
  if (!kept.length) return null;
  return Array.isArray(value) ? kept.map(([, each]) => each) : Object.fromEntries(kept);
}

const relationshipOf = (memory, { type, memories, tags, ...rest }) => ({
  [words(type)]: memories.filter((each) => each.id !== memory.id).map(nameOf),
  tags: tags.join(", ") || null,
  ...withLocalTimes(rest),
});

/** What a card leaves out. Whatever someone wrote is shown at once, and only the bookkeeping is folded away. */
export function restOf(memory) {
  const written = [
    ["Summary", memory.summary],
    ["Fields", Object.keys(memory.structured_content ?? {}).length > 0 && memory.structured_content],
    ["Category", memory.category],
    ["Topic", memory.topic],
    ["References", pruned(memory.references)],
    ["Said by", dotted(memory.speaker, memory.role)],
    ["Written by", memory.created_by !== memory.user_id && memory.created_by],
    ["Conversation", memory.conversation_id && dotted(memory.conversation_id, memory.turn_number)],
    ["Place", pruned(withLocalTimes(memory.location))],
    ["Context", pruned(withLocalTimes(memory.context))],
    ["Replaced by", memory.superseded_by && nameOf(memory.superseded_by)],
    ["Drawn from", pruned(memory.derived_from?.map(nameOf))],
    ["Relationships", pruned(memory.relationships.map((each) => relationshipOf(memory, each)))],
  ].filter(([, value]) => value);
  const times = { Changed: "updated_at", "True from": "valid_from", "True until": "valid_to", Expires: "expires_at" };
  const bookkeeping = [
    ["Template", memory.template_id],
    ["Weight", memory.weight],
    ["Confidence", memory.confidence],
    ["Version", memory.version],
    ...Object.entries(times).map(([name, key]) => [name, memory[key] && moment(memory[key])]),
  ];
  return h(
    "div.rest",
    written.length > 0 && facts(written.map(([name, value]) => [name, shown(value)])),
    h("details", h("summary", "Dates and numbers"), facts(bookkeeping)),
  );
}

const hintRow = ({ title, summary, type, month, text }) =>
  row(h("bdi", title ?? "A memory that is not shared"), [summary, text && h("q", text), dotted(type, month)]);

export const hintList = (hints, title) =>
  hints.length > 0 && h("div.hints", h("h2.tally", title), rows(hints.map(hintRow)));
