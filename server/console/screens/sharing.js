import { address } from "../core/address.js";
import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { area, button, field, text } from "../parts/controls.js";
import { confirmation, dialog } from "../parts/dialogs.js";
import { ACCESS, TERMS, changeGrant, endingOf, giveGrant, isPassedOn, passOn } from "../parts/granting.js";
import { dotted, heading, none, row, rows, section, tabs } from "../parts/page.js";
import { toast } from "../parts/states.js";
import { cautions, scopeInWords } from "../parts/terms.js";
import { whatTheySee } from "../parts/trust.js";
import { setPreference } from "./settings.js";

const SHARING = `{ preferences { privacy { allow_cross_user_access } }
  grants(include_ended: true) { ${TERMS} warnings access_count last_accessed blocked_memory_ids
    sources { ${TERMS} blocked_memory_ids } }
  sharedWithMe { owner_user_id trust_level access_level expires_at passed_on { ${TERMS} } } }`;
const TABS = [
  ["#/sharing", "People"],
  ["#/sharing/view-as", "View as"],
  ["#/sharing/audit", "Audit trail"],
];

export const sharingHeading = (tab) => [
  heading("Sharing", "Who may see your memories, and what they have read"),
  tabs(tab, TABS),
];

const termsLine = (grant) =>
  dotted(
    `Level ${grant.trust_level}`,
    ACCESS[grant.access_level],
    grant.expires_at && `until ${moment(grant.expires_at)}`,
  );

async function revoke({ owner_user_id: tenant, accessor_user_id: user }) {
  const ending =
    "mutation($user: String!, $tenant: String) { revokeAccess(accessor_user_id: $user, tenant: $tenant) { revoked } }";
  const effect = "They lose access at once, as does anyone they passed it on to.";
  if (await confirmation(`Stop sharing with ${user}?`, effect, "Revoke", () => one(ending, { user, tenant })))
    refresh();
}

function blockLine(user, id) {
  const reset =
    "mutation($user: String!, $id: ID!) { resetBlock(accessor_user_id: $user, memory_id: $id) { revoked } }";
  const unblock = mayWrite() && button("Unblock", async () => (await one(reset, { user, id }), refresh()), "quiet");
  return [
    "Blocked from ",
    h("a", { href: `#/memories/${id}` }, "a memory"),
    " after asking for it too often. ",
    unblock,
  ];
}

const inheritedLine = (source) =>
  `Within ${source.accessor_user_id}’s own access: ${dotted(
    termsLine(source),
    scopeInWords(source),
    source.blocked_memory_ids.length > 0 &&
      `blocked from ${count(source.blocked_memory_ids.length, "memory", "memories")}`,
  )}`;

function wayLine(grant) {
  const earlier = grant.sources.slice(1).map((each) => `, who had it from ${each.accessor_user_id}`);
  return isPassedOn(grant) && `Passed on by ${grant.granted_by}${earlier.join("")}`;
}

function grantRow(grant) {
  const user = grant.accessor_user_id;
  const use = grant.last_accessed
    ? `${count(grant.access_count, "read")}, the last on ${moment(grant.last_accessed)}`
    : "Nothing read yet";
  const item = row(
    h("bdi", user),
    [
      termsLine(grant),
      scopeInWords(grant),
      wayLine(grant),
      ...grant.sources.map(inheritedLine),
      whatTheySee(Math.min(...[grant, ...grant.sources].map((each) => each.trust_level))),
      grant.trust_summary,
      h("a", { href: address("sharing/audit", { person: user }) }, use),
      ...grant.blocked_memory_ids.map((id) => blockLine(user, id)),
    ],
    h("a.button", { href: `#/sharing/view-as/${encodeURIComponent(user)}` }, "View as"),
    mayWrite() && [button("Change", () => changeGrant(grant)), button("Revoke", () => revoke(grant), "danger")],
  );
  item.firstChild.append(h("div.stack", cautions(grant.warnings)));
  return item;
}

const endedRow = (grant) =>
  row(
    h("bdi", grant.accessor_user_id),
    [endingOf(grant), wayLine(grant)],
    mayWrite() && button("Grant again", () => giveGrant(grant)),
  );

const passedOnRow = (grant) =>
  row(
    h("bdi", grant.accessor_user_id),
    [
      `Sees what ${grant.owner_user_id} shares with you, at most`,
      termsLine(grant),
      grant.edited_by_owner ? "The owner has changed its terms, so you can only revoke it" : scopeInWords(grant),
    ],
    mayWrite() && !grant.edited_by_owner && button("Change", () => changeGrant(grant, {}, grant.owner_user_id)),
    mayWrite() && button("Revoke", () => revoke(grant), "danger"),
  );

const sharedRow = (access) =>
  row(
    h("bdi", access.owner_user_id),
    [termsLine(access)],
    h("a.button", { href: `#/sharing/from/${encodeURIComponent(access.owner_user_id)}` }, "Browse"),
    mayWrite() && access.access_level === "admin" && button("Pass on", () => passOn(access)),
  );

async function askForAccess() {
  const [owner, message] = [text("", { required: true, autocapitalize: "off" }), area("")];
  const request =
    "mutation($owner: String!, $message: String) { requestAccess(owner_user_id: $owner, message: $message) { message } }";
  const action = async () => toast((await one(request, { owner: owner.read(), message: message.read() })).message);
  const body = [field("Whose memories", owner), field("Message", message)];
  if (await dialog("Ask for access", body, { verb: "Send", action })) refresh();
}

export function sharingIsOff() {
  const switchOn = async () => (await setPreference("privacy.allow_cross_user_access", true), refresh());
  return h(
    "div.banner",
    h("p", "Sharing is off. No grant works, and nobody can ask for one."),
    mayWrite() && button("Turn sharing on", switchOn),
  );
}

export async function sharingScreen() {
  const { preferences, grants, sharedWithMe } = await ask(SHARING);
  const [current, ended] = [grants.filter((each) => !each.has_ended), grants.filter((each) => each.has_ended)];
  const passedOn = sharedWithMe.flatMap((each) => each.passed_on);
  return [
    sharingHeading("People"),
    !preferences.privacy.allow_cross_user_access && sharingIsOff(),
    section(
      "You share with",
      mayWrite() && button("Share with someone", () => giveGrant({}, grants), "primary"),
      current.length ? rows(current.map(grantRow)) : none("Nobody. Only you and your own agents see your memories."),
    ),
    section(
      "Shared with you",
      mayWrite() && button("Ask for access", askForAccess),
      sharedWithMe.length ? rows(sharedWithMe.map(sharedRow)) : none("Nobody shares memories with you."),
    ),
    passedOn.length > 0 && section("You have passed on", null, rows(passedOn.map(passedOnRow))),
    ended.length > 0 && section("Ended", null, rows(ended.map(endedRow))),
  ];
}
