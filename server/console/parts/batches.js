// A dialog that changes any number of memories, although the server takes only so many in one change.

import { fill, h } from "../core/dom.js";
import { memories } from "../core/format.js";
import { writing } from "../core/order.js";
import { dialog } from "./dialogs.js";
import { toast } from "./states.js";

export const BATCH = 1000;

/**
 * After a failure, the button goes on from the batch that failed. It gives whether any batch was done.
 * @param {string[]} ids
 * @param {(ids: string[], isFirst: boolean) => Promise<unknown>} change
 * @param {{title: string, body: unknown, verb: string, done: string, danger?: boolean}} words
 */
export async function inBatches(ids, change, { title, body, verb, done, danger }) {
  const progress = h("p.help", { role: "status" });
  let finished = 0;
  const soFar = () => `${finished.toLocaleString("en")} of ${memories(ids.length)} are done.`;
  async function changeAll() {
    while (finished < ids.length) {
      const batch = ids.slice(finished, finished + BATCH);
      await change(batch, finished === 0);
      finished += batch.length;
      if (finished < ids.length) fill(progress, soFar());
    }
  }
  if (await dialog(title, [body, progress], { verb, danger, action: () => writing(changeAll()) })) toast(done);
  else if (finished) toast(`Only ${soFar()}`, "warning");
  return finished > 0;
}
