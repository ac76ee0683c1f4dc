import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { memories } from "../core/format.js";
import { go, mayWrite, state } from "../core/state.js";
import { button, checkbox, field } from "../parts/controls.js";
import { answer } from "../parts/deleting.js";
import { dialog } from "../parts/dialogs.js";
import { back, dotted, facts, heading, none, row, rows, section } from "../parts/page.js";
import { toast } from "../parts/states.js";
import { cell, table } from "../parts/table.js";

const FIELD = `name type required description default_value options item_type formula placeholder ui_hint
  validation { pattern min max max_items error_message } conditional { show_if }`;
const LIST = "{ templates { id template_name description category built_in usage_count } }";
const ONE = `query($id: String!) { template(id: $id) { id template_name template_version description category built_in
  usage_count parent_template_id inherited_fields trigger_keywords auto_apply fields { ${FIELD} fields { ${FIELD} } } } }`;
const DELETE = `mutation($id: String!, $too: Boolean) {
  deleteTemplate(id: $id, delete_derived_memories: $too) { message confirmation { token } } }`;

export const allTemplates = () => one(LIST);
export const wholeTemplate = (id) => one(ONE, { id });
export const noSuchTemplate = () => [back("#/templates", "Templates"), heading("There is no such template")];

const mayEdit = () => mayWrite() && !state.me.limited;
const linkTo = ({ id, template_name }) => h("a", { href: `#/templates/${id}`, dir: "auto" }, template_name);
const use = ({ usage_count }) => usage_count > 0 && `used by ${memories(usage_count)}`;
const templateRow = (each) => row(linkTo(each), [each.description, dotted(each.category, use(each))]);

export async function templatesScreen() {
  const { own, builtIn = [] } = Object.groupBy(await allTemplates(), (each) => (each.built_in ? "builtIn" : "own"));
  const add = mayEdit() && h("a.button.primary", { href: "#/templates/new" }, "New template");
  return [
    heading("Templates", "The fields that a kind of memory has", add),
    section(
      "Yours",
      null,
      own ? rows(own.map(templateRow)) : none("None yet. Make one, or build on one of those below."),
    ),
    section("Built in", null, rows(builtIn.map(templateRow))),
  ];
}

async function remove({ id, usage_count }) {
  const too = checkbox(false);
  async function action() {
    const { message, confirmation } = await one(DELETE, { id, too: too.read() });
    toast(confirmation ? await answer("confirm", confirmation.token) : message);
  }
  const body = [
    h("p", "A template cannot be restored. The memories that use it keep their fields."),
    usage_count > 0 && field(`Also move its ${memories(usage_count)} to the trash`, too),
  ];
  if (await dialog("Delete this template?", body, { verb: "Delete", danger: true, action })) go("#/templates");
}

function rulesOf({ required, options, validation, conditional, formula, default_value }) {
  return dotted(
    required && "required",
    options && `one of ${options.join(", ")}`,
    validation?.min != null && `at least ${validation.min}`,
    validation?.max != null && `at most ${validation.max}`,
    validation?.max_items != null && `up to ${validation.max_items} items`,
    validation?.pattern && (validation.error_message ?? "in a set form"),
    conditional && `if ${conditional.show_if}`,
    formula && `= ${formula}`,
    default_value != null && `by default ${JSON.stringify(default_value)}`,
  );
}

const fieldLines = (each, within = "") => [
  [
    within + each.name,
    each.item_type ? `list of ${each.item_type}` : each.type,
    cell(rulesOf(each)),
    cell(each.description),
  ],
  ...(each.fields ?? []).flatMap((inner) => fieldLines(inner, `${each.name}.`)),
];

export async function templateScreen(id) {
  const template = await wholeTemplate(id);
  if (!template) return noSuchTemplate();
  const parent = template.parent_template_id && (await wholeTemplate(template.parent_template_id));
  const actions = mayEdit() && [
    h("a.button", { href: `#/templates/new?parent=${template.id}` }, "Build on it"),
    !template.built_in && [
      h("a.button", { href: `#/templates/${template.id}/edit` }, "Edit"),
      button("Delete", () => remove(template), "danger"),
    ],
  ];
  const about = facts([
    ["Category", template.category],
    ["Builds on", parent && linkTo(parent)],
    ["Suggested for", template.auto_apply && template.trigger_keywords.join(", ")],
    ["Version", template.template_version],
    ["Used by", memories(template.usage_count)],
  ]);
  const lines = template.fields.flatMap((each) => fieldLines(each));
  return [
    back("#/templates", "Templates"),
    heading(template.template_name, template.description, actions),
    h("div.panel", about),
    section("Fields", null, table("Fields", ["Name", "Type", "Rules", "What it holds"], lines)),
  ];
}
