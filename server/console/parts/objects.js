// The objects of a declared class, as a table.

import { h } from "../core/dom.js";
import { count, moment } from "../core/format.js";
import { get } from "../core/routes.js";
import { none, shown } from "./page.js";
import { paged } from "./states.js";
import { cell, table } from "./table.js";

const PAGE = 50;
const BUILT_IN = ["Memory", "Relationship"];
const PARTS = {
  geoCoordinates: "latitude longitude",
  phoneNumber: "input",
};

/** Weaviate's definitions, which tell a blob from text, as the GraphQL schema does not. */
export const declaredClasses = async () =>
  (await get("v1/schema")).classes.filter((each) => !BUILT_IN.includes(each.class));

const isReference = ({ dataType }) => /^[A-Z]/.test(dataType[0]);

const withoutBlobs = (properties) => (properties ?? []).filter((each) => each.dataType[0] !== "blob");

function selection(property) {
  const nested =
    property.nestedProperties && (withoutBlobs(property.nestedProperties).map(selection).join(" ") || "__typename");
  const parts = isReference(property) ? "__typename" : (nested ?? PARTS[property.dataType[0]]);
  return parts ? `${property.name} { ${parts} }` : property.name;
}

function cellOf(property, value) {
  if (isReference(property)) return value && count(value.length, "reference");
  return shown(value && property.dataType[0].startsWith("date") ? [value].flat().map(moment) : value);
}

/** `run` sends a query and gives its data. A class's and a property's name is always a GraphQL name. */
export async function objectTable({ class: name, properties }, run) {
  const classes = (await declaredClasses()).map((each) => each.class).concat(BUILT_IN);
  const leadsSomewhere = (each) => !isReference(each) || each.dataType.some((target) => classes.includes(target));
  const columns = withoutBlobs(properties).filter(leadsSomewhere);
  const query = `query($after: String) { Get { ${name}(limit: ${PAGE}, after: $after) {
    ${columns.map(selection).join(" ")} _trust _tags _additional { id } } } }`;
  const next = async (rows) => (await run(query, { after: rows.at(-1)?._additional.id })).Get[name];
  const line = (object) => [
    ...columns.map((each) => cell(cellOf(each, object[each.name]))),
    object._trust,
    object._tags.join(", "),
    h("code", object._additional.id),
  ];
  const headings = [...columns.map((each) => each.name), "_trust", "_tags", "id"];
  const blobs = (properties ?? []).filter((each) => each.dataType[0] === "blob").map((each) => each.name);
  return [
    await paged(PAGE, next, (rows) => table(name, headings, rows.map(line)), none("There are no objects to see.")),
    blobs.length > 0 && h("p.help", `Blobs are not shown: ${blobs.join(", ")}.`),
  ];
}
