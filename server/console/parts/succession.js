// How a fact has changed: the memories that replace one another, the latest first.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { date, hasPassed, nameOf } from "../core/format.js";
import { row, rows, section } from "./page.js";

const LINE = `query($id: ID!) { memory(id: $id, deleted_filter: include) {
  succession { id title content valid_from valid_to } } }`;

export const isReplaced = ({ valid_to }) => hasPassed(valid_to);

function step(memory, isShown) {
  const [name, from] = [nameOf(memory), date(memory.valid_from)];
  const state = isReplaced(memory) ? "Replaced" : hasPassed(memory.valid_from) ? "Current" : "To come";
  const span = memory.valid_to ? `From ${from} until ${date(memory.valid_to)}` : `From ${from}`;
  const title = isShown ? h("bdi", `${name} (this one)`) : h("a", { href: `#/memories/${memory.id}` }, name);
  return row([title, h("span.flag", state)], [span]);
}

/** Nothing, for a memory that stands alone. */
export async function successionOf({ id }) {
  const line = (await one(LINE, { id }))?.succession ?? [];
  const steps = line.toReversed().map((memory) => step(memory, memory.id === id));
  return line.length > 1 && section("How it has changed", null, rows(steps));
}
