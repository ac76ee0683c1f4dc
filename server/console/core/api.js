// Requests to the server, and the session's key.

import { plainly } from "./messages.js";
import { writing } from "./order.js";

const STORED_SESSION = "remember.session";
const LOCALE = JSON.stringify({ timezone: Intl.DateTimeFormat().resolvedOptions().timeZone });

/** Sends "ended" when the session is over, and "warning" for each that an answer has. */
export const events = new EventTarget();

let session = JSON.parse(localStorage.getItem(STORED_SESSION));

export const currentSession = () => session;

export function setSession(next) {
  if (next) localStorage.setItem(STORED_SESSION, JSON.stringify(next));
  else localStorage.removeItem(STORED_SESSION);
  session = next;
}

function end() {
  session = null;
  events.dispatchEvent(new Event("ended"));
}

// A tab follows the others to a new session of the same user, but never sends its edits to another user.
addEventListener("storage", () => {
  const stored = JSON.parse(localStorage.getItem(STORED_SESSION));
  if (session && stored?.user_id === session.user_id) session = stored;
  else if (session) end();
});

export const bearer = (own) => ({ authorization: `Bearer ${own?.secret}` });

export class ApiError extends Error {
  /** @param {{message: string, extensions?: {code?: string, fields?: {field: string, message: string}[]}}} error */
  constructor({ message, extensions = {} }) {
    super(plainly(message));
    this.code = extensions.code;
    this.fields = extensions.fields ?? [];
  }
}

export async function post(path, body, headers = {}) {
  try {
    const options = { method: "POST", headers: { "content-type": "application/json", ...headers } };
    return await (await fetch(path, { ...options, body: JSON.stringify(body) })).json();
  } catch {
    throw new ApiError({ message: "The server is not answering. Check that it is running, then try again." });
  }
}

/** The whole answer to a GraphQL request, errors included. */
export async function request(body) {
  const sent = session;
  const answer = await post("graphql", body, { ...bearer(sent), "x-user-locale": LOCALE });
  if (sent && sent.secret === session?.secret && answer.errors?.[0].extensions?.code === "UNAUTHENTICATED") {
    setSession(null);
    end();
  }
  return answer;
}

export function dataOf(answer) {
  if (answer.errors) throw new ApiError(answer.errors[0]);
  return answer.data;
}

const announce = (detail) => events.dispatchEvent(new CustomEvent("warning", { detail }));

/** The next screen waits for a mutation, so that it shows the result, unless that is `lengthy`. */
export async function ask(query, variables = {}, { lengthy = false, onWarning = announce } = {}) {
  const [sending, writes] = [request({ query, variables }), query.startsWith("mutation")];
  const answer = await (writes && !lengthy ? writing(sending) : sending);
  const { warnings = [], waiting = [] } = writes ? (answer.extensions ?? {}) : {};
  for (const detail of [...warnings, ...waiting.map(() => "Part of this waits for approval in the inbox.")]) {
    onWarning(plainly(detail));
  }
  return dataOf(answer);
}

/** The value of a request's only root field. */
export const one = async (...asked) => Object.values(await ask(...asked))[0];
