// Tagging several memories, and setting their trust.

import { one } from "../core/api.js";
import { memories } from "../core/format.js";
import { state } from "../core/state.js";
import { inBatches } from "./batches.js";
import { commas, field, values } from "./controls.js";
import { suggestions } from "./suggestions.js";
import { trustSlider } from "./trust.js";

const UPDATE = `mutation($ids: [ID!], $add_tags: [String!], $remove_tags: [String!], $trust: Float) {
  updateMemories(ids: $ids, add_tags: $add_tags, remove_tags: $remove_tags, trust: $trust) }`;

export function retag(ids) {
  const placeholder = "Separated by commas";
  const controls = { add_tags: commas([], { placeholder }), remove_tags: commas([], { placeholder }) };
  function change(batch) {
    const tags = values(controls);
    if (!Object.values(tags).flat().length) throw new Error("Name a tag to add, or one to remove.");
    return one(UPDATE, { ids: batch, ...tags });
  }
  const body = [
    field("Add these tags", controls.add_tags),
    field(
      "Remove these tags",
      controls.remove_tags,
      "A grant or a key may go by tags, so this can change who sees them.",
    ),
    Object.values(controls).map((control) => suggestions(control, "tags", { several: true })),
  ];
  return inBatches(ids, change, { title: `Tag ${memories(ids.length)}`, body, verb: "Save", done: "Saved." });
}

export function setTrust(ids) {
  const trust = trustSlider(state.defaultTrust);
  return inBatches(ids, (batch) => one(UPDATE, { ids: batch, trust: trust.read() }), {
    title: `Set the trust of ${memories(ids.length)}`,
    body: field("Trust", trust, "How freely each may be told. Lower is more private."),
    verb: "Save",
    done: "Saved.",
  });
}
