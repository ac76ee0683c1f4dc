import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { actor, count, moment, nameOf, words } from "../core/format.js";
import { CHANGES, difference } from "../parts/changes.js";
import { dotted, row, rows } from "../parts/page.js";
import { empty, paged } from "../parts/states.js";
import { sharingHeading } from "./sharing.js";

const PAGE = 50;
const NAMED = 4;
const TRAIL = `query($before: String) { auditTrail(limit: ${PAGE}, before: $before) {
  id event action actor_id by_agent key_label approved_by accessor_user_id row_ids requests reason at ${CHANGES} } }`;
const NAMES = `query($where: GetObjectsMemoryWhereInpObj) {
  Get { Memory(where: $where, deleted_filter: include, limit: ${PAGE * NAMED}) { id title content } } }`;
const DEEDS = {
  read: "read",
  hinted: "got a hint",
  refused: "was refused",
  blocked: "was blocked",
  request_access: "asked for access",
  grant_access: "granted access",
  update_grant: "changed a grant",
  revoke_access: "revoked access",
  deny_access_request: "declined a request",
  no_access: "tried to use access that has ended",
  held: "asked for approval",
  denied: "was denied approval",
  withdrawn: "withdrew a request",
  cancelled: "had a request cancelled",
  self_approval_refused: "tried to approve a request",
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
  const { event, action, changes, accessor_user_id, row_ids, memories, requests, reason, at } = entry;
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
  const about = accessor_user_id !== entry.actor_id && accessor_user_id;
  const item = row(dotted(deed, action && words(action), about), [touched, when]);
  item.append(...changes.map(difference));
  return item;
}

export async function auditScreen() {
  const nothing = empty(
    "Nothing has happened yet",
    "Each read by someone else, and each change to your sharing, is kept here for a year.",
  );
  return [sharingHeading("Audit trail"), await paged(PAGE, entries, (all) => rows(all.map(entryRow)), nothing)];
}
