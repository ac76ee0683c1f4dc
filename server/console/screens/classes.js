import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { declaredClasses, objectTable } from "../parts/objects.js";
import { back, heading, row, rows } from "../parts/page.js";
import { empty } from "../parts/states.js";

const classRow = ({ class: name, description, properties }) =>
  row(h("a", { href: `#/classes/${name}` }, name), [description, properties?.map((each) => each.name).join(", ")]);

export async function classesScreen() {
  const classes = await declaredClasses();
  const nothing = empty("No classes yet", "An app declares its own through Weaviate’s API. Your objects will be here.");
  return [
    heading("Classes", "What apps keep for you beside memories"),
    classes.length ? rows(classes.map(classRow)) : nothing,
  ];
}

export async function classScreen(name) {
  const definition = (await declaredClasses()).find((each) => each.class === name);
  if (!definition) return [back("#/classes", "Classes"), heading("There is no such class")];
  const [totals, objects] = await Promise.all([
    one(`{ Aggregate { ${name} { meta { count } } } }`),
    objectTable(definition, ask),
  ]);
  return [back("#/classes", "Classes"), heading(name, count(totals[name][0].meta.count, "object")), objects];
}
