// A memory's earlier versions, and going back to one.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { actor, label, moment } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { difference } from "./changes.js";
import { button } from "./controls.js";
import { dialog } from "./dialogs.js";
import { dotted, none, row, rows } from "./page.js";
import { paged, toast } from "./states.js";

const PAGE = 10;
const BOOKKEEPING = ["deleted_at", "deleted_by", "deletion_reason"];
const HISTORY = `query($id: ID!, $before: String) { memory(id: $id, deleted_filter: include) { history(limit: ${PAGE}, before: $before) {
  id action actor_id by_agent key_label approved_by channel reason at version previous_version
  changes { field old_value new_value } } } }`;
const REVERT = `mutation($id: ID!, $version: Int!, $current: Int) {
  revertMemory(id: $id, version: $version, expected_version: $current) { version } }`;

const edits = (entry) => entry.changes.filter((change) => !BOOKKEEPING.includes(change.field));

async function revert(memory, version) {
  const text = "Every change since then is undone, trust and tags included. The present version stays in the history.";
  const action = () => one(REVERT, { id: memory.id, version, current: memory.version });
  if (!(await dialog(`Go back to version ${version}?`, h("p", text), { verb: "Revert", action }))) return;
  toast(`Reverted to version ${version}.`);
  refresh();
}

function entryRow(memory, entry) {
  const before = entry.previous_version;
  const mayRevert = mayWrite() && !memory.deleted_at && before && edits(entry).length > 0;
  const item = row(
    `Version ${entry.version}`,
    [dotted(label(entry.action), actor(entry), moment(entry.at), entry.reason)],
    mayRevert && button(`Revert to version ${before}`, () => revert(memory, before)),
  );
  item.append(...edits(entry).map(difference));
  return item;
}

export function historyOf(memory) {
  const fetch = async (seen) => (await one(HISTORY, { id: memory.id, before: seen.at(-1)?.id })).history;
  const draw = (entries) => rows(entries.map((entry) => entryRow(memory, entry)));
  return paged(PAGE, fetch, draw, none("It has not been changed since it was made."));
}
