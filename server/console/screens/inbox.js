import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, nameOf } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { CHANGES, differences } from "../parts/changes.js";
import { button } from "../parts/controls.js";
import { CONFIRMATION, answer, preview } from "../parts/deleting.js";
import { confirmation } from "../parts/dialogs.js";
import { TERMS, changeGrant, endingOf, giveGrant } from "../parts/granting.js";
import { dotted, heading, row, rows, section } from "../parts/page.js";
import { empty, paged, toast } from "../parts/states.js";
import { INVITATIONS, invitationRow } from "../parts/spaces.js";
import { cautions } from "../parts/terms.js";
import { idsOf, onWaiting } from "../parts/waiting.js";

const PAGE = 30;
const OPEN_UP_TO = 8;
const WAITING = `{ pendingConfirmations { ${CONFIRMATION} key_id key_label
    preview { reason warnings memories { id title content } ${CHANGES} } }
  accessRequests { accessor_user_id message requested_at expires_at denied } ${INVITATIONS}
  grants(include_ended: true) { ${TERMS} } notifications(unread_only: true, limit: 100) { id kind } }`;
const NEWS = `query($before: String) { notifications(limit: ${PAGE}, before: $before) { id message details created_at read_at } }`;

function concerned({ memories, memory_id, widens }) {
  if (memory_id) return h("p", h("a", { href: `#/memories/${memory_id}` }, "Open the memory"));
  if (!memories.length) return null;
  const others = Math.max(...widens.map((each) => each.memories)) - memories.length;
  const links = memories.map((each) => h("li", h("a", { href: `#/memories/${each.id}`, dir: "auto" }, nameOf(each))));
  return h(
    "details",
    { open: memories.length <= OPEN_UP_TO },
    h("summary", "The memories concerned"),
    h("ul.plain", links, others > 0 && h("li", `and ${others.toLocaleString("en")} more`)),
  );
}

function approvalRow({ token, message, created_at, expires_at, key_id, key_label, preview: effects }) {
  const decide = (verb) => () => answer(verb, token).then(toast).finally(refresh);
  const endsTrail = effects.changes.some((each) => each.field === "privacy.audit_logging" && !each.new_value);
  const wishes = [effects.widens.length > 0 && "share more", endsTrail && "switch the audit trail off"].filter(Boolean);
  const key = key_id && ` with the key ${key_label ? `“${key_label}”` : key_id}`;
  const item = row(
    wishes.length ? `An agent asks to ${wishes.join(" and ")}` : message,
    [
      `Asked ${moment(created_at)}${key ?? ""}, and lapses ${moment(expires_at)}`,
      effects.reason && ["It says: ", h("q", { dir: "auto" }, effects.reason)],
    ],
    mayWrite() && [button("Approve", decide("confirm"), "primary"), button("Deny", decide("deny"))],
  );
  const { changes, memories, warnings } = effects;
  item.firstChild.append(
    h("div.stack", preview(effects), cautions(warnings), differences(changes, memories), concerned(effects)),
  );
  return item;
}

/** Whoever has or had a grant keeps its other terms, such as the excluded tags. */
const sayYes = (accessor_user_id, grant) =>
  grant && !grant.has_ended
    ? changeGrant(grant, { trust_level: grant.trust_level })
    : giveGrant(grant ?? { accessor_user_id });

async function decline({ accessor_user_id: user, expires_at }, grant) {
  const action = () =>
    one("mutation($user: String!) { denyAccessRequest(accessor_user_id: $user) { success } }", { user });
  const keeps = grant && !grant.has_ended ? " They keep the access that they have." : "";
  const effect = `They are not told, and no request of theirs reaches you until ${moment(expires_at)}.${keeps} You can still share with them at any time.`;
  if (await confirmation(`Decline ${user}’s request?`, effect, "Decline", action)) refresh();
}

function requestRow(request, grants) {
  const { accessor_user_id: user, message, requested_at } = request;
  const grant = grants.find((each) => each.accessor_user_id === user);
  const item = row(
    `${user} asks to see your memories`,
    [
      message && h("q", { dir: "auto" }, message),
      moment(requested_at),
      grant && !grant.has_ended && `They have access already, at level ${grant.trust_level}.`,
    ],
    mayWrite() && [
      button("Choose a level", () => sayYes(user, grant), "primary"),
      button("Decline", () => decline(request, grant)),
    ],
  );
  if (grant?.has_ended)
    item.firstChild.append(h("div.stack", cautions([`They had access before. ${endingOf(grant)}.`])));
  return item;
}

/** What is new is only announced, since drawing it would move an Approve button under the pointer. */
function arrivals(drawn) {
  const element = h("div.arrivals", { role: "status" });
  onWaiting((ids) => {
    if (!element.isConnected || element.firstChild || ids.every((id) => drawn.includes(id))) return;
    if (!document.querySelector("main button, dialog")) return refresh();
    element.append(h("div.banner", h("p", "Something new has come in."), button("Show it", refresh)));
  });
  return element;
}

function noticeRow({ message, details, created_at, read_at }) {
  const open = details.memory_id && h("a.button", { href: `#/memories/${details.memory_id}` }, "Open the memory");
  const item = row(message, [dotted(!read_at && "New", moment(created_at))], open);
  item.classList.add(read_at ? "read" : "unread");
  return item;
}

export async function inboxScreen() {
  const [waiting, news] = await Promise.all([
    ask(WAITING),
    paged(
      PAGE,
      (seen) => one(NEWS, { before: seen.at(-1)?.id }),
      (all) => rows(all.map(noticeRow)),
      null,
    ),
  ]);
  const { pendingConfirmations, accessRequests, spaceInvitations, grants, notifications: unread } = waiting;
  const requests = accessRequests.filter((each) => !each.denied);
  const markRead = async () => (await ask("mutation { markNotificationsRead }"), refresh());
  const parts = [
    pendingConfirmations.length > 0 &&
      section("Waiting for your approval", null, rows(pendingConfirmations.map(approvalRow))),
    requests.length > 0 && section("Requests for access", null, rows(requests.map((each) => requestRow(each, grants)))),
    spaceInvitations.length > 0 && section("Invitations", null, rows(spaceInvitations.map(invitationRow))),
    news && section("Notifications", mayWrite() && unread.length > 0 && button("Mark all as read", markRead), news),
  ];
  const nothing = empty(
    "Nothing needs you",
    "When an agent wants to share more, or someone asks for access, it waits here.",
  );
  return [
    heading("Inbox", "Approvals, requests and notifications"),
    arrivals(idsOf(waiting)),
    parts.some(Boolean) ? parts : nothing,
  ];
}
