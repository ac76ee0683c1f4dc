// Memories that are not the user's own, but a grantor's or a space's.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { area, field, text, values } from "./controls.js";
import { dialog } from "./dialogs.js";
import { toast } from "./states.js";

const UPDATE = `mutation($id: ID!, $input: MemoryPatch!, $version: Int, $tenant: String) {
  updateMemory(id: $id, input: $input, expected_version: $version, tenant: $tenant) { version } }`;

export const changeMemory = ({ id, version }, tenant, input) => one(UPDATE, { id, input, version, tenant });

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`“Fields” is not valid JSON: ${error.message}`);
  }
}

/** The text is all that a grantee may change. Gives whether the list is now out of date. */
export async function editText(memory, tenant, note) {
  const fields = memory.structured_content;
  const controls = {
    title: text(memory.title),
    content: area(memory.content, { required: true, rows: 6 }),
    summary: text(memory.summary),
    ...(fields && { structured_content: area(JSON.stringify(fields, null, 2), { rows: 5 }) }),
  };
  let isStale = false;
  async function action() {
    const input = values(controls, (each) => each.changed());
    if (input.structured_content) input.structured_content = parsed(input.structured_content);
    if (!Object.keys(input).length) return;
    try {
      await changeMemory(memory, tenant, input);
    } catch (error) {
      isStale ||= error.code === "CONFLICT";
      if (error.code !== "CONFLICT") throw error;
      throw new Error("Nothing was saved: someone has changed it meanwhile. Copy your text, and cancel to see theirs.");
    }
    toast("Saved.");
  }
  const body = [
    h("p.help", note),
    field("Title", controls.title),
    field("What to remember", controls.content),
    field("Summary", controls.summary),
    fields && field("Fields", controls.structured_content),
  ];
  return (await dialog("Edit the memory", body, { verb: "Save", action })) || isStale;
}
