import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, nameOf } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { CHANGES, differences } from "../parts/changes.js";
import { button } from "../parts/controls.js";
import { CONFIRMATION, answer, preview } from "../parts/deleting.js";
import { TERMS, cautions, changeGrant, giveGrant, hasEnded, isPassedOn } from "../parts/granting.js";
import { dotted, heading, row, rows, section } from "../parts/page.js";
import { empty, paged, toast } from "../parts/states.js";

const PAGE = 30;
const OPEN_UP_TO = 8;
const WAITING = `{ pendingConfirmations { ${CONFIRMATION} key_id key_label
    preview { reason warnings memories { id title content } ${CHANGES} } }
  accessRequests { accessor_user_id message requested_at denied }
  grants(include_ended: true) { ${TERMS} } unread: notifications(unread_only: true, limit: 1) { id } }`;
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
function sayYes(accessor_user_id, grants) {
  const grant = grants.find((each) => each.accessor_user_id === accessor_user_id);
  const holds = grant && !hasEnded(grant) && (grant.can_access || !isPassedOn(grant));
  return holds ? changeGrant(grant, { trust_level: grant.trust_level }) : giveGrant(grant ?? { accessor_user_id });
}

function requestRow({ accessor_user_id, message, requested_at }, grants) {
  const deny =
    "mutation($accessor_user_id: String!) { denyAccessRequest(accessor_user_id: $accessor_user_id) { success } }";
  return row(
    `${accessor_user_id} asks to see your memories`,
    [message && h("q", { dir: "auto" }, message), moment(requested_at)],
    mayWrite() && [
      button("Choose a level", () => sayYes(accessor_user_id, grants), "primary"),
      button("Decline", async () => (await one(deny, { accessor_user_id }), refresh())),
    ],
  );
}

function noticeRow({ message, details, created_at, read_at }) {
  const open = details.memory_id && h("a.button", { href: `#/memories/${details.memory_id}` }, "Open the memory");
  const item = row(message, [dotted(!read_at && "New", moment(created_at))], open);
  item.classList.add(read_at ? "read" : "unread");
  return item;
}

export async function inboxScreen() {
  const [{ pendingConfirmations, accessRequests, grants, unread }, news] = await Promise.all([
    ask(WAITING),
    paged(
      PAGE,
      (seen) => one(NEWS, { before: seen.at(-1)?.id }),
      (all) => rows(all.map(noticeRow)),
      null,
    ),
  ]);
  const requests = accessRequests.filter((each) => !each.denied);
  const markRead = async () => (await ask("mutation { markNotificationsRead }"), refresh());
  const parts = [
    pendingConfirmations.length > 0 &&
      section("Waiting for your approval", null, rows(pendingConfirmations.map(approvalRow))),
    requests.length > 0 && section("Requests for access", null, rows(requests.map((each) => requestRow(each, grants)))),
    news && section("Notifications", mayWrite() && unread.length > 0 && button("Mark all as read", markRead), news),
  ];
  const nothing = empty(
    "Nothing needs you",
    "When an agent wants to share more, or someone asks for access, it waits here.",
  );
  return [heading("Inbox", "Approvals, requests and notifications"), parts.some(Boolean) ? parts : nothing];
}
