// The requests behind every list of memories.

import { one } from "./api.js";
import { fromClock } from "./format.js";
import { state } from "./state.js";

/** The fields that a memory's card shows. */
export const CARD = "id title content type tags trust pinned created_at expires_at deleted_at";
export const NEWEST_FIRST = '[{path: ["created_at"], order: desc}]';

export const HINTS = "hints { title summary type month text }";

const MOST_AT_ONCE = 1000;

/**
 * Which memories. Days are on the user's clock.
 * @typedef {object} Choice
 * @property {string} [query]
 * @property {string} [type]
 * @property {string} [tag]
 * @property {string} [from]
 * @property {string} [to]
 * @property {string} [show] "pinned" or "expired", for only those.
 * @property {string} [tenant]
 * @property {boolean} [trash]
 * @property {object} [where] A filter that must hold too.
 * @property {(hints: object[]) => void} [onHints] Is told of the hints that a grantee's search gets.
 * @property {object[]} [sort] The order, where there is no query. The default is newest first.
 */

const VARIABLES = "$where: GetObjectsMemoryWhereInpObj, $tenant: String, $deleted: DeletedFilter!, $expired: Boolean!";
const ARGUMENTS = "where: $where, tenant: $tenant, deleted_filter: $deleted, include_expired: $expired";

const endOf = (day) => fromClock(`${day}T23:59`).replace("00.000Z", "59.999999Z");

/** @param {Choice} choice */
function variablesOf({ type, tag, from, to, show, tenant, trash = false, where }) {
  const operands = [
    where,
    type && { path: ["type"], operator: "Equal", valueText: type },
    tag && { path: ["tags"], operator: "ContainsAny", valueText: [tag] },
    from && { path: ["created_at"], operator: "GreaterThanEqual", valueDate: fromClock(`${from}T00:00`) },
    to && { path: ["created_at"], operator: "LessThanEqual", valueDate: endOf(to) },
    show === "pinned" && { path: ["pinned"], operator: "Equal", valueBoolean: true },
    show === "expired" && { path: ["expires_at"], operator: "LessThanEqual", valueDate: new Date().toISOString() },
  ].filter(Boolean);
  return {
    where: operands.length > 1 ? { operator: "And", operands } : operands[0],
    tenant: tenant ?? state.me.user_id, // With none, a search would cover the user's spaces too.
    deleted: trash ? "only" : "exclude",
    expired: trash || show === "expired",
  };
}

async function listed(choice, before, limit, fields) {
  const query = `query(${VARIABLES}, $sort: [GetObjectsMemorySortInpObj], $limit: Int, $after: String) {
    memories(${ARGUMENTS}, sort: $sort, first: $limit, after: $after) {
      ${before.length ? "" : "totalCount"} pageInfo { hasNextPage endCursor } nodes { ${fields} } } }`;
  const variables = { ...variablesOf(choice), sort: choice.sort, limit, after: before.at(-1)?.cursor };
  const { nodes, pageInfo, totalCount } = await one(query, variables);
  const end = { cursor: pageInfo.endCursor, isLast: !pageInfo.hasNextPage };
  return nodes.map((memory, place) => ({ ...memory, total: totalCount, ...(place === nodes.length - 1 && end) }));
}

async function ranked(choice, before, limit, fields) {
  const query = `query(${VARIABLES}, $text: String!, $limit: Int, $offset: Int!) {
    searchMemories(${ARGUMENTS}, query: $text, limit: $limit, offset: $offset, complete_last_word: true,
      include_low_trust: true, track_access: false) { hits { is_match is_replaced memory { ${fields} } } ${HINTS} } }`;
  const { hits, hints } = await one(query, {
    ...variablesOf(choice),
    text: choice.query,
    limit,
    offset: before.length,
  });
  if (hints.length) choice.onHints?.(hints);
  return hits.map(({ memory, is_match, is_replaced }) => ({ ...memory, isWeak: !is_match, isReplaced: is_replaced }));
}

/**
 * The memories that follow those `before`, in the server's order. With a query, each says whether it `isWeak` and
 * `isReplaced`. Without one, the first has the `total`, and the very last `isLast`.
 * @type {(choice: Choice, before: object[], limit: number, fields?: string) => Promise<any[]>}
 */
export const find = (choice, before, limit, fields = CARD) =>
  (choice.query ? ranked : listed)(choice, before, limit, fields);

/** The ids of all that match. A search ranks every memory, so it is followed only while it still finds matches. */
export async function allMatching(choice) {
  const rows = [];
  for (;;) {
    const page = await find(choice, rows, MOST_AT_ONCE, "id");
    rows.push(...page);
    if (page.length < MOST_AT_ONCE || page.at(-1).isLast || page.every((each) => each.isWeak)) {
      return rows.filter((each) => !each.isWeak).map((each) => each.id);
    }
  }
}
