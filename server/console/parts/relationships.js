// A memory's relationships as a list, and making and removing them.

import { one } from "../core/api.js";
import { h, linked } from "../core/dom.js";
import { find } from "../core/finding.js";
import { nameOf, shorten, words } from "../core/format.js";
import { writing } from "../core/order.js";
import { mayWrite, refresh } from "../core/state.js";
import { area, button, field, suggesting, text } from "./controls.js";
import { dialog } from "./dialogs.js";
import { none, row, rows } from "./page.js";
import { region, toast } from "./states.js";

export const RELATIONSHIP = "id type observation strength orphaned memories { id title content type }";

const BETWEEN = `query($ids: TextGetObjectsRelationship) { Get { Relationship(
  where: {path: ["memory_ids"], operator: ContainsAll, valueText: $ids}) { id type observation memory_ids } } }`;
const COMMON_TYPES = ["relates_to", "part_of", "involves", "inspired_by", "depends_on", "contradicts"];
const CHOICES = 6;

async function remove(id) {
  await one("mutation($id: ID!) { deleteRelationship(id: $id) { id } }", { id });
  toast("The relationship is in the trash.");
  refresh();
}

/** Each other member is a link to `place` followed by its id. */
export function relationshipList(memory, place) {
  if (!memory.relationships.length) return none("It is not related to another memory.");
  const item = ({ id, type, observation, orphaned, memories }) => {
    const others = memories.filter((each) => each.id !== memory.id);
    const links = others.map((each) => h("a", { href: `${place}${each.id}` }, nameOf(each)));
    const details = [linked(observation), orphaned && "One of its memories is in the trash."];
    return row([h("bdi.type", words(type)), links], details, mayWrite() && button("Remove", () => remove(id), "quiet"));
  };
  return rows(memory.relationships.map(item));
}

export async function relate(memory) {
  const query = text("", { type: "search", placeholder: "Search", oninput: () => choices.reload() });
  let chosen;
  const choice = (other) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: "other", checked: other.id === chosen?.id, onchange: () => (chosen = other) }),
      nameOf(other),
    );
  const choices = region(async () => {
    const found = await find({ query: query.read() }, [], CHOICES + 1);
    const others = found.filter((other) => other.id !== memory.id).slice(0, CHOICES);
    if (chosen && !others.some((other) => other.id === chosen.id)) others.unshift(chosen);
    return others.length ? others.map(choice) : none("No other memory matches.");
  });
  const [type, observation] = [text(COMMON_TYPES[0], { required: true }), area("", { required: true, rows: 2 })];

  let warnedOf;

  async function action() {
    if (!chosen) throw new Error("Choose the other memory from the list.");
    const same = (await one(BETWEEN, { ids: [memory.id, chosen.id] })).Relationship.find(
      (each) => each.memory_ids.length === 2 && each.type.toLowerCase() === type.read()?.toLowerCase(),
    );
    if (same && same.id !== warnedOf) {
      warnedOf = same.id;
      const said = shorten(same.observation, 140);
      throw new Error(`They are already related in this way: “${said}” Choose Relate again to keep both.`);
    }
    const input = { memory_ids: [memory.id, chosen.id], type: type.read(), observation: observation.read() };
    return one("mutation($input: RelationshipInput!) { createRelationship(input: $input) { id } }", { input });
  }

  const body = [
    field("The other memory", query),
    choices,
    field("Kind", type),
    suggesting(type, COMMON_TYPES),
    field("How they are related", observation),
  ];
  if (await dialog("Relate it to another memory", body, { verb: "Relate", action: () => writing(action()) })) refresh();
}
