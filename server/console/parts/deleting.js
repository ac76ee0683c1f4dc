// Deleting and restoring. The server answers each with a preview and a token, which is confirmed or denied.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { staying } from "../core/order.js";
import { dialog } from "./dialogs.js";
import { toast } from "./states.js";

export const CONFIRMATION = `token message created_at expires_at preview { memory_id content relationships_count will_orphan
  widens { accessor_user_id key_id key_label memories relationships terms } }`;

export async function answer(verb, token) {
  const outcome = await one(`mutation($token: String!) { ${verb}(token: $token) { success message } }`, { token });
  if (verb === "confirm" && !outcome.success) throw new Error(outcome.message);
  return outcome.message;
}

function widening({ accessor_user_id, key_id, key_label, memories, relationships, terms }) {
  const who = key_id ? `The limited key “${key_label ?? key_id}”` : (accessor_user_id ?? "Anyone who asks");
  const rows = [
    memories && count(memories, "more memory", "more memories"),
    relationships && count(relationships, "more relationship"),
  ];
  const gains = [
    rows.some(Boolean) && `see ${rows.filter(Boolean).join(" and ")}`,
    terms.length > 0 && `get ${terms.join(", ")}`,
  ];
  return h("p.caution", `${who} would ${gains.filter(Boolean).join(", and ")}.`);
}

export const preview = ({ content, will_orphan, widens }) => [
  content && h("blockquote", { dir: "auto" }, content),
  will_orphan.length > 0 && h("p.caution", `${count(will_orphan.length, "relationship")} will lose a member.`),
  widens.map(widening),
];

async function askAndConfirm(mutation, id, { title, text, done, verb, danger = false }) {
  const isHere = staying();
  const { token, preview: effects } = await one(`mutation($id: ID!) { ${mutation}(id: $id) { ${CONFIRMATION} } }`, {
    id,
  });
  const action = () => answer("confirm", token);
  const agreed = isHere() && (await dialog(title, [preview(effects), h("p", text)], { verb, danger, action }));
  if (agreed) toast(done);
  else await answer("deny", token);
  return agreed;
}

export const deleteMemory = (id) =>
  askAndConfirm("deleteMemory", id, {
    title: "Delete this memory?",
    text: "It goes to the trash, where only you can see it, and can be restored from there.",
    verb: "Delete",
    done: "Moved to the trash.",
    danger: true,
  });

export const restoreMemory = (id) =>
  askAndConfirm("restoreMemory", id, {
    title: "Restore this memory?",
    text: "It returns to searches, and to anyone whose grant reaches it.",
    verb: "Restore",
    done: "Restored.",
  });
