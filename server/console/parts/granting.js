// The form for a grant's terms.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/state.js";
import { commas, field, select, text, time, values } from "./controls.js";
import { dialog } from "./dialogs.js";
import { toast } from "./states.js";
import { LEVEL_HELP, levelSlider } from "./trust.js";

export const TERMS = `accessor_user_id trust_level access_level allowed_memory_types allowed_tags excluded_tags expires_at
  trust_summary trust_reason`;
export const ACCESS = { read: "May read", read_write: "May read and edit", admin: "May read, edit and pass on" };

const GRANT = "mutation($input: GrantInput!) { grantAccess(input: $input) { trust_level } }";

/** `terms` are those of an existing grant, or at most a name. `taken` names the users whose grant it must not replace. */
export async function editGrant(terms, taken = []) {
  const controls = {
    accessor_user_id: text(terms.accessor_user_id, {
      required: true,
      readonly: Boolean(terms.accessor_user_id),
      autocapitalize: "off",
    }),
    trust_level: levelSlider(terms.trust_level ?? 0.25),
    access_level: select(Object.entries(ACCESS), terms.access_level ?? "read"),
    expires_at: time(terms.expires_at),
    allowed_memory_types: commas(terms.allowed_memory_types, { placeholder: "All types" }),
    allowed_tags: commas(terms.allowed_tags, { placeholder: "All tags" }),
    excluded_tags: commas(terms.excluded_tags, { placeholder: "Separated by commas" }),
    trust_summary: text(terms.trust_summary),
  };
  const kept = Object.fromEntries(TERMS.split(/\s+/).map((name) => [name, terms[name]]));
  function action() {
    const input = { ...kept, ...values(controls, (each) => each.changed() || terms.trust_level == null) };
    if (taken.includes(input.accessor_user_id))
      throw new Error(`${input.accessor_user_id} already has a grant. Choose Change beside their name.`);
    return one(GRANT, { input });
  }
  const body = [
    field("User", controls.accessor_user_id),
    field("Trust level", controls.trust_level, LEVEL_HELP),
    h(
      "div.grid",
      field("Access", controls.access_level),
      field("Ends at", controls.expires_at),
      field("Only these types", controls.allowed_memory_types),
      field("Only these tags", controls.allowed_tags),
      field("Never these tags", controls.excluded_tags),
      field("Note to yourself", controls.trust_summary),
    ),
  ];
  const title = terms.trust_level == null ? "Share with someone" : "Change the grant";
  if (!(await dialog(title, body, { verb: "Grant access", action }))) return;
  toast("The grant is saved.");
  refresh();
}
