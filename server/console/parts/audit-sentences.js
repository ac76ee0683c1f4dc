// An entry of the audit trail, as a sentence.

import { actor, count, words } from "../core/format.js";

/** What the trail can be filtered by: a name, and its events. */
export const KINDS = {
  reads: ["Reads and hints", ["read", "hinted"]],
  refusals: ["Refusals and blocks", ["refused", "blocked", "no_access", "reset_block"]],
  grants: ["Changes to grants", ["grant_access", "update_grant", "revoke_access", "note_trust"]],
  requests: ["Requests for access", ["request_access", "deny_access_request"]],
  edits: ["Edits by others", ["update_memory"]],
  approvals: ["Agents’ requests", ["held", "denied", "withdrawn", "cancelled", "self_approval_refused"]],
  settings: ["Privacy settings", ["update_preference", "update_preferences"]],
};

/** By action: what was done, and what an agent asks to do. */
const ACTIONS = {
  grant_access: (user) => [`gave ${user} access`, `give ${user} access`],
  update_grant: (user) => [`changed ${user}’s grant`, `change ${user}’s grant`],
  revoke_access: (user) => [`revoked ${user}’s access`, `revoke ${user}’s access`],
  note_trust: (user) => [`rated ${user} anew`, `rate ${user} anew`],
  reset_block: (user) => [`unblocked a memory for ${user}`, `unblock a memory for ${user}`],
  deny_access_request: (user) => [`declined ${user}’s request for access`, `decline ${user}’s request`],
  update_memory: () => ["edited a memory", "edit a memory"],
  update_memories: () => ["edited memories", "edit memories"],
  create_memory: () => ["added a memory", "share a new memory"],
  restore_memory: () => ["restored a memory", "restore a memory"],
  revert_memory: () => ["reverted a memory", "revert a memory"],
  update_preference: () => ["changed a privacy setting", "change a privacy setting"],
  update_preferences: () => ["changed privacy settings", "change privacy settings"],
  import: () => ["imported sharing settings", "import a file"],
};

function deedOf({ event, action, accessor_user_id, changes, row_ids }) {
  const user = accessor_user_id ?? changes.find((each) => each.subject === "grant")?.ids[0] ?? "someone";
  const wish = ACTIONS[action]?.(user)[1] ?? words(action ?? "make a change");
  const deeds = {
    read: row_ids.length ? `read ${count(row_ids.length, "item")}` : "searched or counted, and read nothing",
    hinted: `got a hint of ${count(row_ids.length, "memory", "memories")}`,
    refused: "was refused a memory",
    blocked: "was blocked from a memory, after asking for it too often",
    no_access: "tried to use access that has ended",
    request_access: "asked for access",
    held: `asked for approval to ${wish}`,
    denied: `was denied approval to ${wish}`,
    withdrawn: `withdrew a request to ${wish}`,
    cancelled: `had a request to ${wish} cancelled, as things had changed`,
    self_approval_refused: `tried to approve a request to ${wish}, and was refused`,
  };
  return deeds[event] ?? ACTIONS[event]?.(user)[0] ?? `did this: ${words(event)}`;
}

export function sentenceOf(entry) {
  const level = entry.changes.find((each) => each.field === "trust_level")?.new_value;
  const atLevel = entry.event === "grant_access" && level != null ? ` at level ${level}` : "";
  const approval = entry.approved_by ? ", with your approval" : "";
  return `${actor({ ...entry, approved_by: null })} ${deedOf(entry)}${atLevel}${approval}.`;
}
