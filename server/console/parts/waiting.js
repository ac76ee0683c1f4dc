// What waits in the inbox. The server is asked again now and then, and when the person comes back to the tab.

import { bearer, currentSession, dataOf, post } from "../core/api.js";
import { written } from "../core/order.js";
import { state } from "../core/state.js";

const PAUSE_MILLISECONDS = 20_000;
const QUERY = `{ pendingConfirmations { token } accessRequests { accessor_user_id denied } spaceInvitations { space_id }
  notifications(unread_only: true, limit: 100) { id kind } }`;
// These only tell of something that is counted itself.
const ECHOES = ["access_request", "space_invitation"];

let listener = (_ids) => {};

/** One listener at a time: the screen that is shown. */
export const onWaiting = (next) => (listener = next);

export const idsOf = ({ pendingConfirmations, accessRequests, spaceInvitations, notifications }) => [
  ...pendingConfirmations.map((each) => each.token),
  ...accessRequests.filter((each) => !each.denied).map((each) => `request ${each.accessor_user_id}`),
  ...spaceInvitations.map((each) => each.space_id),
  ...notifications.filter((each) => !ECHOES.includes(each.kind)).map((each) => each.id),
];

/** Not through `ask`: the end of the session must not take the page from someone who is only reading or typing. */
export async function countWaiting() {
  await written();
  if (state.me.limited) return 0;
  const ids = idsOf(dataOf(await post("graphql", { query: QUERY }, bearer(currentSession()))));
  listener(ids);
  return ids.length;
}

/** Calls `look` for as long as `element` is on the page. */
export function keepLooking(element, look) {
  const lookIfSeen = () => element.isConnected && !document.hidden && look();
  setInterval(lookIfSeen, PAUSE_MILLISECONDS);
  document.addEventListener("visibilitychange", lookIfSeen);
}
