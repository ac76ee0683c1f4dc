// The editor's choice of a template, and the fields that go with it.

import { ask, one } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { button, field, select } from "./controls.js";
import { TEMPLATE, templateForm } from "./template-form.js";

const TEMPLATES = `{ templates(limit: 1000) { ${TEMPLATE} } }`;
const OWN_TEMPLATE = `query($id: String!, $version: String) { template(id: $id, version: $version) { ${TEMPLATE} } }`;
const COMPLETED = `query($id: String!, $version: String, $fields: JSON!) {
  validateMemory(template_id: $id, version: $version, content: $fields) { structured_content } }`;
const FREE = "These fields follow no template. Empty one to remove it.";

const orNull = (fields) => (Object.keys(fields ?? {}).length ? fields : null);

/** A memory that has a template keeps the version that it was made with. With none, its fields stay editable. */
export async function templateChoice(memory) {
  const { template_id: id, template_version: version, structured_content: stored } = memory;
  const [own, all] = await Promise.all([id && one(OWN_TEMPLATE, { id, version }), ask(TEMPLATES)]);
  const templates = [own, ...all.templates.filter((each) => each.id !== own?.id)].filter(Boolean);
  const names = templates.map((each) => [each.id, each.template_name]).sort((a, b) => a[1].localeCompare(b[1]));
  const choice = select([["", "None: free text"], ...names], own?.id ?? "", { onchange: () => draw() });
  const [box, forms] = [h("div.template"), new Map()];
  const chosen = () => templates.find((each) => each.id === choice.value);
  const current = () => forms.get(choice.value);
  let isEmptied = false;

  function removeAll() {
    isEmptied = true;
    forms.set("", templateForm({ fields: [] }, {}));
    choice.dispatchEvent(new Event("input", { bubbles: true }));
    draw();
  }

  function draw() {
    const template = chosen();
    const values = !template || template === own ? stored : {};
    if (!current()) forms.set(choice.value, templateForm(template ?? { fields: [] }, values));
    if (template) return fill(box, h("p.help", template.description), current());
    const remove = h("div.actions", button("Remove all fields", removeAll));
    return fill(box, current().children.length > 0 && [h("p.help", FREE), current(), remove]);
  }
  draw();

  function changes() {
    const isChanged = choice.changed() || current().changed() || (isEmptied && !chosen());
    const structured_content = chosen() ? current().read() : orNull(current().read());
    return { ...(choice.changed() && { template_id: choice.read() }), ...(isChanged && { structured_content }) };
  }

  /** The fields as they would be stored, with defaults and computed values, if they fit the template. */
  async function completed(fields) {
    if (!chosen()) return fields;
    const asked = { id: chosen().id, version: chosen().template_version, fields };
    return (await one(COMPLETED, asked)).structured_content ?? fields;
  }

  const showFaults = (faults) => current().showFaults(faults);
  return { element: [field("Template", choice), box], changes, completed, showFaults };
}
