// Storing what the editor holds. Saving twice never stores twice, and never replaces what was not shown.

import { one } from "../core/api.js";

const EDITED = `title content summary type tags references trust weight hint topic expires_at remind_at template_id
  structured_content`;
const MEMORY = `query($id: ID!) { memory(id: $id) { id version template_version ${EDITED} } }`;
const CREATE = "mutation($input: MemoryInput!) { createMemory(input: $input) { id } }";
const UPDATE = `mutation($id: ID!, $input: MemoryPatch!, $version: Int) {
  updateMemory(id: $id, input: $input, expected_version: $version) { id } }`;

export const editable = (id) => one(MEMORY, { id });

const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

/** Somebody else has changed the memory. `changes` has what they did, as in its history. */
export class EditConflict extends Error {
  constructor(newer, changes) {
    super("This memory has changed since you opened it. Look at what changed, then save again to keep your edits.");
    this.newer = newer;
    this.changes = changes;
  }
}

/** For one new memory. If an answer is lost, the next call finds what was stored, and brings it up to date. */
export function creator() {
  const idempotency_key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const unanswered = [];
  return async (input) => {
    const isEdited = unanswered.some((earlier) => !same(earlier, input));
    try {
      const { id } = await one(CREATE, { input: { ...input, idempotency_key } }, isEdited ? { onWarning() {} } : {});
      const cleared = Object.fromEntries(unanswered.flatMap(Object.keys).map((name) => [name, null]));
      if (isEdited) await one(UPDATE, { id, input: { ...cleared, ...input } });
      return id;
    } catch (error) {
      if (error.code !== "BAD_USER_INPUT") unanswered.push(input);
      throw error;
    }
  };
}

export async function update(memory, input) {
  const { id, version } = memory;
  try {
    if (Object.keys(input).length) await one(UPDATE, { id, input, version });
    return id;
  } catch (error) {
    const newer = error.code === "CONFLICT" && (await editable(id));
    if (!newer || newer.version === version) throw error;
    // A change that equals this one is this one, whose answer was lost.
    const isOthers = (name) => !same(memory[name], newer[name]) && !(name in input && same(input[name], newer[name]));
    const changed = EDITED.split(/\s+/).filter(isOthers);
    if (!changed.length) return update(newer, input);
    const changes = changed.map((field) => ({ field, old_value: memory[field], new_value: newer[field] }));
    throw new EditConflict(newer, changes);
  }
}
