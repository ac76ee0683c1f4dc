import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { staying } from "../core/order.js";
import { go, mayWrite, refresh } from "../core/state.js";
import { tags } from "../parts/cards.js";
import { button } from "../parts/controls.js";
import { deleteMemory, restoreMemory } from "../parts/deleting.js";
import { historyOf } from "../parts/history.js";
import { back, facts, heading, section, shown } from "../parts/page.js";
import { RELATIONSHIP, relate, relationshipList } from "../parts/relationships.js";
import { empty, region } from "../parts/states.js";
import { whoSees } from "../parts/trust.js";

const MEMORY = `query($id: ID!) { memory(id: $id, deleted_filter: include) {
  id title content summary type category tags references trust weight hint structured_content city country version
  created_at updated_at expires_at remind_at deleted_at relationships { ${RELATIONSHIP} } } }`;

export const noSuchMemory = () =>
  empty(
    "There is no such memory",
    "The address may be wrong, or another user’s.",
    h("a.button", { href: "#/" }, "All memories"),
  );

function actions({ id, deleted_at }) {
  if (!mayWrite()) return null;
  if (deleted_at) return button("Restore", async () => (await restoreMemory(id)) && refresh(), "primary");
  async function remove() {
    const isHere = staying();
    if ((await deleteMemory(id)) && isHere()) go("#/");
  }
  return [h("a.button", { href: `#/memories/${id}/edit` }, "Edit"), button("Delete", remove, "danger")];
}

function warning({ deleted_at, expires_at }) {
  if (deleted_at) return `In the trash since ${moment(deleted_at)}.`;
  return (
    expires_at &&
    new Date(expires_at) < new Date() &&
    "It has expired, so it is in no search or list. Edit it to extend it."
  );
}

const details = (memory) =>
  facts([
    ["Trust", `${memory.trust} · ${whoSees(memory.trust)}`],
    ["Summary", memory.summary],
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
  const memory = await one(MEMORY, { id });
  if (!memory) return noSuchMemory();
  const live = !memory.deleted_at;
  const relating = h(
    "div.actions",
    live && memory.relationships.length > 0 && h("a.button", { href: `#/graph/${id}` }, "See the graph"),
    live && mayWrite() && button("Relate", () => relate(memory)),
  );
  const structured = Object.keys(memory.structured_content ?? {}).length > 0 && shown(memory.structured_content);
  return [
    live ? back("#/", "Memories") : back("#/trash", "Trash"),
    heading(memory.title || "Untitled", null, actions(memory)),
    warning(memory) && h("p.banner", warning(memory)),
    h(
      "article.panel",
      h("p.prose", { dir: "auto" }, memory.content),
      h("div.about", h("bdi.type", memory.type), tags(memory)),
      structured,
      details(memory),
    ),
    section("Relationships", relating, relationshipList(memory, "#/memories/")),
    section(
      "History",
      null,
      region(() => historyOf(memory)),
    ),
  ];
}
