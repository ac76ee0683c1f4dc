import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { area, button, field, text } from "../parts/controls.js";
import { confirmation, dialog } from "../parts/dialogs.js";
import { ACCESS, TERMS, cautions, changeGrant, giveGrant, hasEnded, isPassedOn } from "../parts/granting.js";
import { dotted, heading, none, row, rows, section, tabs } from "../parts/page.js";
import { toast } from "../parts/states.js";
import { whatTheySee } from "../parts/trust.js";
import { setPreference } from "./settings.js";

const SHARING = `{ preferences { privacy { allow_cross_user_access } }
  grants(include_ended: true) { ${TERMS} warnings revoked_at access_count last_accessed blocked_memory_ids }
  sharedWithMe { owner_user_id trust_level access_level expires_at } }`;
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

async function revoke(user) {
  const action = () => one("mutation($user: String!) { revokeAccess(accessor_user_id: $user) { revoked } }", { user });
  const effect = "They lose access at once, as does anyone they passed it on to.";
  if (await confirmation(`Stop sharing with ${user}?`, effect, "Revoke", action)) refresh();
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

function grantRow(grant) {
  const user = grant.accessor_user_id;
  const listed = (name, items) => items.length > 0 && `${name} ${items.join(", ")}`;
  const scope = dotted(
    listed("Only these types:", grant.allowed_memory_types),
    listed("Only these tags:", grant.allowed_tags),
    listed("Never these tags:", grant.excluded_tags),
  );
  const use = grant.last_accessed
    ? `${count(grant.access_count, "read")}, the last on ${moment(grant.last_accessed)}`
    : "Nothing read yet";
  const item = row(
    user,
    [
      termsLine(grant),
      isPassedOn(grant) && `Passed on by ${grant.granted_by}, whose limits also apply, and ends with their access`,
      whatTheySee(grant.trust_level),
      scope,
      grant.trust_summary,
      use,
      ...grant.blocked_memory_ids.map((id) => blockLine(user, id)),
    ],
    h("a.button", { href: `#/sharing/view-as/${encodeURIComponent(user)}` }, "View as"),
    mayWrite() && [button("Change", () => changeGrant(grant)), button("Revoke", () => revoke(user), "danger")],
  );
  item.firstChild.append(h("div.stack", cautions(grant.warnings)));
  return item;
}

function endedRow(grant) {
  const ending = grant.revoked ? `Revoked ${moment(grant.revoked_at)}` : `Expired ${moment(grant.expires_at)}`;
  return row(grant.accessor_user_id, [ending], mayWrite() && button("Grant again", () => giveGrant(grant)));
}

const sharedRow = (access) =>
  row(
    access.owner_user_id,
    [termsLine(access)],
    h("a.button", { href: `#/sharing/from/${encodeURIComponent(access.owner_user_id)}` }, "Browse"),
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
  const [current, ended] = [grants.filter((grant) => !hasEnded(grant)), grants.filter(hasEnded)];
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
    ended.length > 0 && section("Ended", null, rows(ended.map(endedRow))),
  ];
}
