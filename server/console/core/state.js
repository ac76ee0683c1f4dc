// What every screen may need to know, and how to move between screens.

import { ask } from "./api.js";

export const state = { me: null, display: null, defaultTrust: 0.5 };

export async function loadPreferences() {
  const { preferences } = await ask(`{ preferences {
    display { date_format time_format timezone language } privacy { default_trust_level } } }`);
  state.display = preferences.display;
  state.defaultTrust = preferences.privacy.default_trust_level;
}

export const go = (hash) => (location.hash = hash);

/** Draws the current screen again, from fresh data. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const mayWrite = () => !state.me.read_only;

/** Keys and imports are for the person alone. */
export const mayManage = () => mayWrite() && !state.me.agent;
