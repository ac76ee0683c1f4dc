import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { CARD } from "../core/finding.js";
import { count, moment, nameOf, shorten, words } from "../core/format.js";
import { mayManage, mayWrite, refresh } from "../core/state.js";
import { button } from "../parts/controls.js";
import { memoryList } from "../parts/memory-list.js";
import { purgeMemories, restoreMemories } from "../parts/moving.js";
import { dotted, heading, row, rows, tabs } from "../parts/page.js";
import { empty, paged, toast } from "../parts/states.js";

const PAGE = 50;
const MEMBERS_NAMED = 10;
const LATEST_FIRST = [{ path: ["deleted_at"], order: "desc" }];
const TABS = [
  ["#/trash", "Memories"],
  ["#/trash/relationships", "Relationships"],
];
const RELATIONSHIPS = `query($sort: [GetObjectsRelationshipSortInpObj], $after: String) {
  relationships(deleted_filter: only, sort: $sort, first: ${PAGE}, after: $after) {
    edges { cursor node { id type observation memory_ids deleted_at deletion_reason } } } }`;
const MEMBERS = `query($ids: TextGetObjectsMemory) {
  memories(where: {path: ["id"], operator: ContainsAny, valueText: $ids}, deleted_filter: include,
    include_expired: true, first: ${PAGE * MEMBERS_NAMED}) { nodes { id title content } } }`;

const when = (each) => dotted(`Deleted ${moment(each.deleted_at)}`, each.deletion_reason);

async function top(tab) {
  const days = (await one("{ preferences { privacy { purge_trash_after_days } } }")).privacy.purge_trash_after_days;
  const until = days ? `for ${count(days, "day")}` : "until you purge it";
  const about = `What is deleted stays here ${until}, out of every search and hidden from everyone else`;
  return [heading("Trash", about), tabs(tab, TABS)];
}

function below(memory, reload) {
  const restore = async () => (await restoreMemories([memory.id])) && reload();
  return h("footer", h("p.help", when(memory)), mayWrite() && button("Restore", restore));
}

export async function trashScreen() {
  const actions = [
    mayWrite() && { name: "Restore", run: restoreMemories },
    mayManage() && { name: "Purge", run: purgeMemories, kind: "danger" },
  ].filter(Boolean);
  const nothing = empty("The trash is empty", "A memory that you delete can be restored from here.");
  const options = { nothing, actions, fields: `${CARD} deletion_reason`, below };
  const list = memoryList({ trash: true, sort: LATEST_FIRST }, options);
  return [await top("Memories"), list];
}

/** A relationship's own `memories` leaves out those that are deleted or expired, so they are fetched by id. */
async function deletedRelationships(before) {
  const { edges } = await one(RELATIONSHIPS, { sort: LATEST_FIRST, after: before.at(-1)?.cursor });
  const ids = edges.flatMap(({ node }) => node.memory_ids.slice(0, MEMBERS_NAMED));
  const known = ids.length ? (await one(MEMBERS, { ids })).nodes : [];
  const membersOf = ({ memory_ids }) => known.filter(({ id }) => memory_ids.includes(id));
  return edges.map(({ cursor, node }) => ({ ...node, cursor, members: membersOf(node) }));
}

function relationshipRow({ id, type, observation, members, ...deletion }) {
  async function restore() {
    await one("mutation($id: ID!) { restoreRelationship(id: $id) { id } }", { id });
    toast("Restored.");
    refresh();
  }
  const links = members.map((memory) => h("a", { href: `#/memories/${memory.id}` }, nameOf(memory)));
  const details = [shorten(observation, 140), when(deletion)];
  return row([h("bdi.type", words(type)), links], details, mayWrite() && button("Restore", restore));
}

export function deletedRelationshipsScreen() {
  const nothing = empty("No relationship is in the trash", "One that you remove can be restored from here.");
  const list = paged(PAGE, deletedRelationships, (all) => rows(all.map(relationshipRow)), nothing);
  return Promise.all([top("Relationships"), list]);
}
