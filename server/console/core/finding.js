// The requests behind the search box.

import { ask, one } from "./api.js";
import { fromClock } from "./format.js";
import { hasAll, wordsOf } from "./words.js";

/** The fields that a memory's card shows. */
export const CARD = "id title content type tags trust created_at";
export const NEWEST_FIRST = '[{path: ["created_at"], order: desc}]';

const MOST_HITS = 30;
const NEAREST = 5;
const LEAST_RELEVANCE = 0.25;

const LIST = `query($where: GetObjectsMemoryWhereInpObj, $limit: Int, $offset: Int, $tenant: String) {
  Get { Memory(where: $where, sort: ${NEWEST_FIRST}, limit: $limit, offset: $offset, tenant: $tenant) { ${CARD} } } }`;

const SEARCH = `query($text: String!, $filters: SearchFilters, $where: GetObjectsMemoryWhereInpObj, $tenant: String) {
  searchMemories(query: $text, filters: $filters, tenant: $tenant, limit: ${MOST_HITS}, include_low_trust: true,
    track_access: false) { hits { relevance why { signal } memory { ${CARD} } } }
  Get { Memory(where: $where, sort: ${NEWEST_FIRST}, limit: ${MOST_HITS}, tenant: $tenant) { ${CARD} } } }`;

const joined = (operator, operands) => (operands.length > 1 ? { operator, operands } : operands[0]);

// Search by meaning ranks everything, however little it is related.
const isClose = (hit) => hit.relevance >= LEAST_RELEVANCE || hit.why.some((part) => part.signal === "keywords");

function searchFilters({ type, tag, from, to }) {
  const endOf = (day) => fromClock(`${day}T23:59`).replace("00.000Z", "59.999999Z");
  return {
    types: type && [type],
    tags: tag && [tag],
    date_from: from && fromClock(`${from}T00:00`),
    date_to: to && endOf(to),
  };
}

function conditions({ types, tags, date_from, date_to }) {
  return [
    types && { path: ["type"], operator: "ContainsAny", valueText: types },
    tags && { path: ["tags"], operator: "ContainsAny", valueText: tags },
    date_from && { path: ["created_at"], operator: "GreaterThanEqual", valueDate: date_from },
    date_to && { path: ["created_at"], operator: "LessThanEqual", valueDate: date_to },
  ].filter(Boolean);
}

export async function newest(chosen, limit, offset, tenant) {
  return (await one(LIST, { where: joined("And", conditions(searchFilters(chosen))), limit, offset, tenant })).Memory;
}

/**
 * Ranked search knows only whole words, so memories with words that start as typed are added, and go first.
 * If nothing is `close`, the memories are the few that are nearest all the same.
 */
export async function search(text, chosen, tenant) {
  const [filters, words] = [searchFilters(chosen), wordsOf(text)];
  const starting = (word) =>
    ["title", "content"].map((name) => ({ path: [name], operator: "Like", valueText: `${word.toLowerCase()}*` }));
  const where = joined("And", [...conditions(filters), ...words.map((word) => joined("Or", starting(word)))]);
  const {
    searchMemories: { hits },
    Get,
  } = await ask(SEARCH, { text, filters, where, tenant });

  const memoriesOf = (some) => some.map((hit) => hit.memory);
  const asTyped = words.length ? [...memoriesOf(hits).filter((memory) => hasAll(memory, words)), ...Get.Memory] : [];
  const close = [...new Map([...asTyped, ...memoriesOf(hits.filter(isClose))].map((each) => [each.id, each])).values()];
  return { close: close.length > 0, memories: close.length ? close : memoriesOf(hits.slice(0, NEAREST)) };
}
