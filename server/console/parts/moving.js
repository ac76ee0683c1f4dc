// Deleting, restoring and purging memories, each after the server's preview.

import { one } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { memories, nameOf } from "../core/format.js";
import { staying } from "../core/order.js";
import { BATCH, inBatches } from "./batches.js";
import { CONFIRMATION, answer, preview } from "./deleting.js";

const NAMED = 5;
// A purge takes the facts that were drawn from a memory with it, so a later batch may name some that are gone.
const THOSE_LEFT = 'where: {path: ["id"], operator: ContainsAny, valueText: $ids}';

function effectsOf({ preview: effects }, total) {
  const named = effects.count > 1 ? effects.memories.slice(0, NAMED) : [];
  const others = named.length > 0 && effects.count > NAMED && `and ${(total - NAMED).toLocaleString("en")} more`;
  const lines = [...named.map(nameOf), others].filter(Boolean).map((line) => h("li", { dir: "auto" }, line));
  return [
    lines.length > 0 && h("ul.remarks", lines),
    total > BATCH && h("p.help", `Only the first ${memories(BATCH)} were checked for what else would change.`),
    preview(effects),
  ];
}

async function move(ids, mutation, { verb, text, done, danger = false }) {
  const query = `mutation($ids: ${mutation.includes(THOSE_LEFT) ? "TextGetObjectsMemory" : "[ID!]"}) {
    ${mutation} { ${CONFIRMATION} preview { count memories { title content } } } }`;
  const [ask, isHere] = [(batch) => one(query, { ids: batch }), staying()];
  let asked = await ask(ids.slice(0, BATCH));
  const effects = h("div.stack", effectsOf(asked, ids.length));

  /** A token lasts for minutes, and a dialog may stay open for hours. What was agreed to is the preview. */
  async function confirm(batch, isFirst) {
    if (!isFirst) return answer("confirm", (await ask(batch)).token);
    const agreed = asked;
    try {
      return await answer("confirm", agreed.token);
    } catch (error) {
      if (error.code !== "LAPSED") throw error;
    }
    asked = await ask(batch);
    const isDoneAlready = asked.preview.count === 0;
    if (isDoneAlready || JSON.stringify(asked.preview) === JSON.stringify(agreed.preview)) {
      return answer("confirm", asked.token);
    }
    fill(effects, effectsOf(asked, ids.length));
    throw new Error(`Something has changed since this was opened. Look again, then choose ${verb}.`);
  }

  const title = `${verb} ${ids.length === 1 ? "this memory" : memories(ids.length)}?`;
  const words = { title, body: [effects, h("p", text)], verb, done, danger };
  const moved = isHere() && (await inBatches(ids, confirm, words));
  if (!moved) await answer("deny", asked.token);
  return moved;
}

export const deleteMemories = (ids) =>
  move(ids, "deleteMemories(ids: $ids)", {
    verb: "Delete",
    text: "What is deleted goes to the trash, where only you can see it, and can be restored from there.",
    done: "Moved to the trash.",
    danger: true,
  });

export const restoreMemories = (ids) =>
  move(ids, "restoreMemories(ids: $ids)", {
    verb: "Restore",
    text: "What is restored returns to searches, and to anyone whose grant reaches it.",
    done: "Restored.",
  });

export const purgeMemories = (ids) =>
  move(ids, `purgeMemories(${THOSE_LEFT})`, {
    verb: "Purge",
    text: `This cannot be undone. A purged memory goes for good, with its history, its published copies, the facts drawn
      from it, and each relationship that is left with one member.`,
    done: "Purged.",
    danger: true,
  });
