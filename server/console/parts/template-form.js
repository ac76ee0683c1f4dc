// The form for a memory's `structured_content`, made from its template's fields.

import { fill, h } from "../core/dom.js";
import { label } from "../core/format.js";
import { area, button, field, lines, number, select, text } from "./controls.js";

const FIELD = "name type required description default_value options item_type placeholder conditional { show_if }";
export const TEMPLATE = `id template_name template_version description category fields { ${FIELD} fields { ${FIELD} } }`;

const NUMBERS = ["number", "float", "integer"];

const isEmpty = (value) => value == null || (typeof value === "object" && !Object.keys(value).length);

function reading(control, convert) {
  const read = control.read;
  return Object.assign(control, { read: () => convert(read()) });
}

function json(name, value) {
  return reading(area(value == null ? "" : JSON.stringify(value, null, 2), { placeholder: "JSON" }), (typed) => {
    try {
      return JSON.parse(typed);
    } catch (error) {
      throw new Error(`${label(name)} is not valid JSON: ${error.message}`);
    }
  });
}

function plainControl({ name, type, item_type, options, placeholder }, value) {
  if (type === "object" || (type === "array" && [value].flat().some((item) => item && typeof item === "object")))
    return json(name, value);
  if (type === "array" && ["object", "boolean"].includes(item_type)) return json(name, value);
  if (type === "array") {
    const item = (line) => (NUMBERS.includes(item_type) && Number.isFinite(Number(line)) ? Number(line) : line);
    return reading(lines(value, { placeholder: placeholder ?? "One on each line" }), (typed) => typed.map(item));
  }
  if (options) return select([["", "Not set"], ...options.map((option) => [option, label(option)])], value ?? "");
  if (type === "boolean") {
    return reading(
      select(
        [
          ["", "Not set"],
          ["true", "Yes"],
          ["false", "No"],
        ],
        String(value ?? ""),
      ),
      (typed) => JSON.parse(typed),
    );
  }
  if (NUMBERS.includes(type)) return number(value, { placeholder });
  // A stored time of day stays text, since a date picker would drop it.
  if (type === "datetime" && /^(\d{4}-\d\d-\d\d)?$/.test(value ?? "")) return text(value, { type: "date" });
  return type === "text"
    ? area(value, { placeholder, rows: 2 })
    : text(value, { placeholder, inputmode: type === "url" && "url" });
}

/** An array of objects: a group of fields for each, which can be added and removed. */
function repeated(definition, items, path, notes) {
  const list = h("div.items");
  const groups = new Set();
  let resized = false;
  function add(item) {
    const group = fieldGroup(definition.fields, item, `${path}[]`, notes);
    const box = h(
      "div.item",
      group,
      button("Remove", () => (box.remove(), groups.delete(group), (resized = true)), "quiet"),
    );
    groups.add(group);
    list.append(box);
    return box;
  }
  for (const item of items ?? []) add(item);
  const addOne = () => ((resized = true), add({}).querySelector("input, textarea, select")?.focus());
  return Object.assign(h("div", list, button("Add one", addOne)), {
    read: () => [...groups].map((group) => group.read()).filter((item) => !isEmpty(item)),
    changed: () => resized || [...groups].some((group) => group.changed()),
  });
}

function entry(definition, value, path, notes) {
  const { name, type, required, description, conditional, default_value, fields } = definition;
  const help = [
    description,
    conditional && `Applies when ${conditional.show_if}.`,
    default_value != null && `Left empty, it is ${JSON.stringify(default_value)}.`,
  ]
    .filter(Boolean)
    .join(" ");
  const title = `${label(name)}${required && !conditional && default_value == null ? " (required)" : ""}`;
  const nested =
    fields?.length &&
    (type === "array" ? repeated(definition, value, path, notes) : fieldGroup(fields, value, path, notes));
  const control = nested || plainControl(definition, value);
  const element = nested
    ? h("fieldset", h("legend", title), help && h("p.help", help), control)
    : field(title, control, help);
  notes.set(path, element.appendChild(h("p.fault")));
  return { name, control, element };
}

/** What the person does not touch is kept as it was, keys that the template lacks included. */
function fieldGroup(definitions, stored, prefix, notes) {
  const entries = definitions
    .filter((each) => each.type !== "computed")
    .map((each) =>
      entry(
        each,
        new Map(Object.entries(stored ?? {})).get(each.name),
        prefix ? `${prefix}.${each.name}` : each.name,
        notes,
      ),
    );
  const edited = () => entries.filter(({ control }) => control.changed());
  function read() {
    const merged = new Map(Object.entries(stored ?? {}));
    for (const { name, type } of definitions) if (type === "computed") merged.delete(name);
    for (const { name, control } of edited())
      isEmpty(control.read()) ? merged.delete(name) : merged.set(name, control.read());
    return Object.fromEntries(merged);
  }
  return Object.assign(
    h(
      "div.grid",
      entries.map(({ element }) => element),
    ),
    { read, changed: () => edited().length > 0 },
  );
}

/** A field for a value that no template describes. JSON can hold whatever the plainer controls cannot. */
function fieldFor([name, value]) {
  const isWords = Array.isArray(value) && value.every((each) => typeof each === "string" && !each.includes("\n"));
  if (typeof value === "string") return { name, type: value.includes("\n") ? "text" : "string" };
  return { name, type: isWords ? "array" : typeof value };
}

/** Keys that the template lacks get a field too. `showFaults` puts the server's message beneath each field. */
export function templateForm(template, stored) {
  const notes = new Map();
  function showFaults(faults) {
    for (const [path, note] of notes)
      fill(
        note,
        faults.filter((each) => each.field === path).map((each) => `This ${each.message}.`),
      );
  }
  const others = Object.entries(stored ?? {}).filter(([key]) => !template.fields.some(({ name }) => name === key));
  return Object.assign(fieldGroup([...template.fields, ...others.map(fieldFor)], stored, "", notes), { showFaults });
}
