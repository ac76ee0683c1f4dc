import { lastAddress } from "../core/address.js";
import { one } from "../core/api.js";
import { h, linked } from "../core/dom.js";
import { hasPassed, label, moment, nameOf, shorten } from "../core/format.js";
import { staying } from "../core/order.js";
import { go, mayManage, mayWrite, refresh, state } from "../core/state.js";
import { marks, tags } from "../parts/cards.js";
import { button } from "../parts/controls.js";
import { ownText } from "../parts/field-text.js";
import { historyOf } from "../parts/history.js";
import { deleteMemories, purgeMemories, restoreMemories } from "../parts/moving.js";
import { back, facts, heading, section, shown } from "../parts/page.js";
import { RELATIONSHIP, relate, relationshipList } from "../parts/relationships.js";
import { publish } from "../parts/spaces.js";
import { empty, region, toast } from "../parts/states.js";
import { isReplaced, successionOf } from "../parts/succession.js";
import { whoSees } from "../parts/trust.js";
import { threadAddress } from "./conversations.js";

const MEMORY = `query($id: ID!) { memory(id: $id, deleted_filter: include) {
  id title content summary type category tags references trust weight hint structured_content city country version
  created_at updated_at expires_at remind_at deleted_at template_id topic pinned speaker conversation_id turn_number
  valid_to superseded_by { id title content } relationships { ${RELATIONSHIP} } } }`;
const PIN = "mutation($id: ID!, $pinned: Boolean) { updateMemory(id: $id, input: {pinned: $pinned}) { id } }";

export const noSuchMemory = () =>
  empty(
    "There is no such memory",
    "The address may be wrong, or another user’s.",
    h("a.button", { href: "#/" }, "All memories"),
  );

async function pin({ id, pinned }) {
  await one(PIN, { id, pinned: !pinned });
  toast(pinned ? "Unpinned." : "Pinned. An assistant now gets it with every search.");
  refresh();
}

function actions(memory) {
  const { id, deleted_at, pinned } = memory;
  if (!mayWrite()) return null;
  const leavingFor = (list, move) => async () => {
    const isHere = staying();
    if ((await move([id])) && isHere()) go(lastAddress(list));
  };
  if (deleted_at) {
    const restore = button("Restore", async () => (await restoreMemories([id])) && refresh(), "primary");
    return [restore, mayManage() && button("Purge", leavingFor("trash", purgeMemories), "danger")];
  }
  return [
    h("a.button", { href: `#/memories/${id}/edit` }, "Edit"),
    button(pinned ? "Unpin" : "Pin", () => pin(memory)),
    !state.me.limited && button("Publish", () => publish(memory)),
    button("Delete", leavingFor("", deleteMemories), "danger"),
  ];
}

function warning(memory) {
  const { deleted_at, expires_at, superseded_by: next } = memory;
  if (deleted_at) return `In the trash since ${moment(deleted_at)}.`;
  if (hasPassed(expires_at)) return "It has expired, so no assistant finds it. Edit it to extend it.";
  const link = next && h("a", { href: `#/memories/${next.id}` }, nameOf(next));
  return isReplaced(memory) && h("span", "It has been replaced by ", link);
}

/** One that was made from a template goes by its first words, such as a person's name. */
function titleOf({ title, type, template_id, structured_content }) {
  const named = template_id && Object.values(structured_content ?? {}).find((value) => typeof value === "string");
  return title || (named ? shorten(named, 60) : label(type));
}

const details = (memory) =>
  facts([
    ["Trust", `${memory.trust} · ${whoSees(memory.trust)}`],
    ["Summary", shown(memory.summary)],
    ["Topic", memory.topic],
    ["Said by", memory.speaker],
    [
      "Conversation",
      memory.conversation_id &&
        h("a", { href: threadAddress(memory.conversation_id, memory.turn_number) }, "Read the thread"),
    ],
    ["Category", memory.category],
    ["References", memory.references.length > 0 && shown(memory.references)],
    ["Place", [memory.city, memory.country].filter(Boolean).join(", ")],
    ["Weight", memory.weight],
    ["Hint", memory.hint],
    ["Made", moment(memory.created_at)],
    ["Changed", memory.version > 1 && moment(memory.updated_at)],
    ["Reminder", memory.remind_at && moment(memory.remind_at)],
    ["Expires", memory.expires_at && moment(memory.expires_at)],
  ]);

export async function memoryScreen(id) {
  const [memory, succession] = await Promise.all([one(MEMORY, { id }), successionOf({ id })]);
  if (!memory) return noSuchMemory();
  const live = !memory.deleted_at;
  const relating = h(
    "div.actions",
    live && memory.relationships.length > 0 && h("a.button", { href: `#/graph/${id}` }, "See the graph"),
    live && mayWrite() && button("Relate", () => relate(memory)),
  );
  const structured = Object.keys(memory.structured_content ?? {}).length > 0 && shown(memory.structured_content);
  return [
    live ? back(lastAddress(""), "Memories") : back(lastAddress("trash"), "Trash"),
    heading(titleOf(memory), null, actions(memory)),
    warning(memory) && h("p.banner", warning(memory)),
    h(
      "article.panel",
      ownText(memory) && h("p.prose", { dir: "auto" }, linked(ownText(memory))),
      structured,
      h("div.about", h("bdi.type", memory.type), marks(memory), tags(memory)),
      details(memory),
    ),
    succession,
    section("Relationships", relating, relationshipList(memory, "#/memories/")),
    section(
      "History",
      null,
      region(() => historyOf(memory)),
    ),
  ];
}
