// A change that the server first answers with a question and a token.

import { h } from "../core/dom.js";
import { staying } from "../core/order.js";
import { answer, preview } from "./deleting.js";
import { dialog } from "./dialogs.js";
import { toast } from "./states.js";

const terms = (asked) => JSON.stringify([asked.message, asked.preview]);

/**
 * Puts that question to the person, and gives whether the change was made.
 * @param {() => Promise<any>} ask Gives the fields of `CONFIRMATION`.
 * @param {{title: string, verb: string, danger?: boolean}} words
 */
export async function previewed(ask, { title, verb, danger = true }) {
  const isHere = staying();
  const shown = await ask();
  // A token lasts for minutes, and a dialog may stay open for hours. So the one that is used is made at the yes.
  await answer("deny", shown.token);
  async function action() {
    const asked = await ask();
    if (terms(asked) === terms(shown)) return toast(await answer("confirm", asked.token));
    await answer("deny", asked.token);
    throw new Error("Something has changed since this was opened. Cancel, and look again.");
  }
  return isHere() && dialog(title, [h("p", shown.message), preview(shown.preview)], { verb, danger, action });
}
