// The terms of a grant that decide what is seen: their controls, their words, and trying them before they are saved.

import { dataOf, request } from "../core/api.js";
import { h, withCode } from "../core/dom.js";
import { memories } from "../core/format.js";
import { plainly } from "../core/messages.js";
import { commas, field } from "./controls.js";
import { dotted } from "./page.js";
import { suggestions } from "./suggestions.js";
import { LEVEL_HELP, levelSlider } from "./trust.js";

export const SCOPE = {
  allowed_tags: "Only these tags",
  excluded_tags: "Never these tags",
  allowed_memory_types: "Only these types",
  allowed_classes: "Only these classes",
};
export const TOTAL = "Aggregate { Memory { meta { count } } }";

const VIEW_AS = `query($accessor: String!, $terms: GrantPatch, $query: String!, $variables: JSON) {
  ${TOTAL} viewAs(accessor: $accessor, terms: $terms, query: $query, variables: $variables) }`;

export const cautions = (warnings) => warnings.map((warning) => h("p.caution", withCode(plainly(warning))));

export const scopeInWords = (grant) =>
  dotted(
    ...Object.entries(SCOPE).map(([name, said]) => grant[name].length > 0 && `${said}: ${grant[name].join(", ")}`),
  );

export const termControls = (terms) => ({
  trust_level: levelSlider(terms.trust_level ?? 0.25),
  allowed_tags: commas(terms.allowed_tags, { placeholder: "All tags" }),
  excluded_tags: commas(terms.excluded_tags, { placeholder: "Separated by commas" }),
  allowed_memory_types: commas(terms.allowed_memory_types, { placeholder: "All types" }),
  allowed_classes: commas(terms.allowed_classes, { placeholder: "Memory, Relationship" }),
});

/** The suggestions are from the memories of `tenant`, or the user's own. */
export const termFields = (controls, tenant) => [
  field("Trust level", controls.trust_level, LEVEL_HELP),
  h(
    "div.grid",
    Object.entries(SCOPE).map(([name, said]) => field(said, controls[name])),
    suggestions(controls.allowed_tags, "tags", { tenant, several: true }),
    suggestions(controls.excluded_tags, "tags", { tenant, several: true }),
    suggestions(controls.allowed_memory_types, "type", { tenant, several: true }),
  ),
];

/** A name that nobody has, and so one without a grant. */
export const stranger = () => `new-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;

const totalOf = (data) => data.Aggregate.Memory[0].meta.count;

/** Runs `query` as the user would once `terms` were saved. If it asks for `TOTAL`, `share` says how much they see. */
export async function trial(accessor, terms, query, variables = {}) {
  const answer = await request({ query: VIEW_AS, variables: { accessor, terms, query, variables } });
  const own = dataOf(answer);
  const data = dataOf(own.viewAs);
  const share = data.Aggregate?.Memory && `${totalOf(data).toLocaleString("en")} of your ${memories(totalOf(own))}`;
  return { data, share, warnings: answer.extensions?.warnings ?? [] };
}
