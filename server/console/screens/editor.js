import { lastAddress } from "../core/address.js";
import { fill, h } from "../core/dom.js";
import { label } from "../core/format.js";
import { staying, writing } from "../core/order.js";
import { go, state } from "../core/state.js";
import { difference } from "../parts/changes.js";
import { area, button, commas, field, form, lines, slider, submit, text, time, values } from "../parts/controls.js";
import { outdatedIn, retold, textOf } from "../parts/field-text.js";
import { heading } from "../parts/page.js";
import { EditConflict, creator, editable, update } from "../parts/saving.js";
import { toast } from "../parts/states.js";
import { suggestions } from "../parts/suggestions.js";
import { templateChoice } from "../parts/template-choice.js";
import { trustSlider } from "../parts/trust.js";
import { noSuchMemory } from "./memory.js";

/**
 * Forms with unsaved changes, by memory. One comes back as it was after a visit elsewhere, or after signing in again.
 * @type {Map<string | undefined, {page: HTMLElement, version?: number}>}
 */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

const controlsFor = (memory) => ({
  title: text(memory.title),
  content: area(memory.content, { rows: 6, "data-first": true }),
  type: text(memory.type, { placeholder: "note" }),
  tags: commas(memory.tags, { placeholder: "Separated by commas" }),
  trust: trustSlider(memory.trust),
  summary: area(memory.summary, { rows: 2 }),
  topic: text(memory.topic, { placeholder: "home city" }),
  references: lines(memory.references, { placeholder: "One address on each line" }),
  weight: slider(memory.weight, { ends: ["0 · matters little", "1 · matters most"] }),
  hint: text(memory.hint),
  remind_at: time(memory.remind_at),
  expires_at: time(memory.expires_at),
});

const fieldsOf = (controls, template) => [
  field("Title", controls.title),
  field("What to remember", controls.content),
  template.element,
  h("div.grid", field("Type", controls.type), field("Tags", controls.tags)),
  suggestions(controls.type, "type"),
  suggestions(controls.tags, "tags", { several: true }),
  field("Trust", controls.trust, "How freely it may be told. Lower is more private."),
  h(
    "details",
    h("summary", "More"),
    h(
      "div.stack",
      field("Summary", controls.summary),
      field("Topic", controls.topic, "For a fact that changes. A later memory on the same topic replaces this one."),
      field("References", controls.references),
      field("Weight", controls.weight),
      field("Hint", controls.hint, "What may be said of it to someone who is not trusted enough to read it."),
      h("div.grid", field("Remind me at", controls.remind_at), field("Expires at", controls.expires_at)),
    ),
  ),
];

/** The edits, with a text that agrees with the fields. `opened` is what the form was filled from. */
async function withText(edits, opened, latest, template) {
  const hasNewFields = "structured_content" in edits;
  const fields = hasNewFields ? await template.completed(edits.structured_content) : latest.structured_content;
  const source = "content" in edits ? { ...opened, content: edits.content } : latest;
  const told = source.content && retold(source.content, source.structured_content, fields);
  const content = told || textOf(fields) || (edits.template_id && (edits.title ?? edits.template_id));
  if (!content) {
    throw new Error(
      opened.id ? "A memory needs some text. To be rid of it, delete it." : "Write what is to be remembered.",
    );
  }
  const outdated = outdatedIn(content, latest.structured_content, fields);
  return { input: { ...edits, ...(content !== latest.content && { content }) }, outdated };
}

const conflictNote = ({ changes }, edits) =>
  h(
    "div.stack.conflict",
    h("h2", "Changed meanwhile"),
    changes.map((change) => [
      difference(change),
      change.field in edits && h("p.caution", "You edited this too. Saving again puts yours in its place."),
    ]),
  );

async function editorFor(opened) {
  const { id, version } = opened;
  const [template, controls] = [await templateChoice(opened), controlsFor(opened)];
  const [create, conflict] = [creator(), h("div.stack")];
  const leave = (to) => go(to ? `#/memories/${to}` : lastAddress(""));
  const forget = () => drafts.get(id)?.page === page && drafts.delete(id);
  let latest = opened;

  async function save() {
    // A new memory gets the trust that is on show, even if the default has been changed elsewhere meanwhile.
    const typed = values(controls, (each) => each.changed() || (!id && each === controls.trust));
    const isHere = staying();
    template.showFaults([]);
    const { input, outdated } = await withText({ ...typed, ...template.changes() }, opened, latest, template);
    try {
      const saved = await (id ? update(latest, input) : create(input));
      forget();
      if (isHere()) leave(saved);
      toast("Saved.");
      if (outdated.length) toast(`The text still says “${outdated.join("” and “")}”.`, "warning");
    } catch (error) {
      if (error instanceof EditConflict) {
        latest = error.newer;
        conflict.append(conflictNote(error, input));
      }
      if (!error.fields?.length) throw error;
      template.showFaults(error.fields);
      throw new Error(`Check ${error.fields.map((each) => `“${label(each.field)}”: it ${each.message}`).join("; ")}.`);
    }
  }

  const buttons = h(
    "div.actions",
    submit("Save"),
    button("Cancel", () => (forget(), leave(id))),
  );
  const page = h(
    "div",
    { oninput: () => drafts.set(id, { page, version }) },
    heading(id ? "Edit memory" : "New memory"),
    h(
      "div.panel",
      form(() => writing(save()), fieldsOf(controls, template), conflict, buttons),
    ),
  );
  return page;
}

/** A draft from before a revert, or any other change, comes back only if the person asks for it. */
function offer(id, draft, fresh) {
  const bringBack = () => (drafts.set(id, draft), fill(box, draft.page));
  const discard = () => (drafts.get(id) === draft && drafts.delete(id), banner.remove());
  const actions = h("div.actions", button("Bring them back", bringBack), button("Discard them", discard));
  const banner = h(
    "div.banner",
    `You left unsaved edits of version ${draft.version}, which has changed since.`,
    actions,
  );
  const box = h("div", banner, fresh);
  return box;
}

export async function editorScreen(id) {
  const memory = id ? await editable(id) : { trust: state.defaultTrust, weight: 0.5 };
  if (!memory) return noSuchMemory();
  const draft = drafts.get(id);
  if (!draft) return editorFor(memory);
  if (draft.version !== memory.version) return offer(id, draft, await editorFor(memory));
  toast("Your unsaved changes are still here.");
  return draft.page;
}
