import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { NEWEST_FIRST } from "../core/finding.js";
import { nameOf } from "../core/format.js";
import { drawGraph } from "../parts/graph-drawing.js";
import { heading, row, rows, section } from "../parts/page.js";
import { RELATIONSHIP, relationshipList } from "../parts/relationships.js";
import { empty } from "../parts/states.js";
import { noSuchMemory } from "./memory.js";

const MOST_NEIGHBOURS = 200;
const OTHER_STARTS = 8;
const CENTRE = `query($id: ID!) { memory(id: $id) { id title content relationships { ${RELATIONSHIP} } } }`;
const RELATIONSHIPS = `query($where: GetObjectsRelationshipWhereInpObj) {
  Get { Relationship(where: $where, sort: ${NEWEST_FIRST}, limit: 200) { ${RELATIONSHIP} } } }`;

const relationships = async (where) => (await one(RELATIONSHIPS, { where })).Relationship;

const membersOf = (some) => some.flatMap((each) => each.memories);

/** The memories of the latest relationships, those with the most first. */
async function bestConnected() {
  const groups = Map.groupBy(membersOf(await relationships()), (memory) => memory.id);
  return [...groups.values()].sort((a, b) => b.length - a.length).map(([memory]) => memory);
}

export async function graphScreen(chosen) {
  const starts = chosen ? [] : await bestConnected();
  if (!chosen && !starts.length) {
    return [heading("Graph"), empty("Nothing is related yet", "Open a memory and choose Relate to tie it to another.")];
  }
  const centre = await one(CENTRE, { id: chosen ?? starts[0].id });
  if (!centre) return noSuchMemory();
  const ids = [...new Set(membersOf(centre.relationships).map((memory) => memory.id))].slice(0, MOST_NEIGHBOURS);
  const beyond = ids.length
    ? await relationships({ path: ["memory_ids"], operator: "ContainsAny", valueText: ids })
    : [];
  const elsewhere = starts.filter((memory) => !ids.includes(memory.id)).slice(0, OTHER_STARTS);
  const start = (memory) => row(h("a", { href: `#/graph/${memory.id}` }, nameOf(memory)), []);
  return [
    heading("Graph", "Choose a neighbour to walk on, or the middle to open it"),
    drawGraph(centre, [...centre.relationships, ...beyond]),
    section(`Around ${nameOf(centre)}`, null, relationshipList(centre, "#/graph/")),
    elsewhere.length > 0 && section("Start elsewhere", null, rows(elsewhere.map(start))),
  ];
}
