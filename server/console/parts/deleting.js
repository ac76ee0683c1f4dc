// What waits for a yes: the server gives a preview and a token, which is confirmed or denied.

import { ApiError, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";

export const CONFIRMATION = `token message created_at expires_at preview { memory_id content relationships_count will_orphan
  widens { accessor_user_id key_id key_label memories relationships terms } }`;

export async function answer(verb, token) {
  const outcome = await one(`mutation($token: String!) { ${verb}(token: $token) { success message } }`, { token });
  if (verb === "confirm" && !outcome.success)
    throw new ApiError({ message: outcome.message, extensions: { code: "LAPSED" } });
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
