// The types and tags that are in use, for suggestions.

import { one } from "./api.js";

const MOST = 1000;

/**
 * The commonest values, in the order of the alphabet.
 * @param {"type" | "tags"} property
 * @param {{tenant?: string, trash?: boolean}} [among]
 * @returns {Promise<string[]>}
 */
export async function vocabulary(property, { tenant, trash } = {}) {
  const query = `query($tenant: String, $deleted: DeletedFilter) { Aggregate {
    Memory(tenant: $tenant, deleted_filter: $deleted) { ${property} { topOccurrences(limit: ${MOST}) { value } } } } }`;
  const [all] = (await one(query, { tenant, deleted: trash ? "only" : "exclude" })).Memory;
  return (all[property]?.topOccurrences ?? []).map((each) => each.value).sort((a, b) => a.localeCompare(b));
}
