// What is shown while something loads, when there is nothing, and when it fails.

import { fill, h } from "../core/dom.js";
import { latestOnly } from "../core/order.js";

const TOAST_MILLISECONDS = 5000;
const TYPING_PAUSE_MILLISECONDS = 150;

export const loading = () => h("div.loading", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));

export const empty = (title, text, ...actions) =>
  h("div.empty", h("h2", title), h("p", text), actions.some(Boolean) && h("div.actions", actions));

export function failure(error, retry) {
  const again = h("button", { type: "button", onclick: retry }, "Try again");
  return h("div.empty.failed", { role: "alert" }, h("h2", "That did not load"), h("p", error.message), again);
}

export function toast(message, kind = "done") {
  const note = h(`p.toast.${kind}`, message);
  const toasts = document.getElementById("toasts");
  if (kind === "done") toasts.querySelector(".done")?.remove();
  toasts.append(note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS * (kind === "done" ? 1 : 2));
}

export const toastProblem = ({ code, message }) =>
  toast(code === "UNAUTHENTICATED" ? "That was not done, because your session had ended." : message, "problem");

function fillKeepingFocus(element, content) {
  const kind = document.activeElement.matches("a.open") ? "a.open" : "a, button, input";
  const stops = () => [...element.querySelectorAll(kind)];
  const place = stops().indexOf(document.activeElement);
  fill(element, content);
  if (place >= 0) (stops()[place] ?? stops().at(-1))?.focus({ preventScroll: true });
}

/** Shows what `draw` gives. `reload()` draws it again once typing pauses, and a late answer never replaces a newer. */
export function region(draw) {
  const [element, nextLoad] = [h("div.region", loading()), latestOnly()];
  async function load(pause) {
    const isLatest = nextLoad();
    element.ariaBusy = "true";
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    const content = isLatest() && (await draw().catch((error) => failure(error, () => load())));
    if (!isLatest()) return;
    fillKeepingFocus(element, content);
    element.ariaBusy = "false";
  }
  load();
  return Object.assign(element, { reload: () => load(TYPING_PAUSE_MILLISECONDS) });
}

/** Takes no input in `element` during `work`, which would not see it. */
export async function frozen(element, work) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  element.inert = true;
  try {
    return await work();
  } finally {
    element.inert = false;
    if (element.contains(focused) && document.activeElement === document.body) focused.focus({ preventScroll: true });
  }
}

/**
 * A list that grows by `size` rows at a time, from the `first`. `fetch` is given the rows so far and how many more are
 * wanted, and `draw` all of them. It ends with a short page, or with a row that `isLast`.
 */
export async function paged(size, fetch, draw, nothing, first = size) {
  const rows = await fetch([], first);
  if (!rows.length) return nothing;
  const list = h("div", draw(rows));
  const isEnd = (page, wanted) => page.length < wanted || Boolean(page.at(-1).isLast);
  const extend = guarded(async () => {
    const page = await fetch(rows, size);
    rows.push(...page);
    fill(list, draw(rows));
    more.hidden = isEnd(page, size);
    list.dispatchEvent(new Event("grown", { bubbles: true }));
  });
  const more = h("button.more", { type: "button", hidden: isEnd(rows, first), onclick: extend }, "Show more");
  return h("div", list, more);
}

/** An event handler that runs once at a time, and reports its failure. */
export function guarded(action, report = toastProblem) {
  return async (event) => {
    event.preventDefault();
    const source = event.currentTarget;
    if (source.ariaBusy === "true") return;
    source.ariaBusy = "true";
    try {
      await action(event);
    } catch (error) {
      report(error);
    } finally {
      source.ariaBusy = "false";
    }
  };
}
