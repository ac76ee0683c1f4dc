// The form for a grant's terms.

import { one } from "../core/api.js";
import { h, withCode } from "../core/dom.js";
import { refresh, state } from "../core/state.js";
import { commas, field, select, text, time, values } from "./controls.js";
import { dialog } from "./dialogs.js";
import { toast } from "./states.js";
import { LEVEL_HELP, levelSlider } from "./trust.js";

export const TERMS = `accessor_user_id trust_level access_level allowed_memory_types allowed_tags excluded_tags expires_at
  allowed_classes trust_summary granted_by version revoked can_access`;
export const ACCESS = { read: "May read", read_write: "May read and edit", admin: "May read, edit and pass on" };

const LISTS = ["allowed_memory_types", "allowed_tags", "excluded_tags", "allowed_classes"];
const GRANT = `mutation($input: GrantInput!, $version: Int) {
  grantAccess(input: $input, expected_version: $version) { version } }`;
const PATCH = `mutation($user: String!, $input: GrantPatch!, $version: Int) {
  updateGrant(accessor_user_id: $user, input: $input, expected_version: $version) { version } }`;

export const hasEnded = (grant) => grant.revoked || (grant.expires_at && new Date(grant.expires_at) <= new Date());
export const isPassedOn = (grant) => grant.granted_by !== state.me.user_id;
export const cautions = (warnings) => warnings.map((warning) => h("p.caution", withCode(warning)));

/** `save` is given the controls, and the options of its request. */
async function termsDialog(title, terms, note, save) {
  const user = text(terms.accessor_user_id, {
    required: true,
    readonly: Boolean(terms.accessor_user_id),
    autocapitalize: "off",
  });
  const controls = {
    trust_level: levelSlider(terms.trust_level ?? 0.25),
    access_level: select(Object.entries(ACCESS), terms.access_level ?? "read"),
    expires_at: time(terms.expires_at),
    allowed_memory_types: commas(terms.allowed_memory_types, { placeholder: "All types" }),
    allowed_tags: commas(terms.allowed_tags, { placeholder: "All tags" }),
    excluded_tags: commas(terms.excluded_tags, { placeholder: "Separated by commas" }),
    trust_summary: text(terms.trust_summary),
  };
  const body = [
    note && h("p", note),
    field("User", user),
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
  let [warnings, isStale] = [[], false];
  async function action() {
    warnings = [];
    try {
      await save(user.read(), controls, { onWarning: (warning) => warnings.push(warning) });
    } catch (error) {
      isStale ||= error.code === "CONFLICT";
      if (error.code !== "CONFLICT") throw error;
      throw new Error(
        "Nothing was saved: their grant was changed or has ended meanwhile. Cancel to see it as it is now.",
      );
    }
  }
  const saved = await dialog(title, body, { verb: "Grant access", action });
  // A toast would be gone before a long warning is read.
  if (saved && warnings.length)
    await dialog("Saved, but check this", cautions(warnings), { verb: "Close", cancel: null });
  else if (saved) toast("The grant is saved.");
  if (saved || isStale) refresh();
}

const touched = (controls) => values(controls, (each) => each.changed());

/** Sends only what the person changes, and the terms in `preset`. */
export function changeGrant(grant, preset = {}) {
  const note = isPassedOn(grant) && `${grant.granted_by} passed this access on. Their own limits apply to it as well.`;
  return termsDialog("Change the grant", { ...grant, ...preset }, note, async (user, controls, options) => {
    const input = { ...preset, ...touched(controls) };
    if (Object.keys(input).length) await one(PATCH, { user, input, version: grant.version }, options);
  });
}

/** `earlier` is the user's ended grant, or at most their name. `grants` are all that the page knows of. */
export function giveGrant(earlier, grants = []) {
  const note = earlier.version && "Their earlier access has ended. These were its terms.";
  const terms = { ...earlier, expires_at: null };
  return termsDialog("Share with someone", terms, note, (user, controls, options) => {
    const known = earlier.version ? earlier : grants.find((each) => each.accessor_user_id === user);
    if (known && known !== earlier && !hasEnded(known))
      throw new Error(`${user} already has a grant. Choose Change beside their name.`);
    // A list that the form did not show is left out, and the server then keeps the earlier one.
    const lists = Object.fromEntries(LISTS.map((name) => [name, earlier[name]]));
    const input = { accessor_user_id: user, ...values(controls), ...lists, ...touched(controls) };
    return one(GRANT, { input, version: known?.version ?? 0 }, options);
  });
}
