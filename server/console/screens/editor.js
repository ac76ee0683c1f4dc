import { ask, one } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { staying } from "../core/order.js";
import { go, state } from "../core/state.js";
import { vocabulary } from "../core/vocabulary.js";
import {
  area,
  button,
  commas,
  field,
  form,
  lines,
  select,
  slider,
  submit,
  suggesting,
  text,
  time,
  values,
} from "../parts/controls.js";
import { heading } from "../parts/page.js";
import { toast } from "../parts/states.js";
import { TEMPLATE, inWords, templateForm } from "../parts/template-form.js";
import { trustSlider } from "../parts/trust.js";
import { noSuchMemory } from "./memory.js";

const MEMORY = `query($id: ID!) { memory(id: $id) { id version title content summary type tags references trust weight hint
  expires_at remind_at template_id template_version structured_content } }`;
const TEMPLATES = `{ templates(limit: 1000) { ${TEMPLATE} } }`;
const OWN_TEMPLATE = `query($template_id: String!, $template_version: String) {
  template(id: $template_id, version: $template_version) { ${TEMPLATE} } }`;
const CREATE = "mutation($input: MemoryInput!) { createMemory(input: $input) { id } }";
const UPDATE = `mutation($id: ID!, $input: MemoryPatch!, $version: Int) {
  updateMemory(id: $id, input: $input, expected_version: $version) { id } }`;
const CONFLICT =
  "This memory has changed since you opened it. Save again to put the fields that you edited over the newer version.";

// Forms with unsaved changes, by memory. One comes back as it was after a visit elsewhere, or after signing in again.
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

const controlsFor = (memory) => ({
  title: text(memory.title),
  content: area(memory.content, { rows: 6, "data-first": true }),
  type: text(memory.type, { placeholder: "note" }),
  tags: commas(memory.tags, { placeholder: "Separated by commas" }),
  trust: trustSlider(memory.trust),
  summary: area(memory.summary, { rows: 2 }),
  references: lines(memory.references, { placeholder: "One address on each line" }),
  weight: slider(memory.weight, { ends: ["0 · matters little", "1 · matters most"] }),
  hint: text(memory.hint),
  remind_at: time(memory.remind_at),
  expires_at: time(memory.expires_at),
});

/** The choice of a template, and its fields. A memory that has one keeps the version that it was made with. */
async function templatePart(memory) {
  const own =
    memory.template_id &&
    (await one(OWN_TEMPLATE, { template_id: memory.template_id, template_version: memory.template_version }));
  const templates = [own, ...(await ask(TEMPLATES)).templates.filter((each) => each.id !== own?.id)].filter(Boolean);
  const names = templates.map((each) => [each.id, each.template_name]).sort((a, b) => a[1].localeCompare(b[1]));
  const choice = select([["", "None: free text"], ...names], own?.id ?? "", { onchange: () => draw() });
  const [box, forms] = [h("div.template"), new Map()];
  const current = () => forms.get(choice.value);
  function draw() {
    const template = templates.find((each) => each.id === choice.value);
    if (template && !current())
      forms.set(template.id, templateForm(template, template === own ? memory.structured_content : {}));
    fill(box, template && [h("p.help", template.description), current()]);
  }
  draw();
  function changes() {
    if (choice.changed())
      return { template_id: choice.read(), ...(current() && { structured_content: current().read() }) };
    return current()?.changed() ? { structured_content: current().read() } : {};
  }
  return { element: [field("Template", choice), box], changes, showFaults: (faults) => current()?.showFaults(faults) };
}

/** Text that was made from the fields is made again when they change, so that the two never disagree. */
function onlyRepeatsFields({ content, structured_content }) {
  const fields = inWords(structured_content ?? {}).split("\n");
  return content.split("\n").every((line) => fields.includes(line));
}

async function store(memory, input) {
  if (!memory.id) {
    const content = input.content ?? inWords(input.structured_content ?? {});
    if (!content && !input.template_id) throw new Error("Write what is to be remembered.");
    return (await one(CREATE, { input: { ...input, content: content || input.title || input.template_id } })).id;
  }
  if (input.structured_content && !("content" in input) && onlyRepeatsFields(memory)) {
    input.content = inWords(input.structured_content) || memory.content;
  }
  if (input.content === null) throw new Error("A memory needs some text. To be rid of it, delete it.");
  if (input.type === null) input.type = "note";
  try {
    if (Object.keys(input).length) await one(UPDATE, { id: memory.id, input, version: memory.version });
    return memory.id;
  } catch (error) {
    if (error.code !== "CONFLICT") throw error;
    memory.version = (await one(MEMORY, { id: memory.id }))?.version;
    throw new Error(CONFLICT);
  }
}

export async function editorScreen(id) {
  if (drafts.has(id)) return (toast("Your unsaved changes are still here."), drafts.get(id));
  const memory = id ? await one(MEMORY, { id }) : { trust: state.defaultTrust, weight: 0.5 };
  if (!memory) return noSuchMemory();
  const [template, { types }] = await Promise.all([templatePart(memory), vocabulary()]);
  const controls = controlsFor(memory);
  const leave = (to) => go(to ? `#/memories/${to}` : "#/");

  async function save() {
    // A new memory gets the trust that is on show, even if the default has been changed elsewhere meanwhile.
    const input = values(controls, (each) => each.changed() || (!id && each === controls.trust));
    const isHere = staying();
    template.showFaults([]);
    try {
      const saved = await store(memory, { ...input, ...template.changes() });
      drafts.delete(id);
      if (isHere()) leave(saved);
      toast("Saved.");
    } catch (error) {
      template.showFaults(error.fields ?? []);
      throw error.fields?.length
        ? new Error(`Check ${error.fields.map((each) => `${each.field}: it ${each.message}`).join("; ")}.`)
        : error;
    }
  }

  const editor = form(
    save,
    field("Title", controls.title),
    field("What to remember", controls.content),
    template.element,
    h("div.grid", field("Type", controls.type), field("Tags", controls.tags), suggesting(controls.type, types)),
    field("Trust", controls.trust, "How freely it may be told. Lower is more private."),
    h(
      "details",
      h("summary", "More"),
      h(
        "div.stack",
        field("Summary", controls.summary),
        field("References", controls.references),
        field("Weight", controls.weight),
        field("Hint", controls.hint, "What may be said of it to someone who is not trusted enough to read it."),
        h("div.grid", field("Remind me at", controls.remind_at), field("Expires at", controls.expires_at)),
      ),
    ),
    h(
      "div.actions",
      submit("Save"),
      button("Cancel", () => (drafts.delete(id), leave(id))),
    ),
  );
  const page = h(
    "div",
    { oninput: () => drafts.set(id, page) },
    heading(id ? "Edit memory" : "New memory"),
    h("div.panel", editor),
  );
  return page;
}
