// What every screen may need to know, and how to move between screens.

import { ask } from "./api.js";
import { latestOnly } from "./order.js";

export const state = { me: null, display: null, defaultTrust: 0.5 };

const nextLoad = latestOnly();

export async function loadPreferences() {
  const isLatest = nextLoad();
  const { preferences } = await ask(`{ preferences {
    display { date_format time_format timezone language } privacy { default_trust_level } } }`);
  if (!isLatest()) return;
  state.display = preferences.display;
  state.defaultTrust = preferences.privacy.default_trust_level;
}

/** Setting `location.hash` would leave the old screen usable for a moment, and a form could be sent again. */
export function go(hash) {
  if (hash === location.hash) return;
  history.pushState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
}

/** Draws the current screen again, from fresh data. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const mayWrite = () => !state.me.read_only;

/** Keys and imports are for the person alone. */
export const mayManage = () => mayWrite() && !state.me.agent && !state.me.limited;
