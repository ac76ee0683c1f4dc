// The form for a grant's terms.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { NEWEST_FIRST } from "../core/finding.js";
import { hasPassed, moment, nameOf } from "../core/format.js";
import { refresh } from "../core/state.js";
import { field, select, text, time, values } from "./controls.js";
import { dialog } from "./dialogs.js";
import { region, toast } from "./states.js";
import { SCOPE, TOTAL, cautions, stranger, termControls, termFields, trial } from "./terms.js";

export const TERMS = `owner_user_id accessor_user_id trust_level access_level ${Object.keys(SCOPE).join(" ")} expires_at
  trust_summary granted_by version revoked revoked_at revoked_by has_ended edited_by_owner`;
export const ACCESS = { read: "May read", read_write: "May read and edit", admin: "May read, edit and pass on" };

const GRANT = `mutation($input: GrantInput!, $version: Int, $tenant: String) {
  grantAccess(input: $input, expected_version: $version, tenant: $tenant) { version } }`;
const PATCH = `mutation($user: String!, $input: GrantPatch!, $version: Int, $tenant: String) {
  updateGrant(accessor_user_id: $user, input: $input, expected_version: $version, tenant: $tenant) { version } }`;
const SAMPLE = `{ ${TOTAL} Get { Memory(sort: ${NEWEST_FIRST}, limit: 10) { title content } } }`;

export const isPassedOn = (grant) => grant.granted_by !== grant.owner_user_id;

/** Why it has ended. */
export function endingOf(grant) {
  const by = grant.revoked_by === grant.owner_user_id ? "you" : grant.revoked_by;
  if (grant.revoked) return `Revoked ${by ? `by ${by} ` : ""}on ${moment(grant.revoked_at)}`;
  if (hasPassed(grant.expires_at)) return `Expired ${moment(grant.expires_at)}`;
  return `Ended when ${grant.granted_by} could no longer pass access on`;
}

export const touched = (controls) => values(controls, (each) => each.changed());

async function outlook(accessor, { trust_level, ...terms }) {
  const scope = Object.fromEntries(Object.keys(SCOPE).map((name) => [name, terms[name]]));
  const { data, share, warnings } = await trial(accessor, { trust_level, ...scope }, SAMPLE);
  const names = data.Get.Memory.map((each) => h("li", { dir: "auto" }, nameOf(each)));
  return h(
    "div.outlook",
    h("p", { role: "status" }, `They would see ${share}.`),
    names.length > 0 && h("details", h("summary", "The newest of them"), h("ul.plain", names)),
    cautions(warnings),
  );
}

/**
 * @param {object} form
 * @param {string} form.title
 * @param {any} form.terms What the form starts with.
 * @param {string} [form.note]
 * @param {string} [form.tenant] The owner, if that is not the user. Only an owner can try terms.
 * @param {(user: string) => boolean} form.isKnown Whether they have or had a grant.
 * @param {(controls: object) => any} form.inputOf What would be sent.
 * @param {(user: string, input: any, options: object) => unknown} form.save
 */
async function termsDialog({ title, terms, note, tenant, isKnown, inputOf, save }) {
  const fixed = Boolean(terms.accessor_user_id);
  const user = text(terms.accessor_user_id, { required: true, readonly: fixed, autocapitalize: "off" });
  const controls = {
    ...termControls(terms),
    access_level: select(Object.entries(ACCESS), terms.access_level ?? "read"),
    expires_at: time(terms.expires_at),
    trust_summary: text(terms.trust_summary),
  };
  const tried = !tenant && region(() => outlook(isKnown(user.read()) ? user.read() : stranger(), inputOf(controls)));
  const body = [
    note && h("p", note),
    h("div.stack", { oninput: tried?.reload }, field("User", user), termFields(controls, tenant)),
    tried,
    h("div.grid", field("Access", controls.access_level), field("Ends at", controls.expires_at)),
    field(tenant ? "Note, which the owner reads too" : "Note to yourself", controls.trust_summary),
  ];
  let [warnings, isStale] = [[], false];
  async function action() {
    warnings = [];
    try {
      await save(user.read(), inputOf(controls), { onWarning: (warning) => warnings.push(warning) });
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

/** Sends only what the person changes, and the terms in `preset`. With `tenant`, it is one that the user passed on. */
export const changeGrant = (grant, preset = {}, tenant = undefined) =>
  termsDialog({
    title: "Change the grant",
    terms: { ...grant, ...preset },
    note:
      !tenant &&
      isPassedOn(grant) &&
      `${grant.granted_by} passed this access on. Their own limits apply to it as well.`,
    tenant,
    isKnown: () => true,
    inputOf: (controls) => ({ ...preset, ...touched(controls) }),
    save: (user, input, options) =>
      Object.keys(input).length > 0 && one(PATCH, { user, input, version: grant.version, tenant }, options),
  });

/** A list that the form did not show is left out, and the server then keeps the earlier one. */
function newTerms(earlier, controls) {
  const lists = Object.fromEntries(Object.keys(SCOPE).map((name) => [name, earlier[name]]));
  return { ...values(controls), ...lists, ...touched(controls) };
}

function refuseIfHeld(grant) {
  if (!grant || grant.has_ended) return;
  throw new Error(`${grant.accessor_user_id} already has a grant. Choose Change beside their name.`);
}

/** `earlier` is the user's ended grant, or the terms to start with. `grants` are all that the page knows of. */
export function giveGrant(earlier, grants = []) {
  const knownOf = (user) => (earlier.version ? earlier : grants.find((each) => each.accessor_user_id === user));
  return termsDialog({
    title: "Share with someone",
    terms: { ...earlier, expires_at: null },
    note: earlier.version && "Their earlier access has ended. These were its terms.",
    isKnown: (user) => Boolean(knownOf(user)),
    inputOf: (controls) => newTerms(earlier, controls),
    save(user, input, options) {
      refuseIfHeld(knownOf(user));
      return one(GRANT, { input: { ...input, accessor_user_id: user }, version: knownOf(user)?.version ?? 0 }, options);
    },
  });
}

/** `access` is the user's own, as an admin of someone else's memories. */
export const passOn = ({ owner_user_id: tenant, trust_level, passed_on }) =>
  termsDialog({
    title: "Pass access on",
    terms: { trust_level: Math.min(trust_level, 0.25) },
    note: `They never see more of ${tenant}’s memories than you do, and their access ends with yours. ${tenant} is able to see this, and to change it.`,
    tenant,
    isKnown: () => false,
    inputOf: (controls) => newTerms({}, controls),
    save(user, input, options) {
      refuseIfHeld(passed_on.find((each) => each.accessor_user_id === user));
      return one(GRANT, { input: { ...input, accessor_user_id: user }, tenant }, options);
    },
  });
