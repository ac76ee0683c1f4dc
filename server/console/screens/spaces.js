import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, label, memories } from "../core/format.js";
import { go, mayWrite, refresh, state } from "../core/state.js";
import { area, button, commas, field, text, values } from "../parts/controls.js";
import { CONFIRMATION } from "../parts/deleting.js";
import { dialog } from "../parts/dialogs.js";
import { memoryList } from "../parts/memory-list.js";
import { changeMemory, editText } from "../parts/others-memories.js";
import { back, dotted, heading, row, rows, section, tabs } from "../parts/page.js";
import { previewed } from "../parts/previewed.js";
import { READABLE, restOf } from "../parts/readable.js";
import { INVITATIONS, invitationRow } from "../parts/spaces.js";
import { empty } from "../parts/states.js";
import { suggestions } from "../parts/suggestions.js";

const DELETE = `mutation($id: ID!, $tenant: String) { deleteMemory(id: $id, tenant: $tenant) { ${CONFIRMATION} } }`;
const ADD = "mutation($input: MemoryInput!, $tenant: String) { createMemory(input: $input, tenant: $tenant) { id } }";

async function create() {
  const name = text("", { required: true, maxlength: 100 });
  /** @type {any} */
  let made;
  const action = async () =>
    (made = await one("mutation($name: String!) { createSpace(input: {name: $name}) { id } }", { name: name.read() }));
  const body = field("Name", name, "You are its admin, and invite the others.");
  if (await dialog("New space", body, { verb: "Make the space", action })) go(`#/spaces/${made.id}/members`);
}

const spaceRow = ({ id, name, role, memory_count, members }) =>
  row(h("a", { href: `#/spaces/${id}`, dir: "auto" }, name), [
    dotted(label(role), count(members.filter((each) => each.joined_at).length, "member"), memories(memory_count)),
  ]);

export async function spacesScreen() {
  const { spaces, spaceInvitations } = await ask(
    `{ spaces { id name role memory_count members { joined_at } } ${INVITATIONS} }`,
  );
  const nothing = empty("You are in no space", "All members of a space see what is written or published there.");
  return [
    heading("Spaces", "Memories that a team keeps together", mayWrite() && button("New space", create, "primary")),
    spaces.length ? rows(spaces.map(spaceRow)) : nothing,
    spaceInvitations.length > 0 && section("Invitations", null, rows(spaceInvitations.map(invitationRow))),
  ];
}

export const findSpace = async (id, fields = "") =>
  (await one(`{ spaces { id name role ${fields} } }`)).find((each) => each.id === id);

export const noSuchSpace = () => [back("#/spaces", "Spaces"), heading("You are not in that space")];

export const spaceHeading = ({ id, name, role }, tab, ...actions) => [
  back("#/spaces", "Spaces"),
  heading(name, `You are ${role === "admin" ? "an" : "a"} ${role} here`, actions),
  tabs(tab, [
    [`#/spaces/${id}`, "Memories"],
    [`#/spaces/${id}/members`, "Members"],
  ]),
];

async function addMemory(tenant) {
  const controls = { title: text(""), content: area("", { required: true, rows: 6 }), tags: commas([]) };
  const idempotency_key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const action = () => one(ADD, { tenant, input: { ...values(controls), idempotency_key } });
  const body = [
    field("Title", controls.title),
    field("What to remember", controls.content, "Every member will see it."),
    field("Tags", controls.tags),
    suggestions(controls.tags, "tags", { tenant, several: true }),
  ];
  if (await dialog("Add to the space", body, { verb: "Save", action })) refresh();
}

function controlsOf(memory, { id: tenant, role }, reload) {
  const isOwn = memory.created_by === state.me.user_id;
  if (!mayWrite() || !(role === "admin" || (role === "writer" && isOwn))) return null;
  const then = (change) => async () => (await change()) && reload();
  const remove = () =>
    previewed(() => one(DELETE, { id: memory.id, tenant }), { title: "Delete this memory?", verb: "Delete" });
  const pin = () => changeMemory(memory, tenant, { pinned: !memory.pinned });
  return h(
    "div.actions",
    button(
      "Edit",
      then(() => editText(memory, tenant, "Every member will see the change.")),
    ),
    role === "admin" && button(memory.pinned ? "Unpin" : "Pin", then(pin)),
    button("Delete", then(remove), "danger"),
  );
}

export async function spaceScreen(tenant) {
  const space = await findSpace(tenant);
  if (!space) return noSuchSpace();
  const add = mayWrite() && space.role !== "reader" && button("Add a memory", () => addMemory(tenant), "primary");
  const nothing = empty("Nothing here yet", "Members add memories here, or publish their own.");
  const below = (memory, reload) => [restOf(memory), controlsOf(memory, space, reload)];
  return [
    spaceHeading(space, "Memories", add),
    h("div.space", memoryList({ tenant }, { nothing, actions: [], fields: READABLE, below })),
  ];
}
