// Signing in and out, for the console and the explorer alike.

import { confirmation } from "../parts/dialogs.js";
import { loading } from "../parts/states.js";
import { signInPage } from "../screens/sign-in.js";
import { ApiError, bearer, currentSession, events, one, post, setSession } from "./api.js";
import { fill } from "./dom.js";
import { written } from "./order.js";

const LINK = "#sign-in=";
const NOT_ENDED = "remember.not-ended";

const whoAmI = () => one("{ me { user_id read_only agent limited key_id } }");

async function exchange(credential) {
  const answer = await post("sign-in", credential);
  if (answer.errors) throw new ApiError(answer.errors[0]);
  return answer;
}

export const isLink = () => location.hash.startsWith(LINK);

function takeToken() {
  if (!isLink()) return null;
  const token = location.hash.slice(LINK.length);
  history.replaceState(null, "", location.pathname);
  return token;
}

const revoke = (session) => post("sign-out", {}, bearer(session));

/** Anyone can send a link of their own, so one that would change the user asks first. A browser has one session. */
async function followLink(token) {
  const [old, next] = [currentSession(), await exchange({ token })];
  const question = `You are signed in as ${old?.user_id}. What you add from now on would go to ${next.user_id}.`;
  const changesUser = old && old.user_id !== next.user_id;
  if (changesUser && !(await confirmation(`Sign in as ${next.user_id}?`, question, "Switch user"))) return revoke(next);
  setSession(next);
  if (old) await revoke(old);
}

/** Gives who is signed in, after showing the sign-in page in `root` if nobody is. */
export async function signIn(root, problem = "") {
  const token = takeToken();
  await written(); // What one user began must not be finished as another.
  const current =
    currentSession() && (await whoAmI().catch((error) => (currentSession() ? Promise.reject(error) : null)));
  if (current && !token) return current;
  if (token) await followLink(token).catch((error) => (problem = error.message));
  if (token && current && problem) events.dispatchEvent(new CustomEvent("warning", { detail: problem }));
  problem ||= sessionStorage.getItem(NOT_ENDED);
  sessionStorage.removeItem(NOT_ENDED);
  if (!currentSession()) {
    await new Promise((resolve) => {
      fill(
        root,
        signInPage(problem, async (key) => resolve(setSession(await exchange({ key })))),
      );
      root.querySelector("input").focus();
    });
    fill(root, loading());
  }
  return whoAmI();
}

/** A session that is over already has nothing left to end. */
async function endOnServer() {
  const answer = await revoke(currentSession());
  if (answer.ended || answer.errors?.[0].extensions?.code === "UNAUTHENTICATED") return;
  throw new ApiError(answer.errors?.[0] ?? { message: "The server did not end the session." });
}

export async function signOut() {
  await written();
  const until = `It works until ${new Date(currentSession().expires_at).toLocaleString()}, unless you end it under Keys.`;
  const failure = await endOnServer().catch((error) => error);
  const question = `${failure?.message} This browser can forget the session, but that does not end it. ${until}`;
  if (failure && !(await confirmation("You are still signed in", question, "Forget it in this browser"))) return;
  setSession(null);
  sessionStorage.clear();
  if (failure)
    sessionStorage.setItem(
      NOT_ENDED,
      `This browser has forgotten the session, but the server did not end it. ${until}`,
    );
  history.replaceState(null, "", location.pathname);
  location.reload();
}
