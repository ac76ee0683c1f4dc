import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { actor, count, moment, nameOf, words } from "../core/format.js";
import { dotted, row, rows } from "../parts/page.js";
import { empty, paged } from "../parts/states.js";
import { sharingHeading } from "./sharing.js";

const PAGE = 50;
const NAMED = 4;
const TRAIL = `query($before: String) { auditTrail(limit: ${PAGE}, before: $before) {
  id event actor_id by_agent accessor_user_id row_ids requests reason at } }`;
const NAMES = `query($where: GetObjectsMemoryWhereInpObj) {
  Get { Memory(where: $where, deleted_filter: include, limit: ${PAGE * NAMED}) { id title content } } }`;
const DEEDS = {
  read: "read",
  hinted: "got a hint",
  refused: "was refused",
  blocked: "was blocked",
  request_access: "asked for access",
  grant_access: "granted access",
  revoke_access: "revoked access",
};

/** A page of entries, each with the first few of its memories. */
async function entries(seen) {
  const page = await one(TRAIL, { before: seen.at(-1)?.id });
  const ids = [...new Set(page.flatMap((entry) => entry.row_ids.slice(0, NAMED)))];
  const memories = ids.length
    ? (await one(NAMES, { where: { path: ["id"], operator: "ContainsAny", valueText: ids } })).Memory
    : [];
  return page.map((entry) => ({
    ...entry,
    memories: memories.filter((each) => entry.row_ids.slice(0, NAMED).includes(each.id)),
  }));
}

function entryRow(entry) {
  const { event, accessor_user_id, row_ids, memories, requests, reason, at } = entry;
  const deed = DEEDS[event] ? `${actor(entry)} ${DEEDS[event]}` : `${actor(entry)}: ${words(event)}`;
  const links = memories.map((each, place) => [
    place > 0 && ", ",
    h("a", { href: `#/memories/${each.id}` }, nameOf(each)),
  ]);
  const others = row_ids.length - memories.length;
  const touched = links.length
    ? [links, others > 0 && ` and ${others.toLocaleString("en")} more`]
    : others > 0 && count(others, "row");
  const when = dotted(moment(at), requests > 1 && count(requests, "request"), reason);
  return row(dotted(deed, accessor_user_id !== entry.actor_id && accessor_user_id), [touched, when]);
}

export async function auditScreen() {
  const nothing = empty(
    "Nothing has happened yet",
    "Each read by someone else, and each change to your sharing, is kept here for a year.",
  );
  return [sharingHeading("Audit trail"), await paged(PAGE, entries, (all) => rows(all.map(entryRow)), nothing)];
}
