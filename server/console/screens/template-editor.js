import { parameters } from "../core/address.js";
import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { staying } from "../core/order.js";
import { go } from "../core/state.js";
import { button, checkbox, commas, field, form, lines, select, submit, text, values } from "../parts/controls.js";
import { back, heading } from "../parts/page.js";
import { allTemplates, noSuchTemplate, wholeTemplate } from "./templates.js";

const CREATE = "mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }";
const UPDATE = "mutation($id: String!, $input: TemplatePatch!) { updateTemplate(id: $id, input: $input) { id } }";
const TYPES = Object.entries({
  string: "A line of text",
  text: "Longer text",
  number: "A number",
  integer: "A whole number",
  float: "A decimal number",
  boolean: "Yes or no",
  datetime: "A date",
  url: "A web address",
  enum: "One of some choices",
  array: "A list",
  object: "A group of values",
  computed: "Computed",
});

const changed = (controls) => values(controls, (each) => each.changed());

/** What the form does not show of a field, such as its bounds, is kept for as long as its type is. */
function fieldEditor(stored, onRemove) {
  const controls = {
    name: text(stored.name, { required: true, autocapitalize: "off" }),
    type: select(TYPES, stored.type ?? "string"),
    description: text(stored.description),
    required: checkbox(Boolean(stored.required)),
    options: lines(stored.options),
    formula: text(stored.formula, { placeholder: "price * quantity" }),
  };
  const choices = field("Choices", controls.options, "One on each line.");
  const formula = field("Formula", controls.formula);
  function showWhatApplies() {
    choices.hidden = controls.type.value !== "enum";
    formula.hidden = controls.type.value !== "computed";
  }
  showWhatApplies();
  const element = h(
    "div.item.stack",
    { role: "group", "aria-label": "A field", onchange: showWhatApplies },
    h(
      "div.grid",
      field("Field name", controls.name),
      field("Type", controls.type),
      field("What it holds", controls.description),
      choices,
      formula,
    ),
    h(
      "div.actions",
      field("Required", controls.required),
      button("Remove", () => onRemove(element), "quiet"),
    ),
  );
  function read() {
    if (stored.name && !controls.type.changed()) return { ...stored, ...changed(controls) };
    const { options, formula: source, ...basics } = values(controls);
    return { ...basics, options: choices.hidden ? null : options, formula: formula.hidden ? null : source };
  }
  return Object.assign(element, { read });
}

export async function templateEditorScreen(id) {
  const [stored, all] = await Promise.all([id ? wholeTemplate(id) : /** @type {any} */ ({}), allTemplates()]);
  if (!stored) return noSuchTemplate();
  const parents = [
    ["", "Nothing"],
    ...all.filter((each) => each.id !== id).map((each) => [each.id, each.template_name]),
  ];
  const controls = {
    template_name: text(stored.template_name, { required: true, "data-first": true }),
    description: text(stored.description),
    category: text(stored.category),
    parent_template_id: select(parents, stored.parent_template_id ?? parameters().parent ?? ""),
    trigger_keywords: commas(stored.trigger_keywords, { placeholder: "Separated by commas" }),
  };
  const editorOf = (each) => fieldEditor(each, (element) => element.remove());
  const own = (stored.fields ?? []).filter((each) => !stored.inherited_fields.includes(each.name));
  const list = h("div.items", (id || controls.parent_template_id.value ? own : [{}]).map(editorOf));
  const add = () => list.appendChild(editorOf({})).querySelector("input").focus();
  const here = `#/templates${id ? `/${id}` : ""}`;

  async function save() {
    const [isHere, fields] = [staying(), [...list.children].map((each) => each.read())];
    const patch = { ...changed(controls), ...(JSON.stringify(fields) !== JSON.stringify(own) && { fields }) };
    if (id && !Object.keys(patch).length) return go(here);
    const saved = await (id
      ? one(UPDATE, { id, input: patch })
      : one(CREATE, { input: { ...values(controls), fields } }));
    if (isHere()) go(`#/templates/${saved.id}`);
  }

  const editor = form(
    save,
    h(
      "div.grid",
      field("Name", controls.template_name),
      field("What it is for", controls.description),
      field("Category", controls.category),
      field("Builds on", controls.parent_template_id, "It has that template’s fields too."),
    ),
    field("Suggest it for these words", controls.trigger_keywords),
    h("fieldset", h("legend", "Its own fields"), list, button("Add a field", add)),
    h("div.actions", submit("Save"), h("a.button", { href: here }, "Cancel")),
  );
  const note = id && "This makes a new version. Memories keep the version that they were made with.";
  return [
    back("#/templates", "Templates"),
    heading(id ? "Edit template" : "New template", note),
    h("div.panel", editor),
  ];
}
