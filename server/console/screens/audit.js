import { address, parameters, setParameters } from "../core/address.js";
import { ask, one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment, nameOf, words } from "../core/format.js";
import { KINDS, sentenceOf } from "../parts/audit-sentences.js";
import { CHANGES, difference } from "../parts/changes.js";
import { field, select, suggesting, text, values } from "../parts/controls.js";
import { dotted, facts, row, rows } from "../parts/page.js";
import { empty, paged, region } from "../parts/states.js";
import { sharingHeading } from "./sharing.js";

const PAGE = 50;
const NAMED = 3;
const TRAIL = `query($before: String, $person: String, $events: [String!], $row: ID) {
  auditTrail(limit: ${PAGE}, before: $before, accessor: $person, events: $events, row_id: $row) { id event action actor_id
    by_agent key_id key_label approved_by accessor_user_id row_ids requests reason at expires_at ${CHANGES} } }`;
const BY_ID = (type, ids) =>
  `${type}(where: {path: ["id"], operator: ContainsAny, valueText: ${JSON.stringify(ids)}}, deleted_filter: include, limit: ${ids.length})`;

/** By id: a link to each memory, and the words of each relationship. One that was purged has none. */
async function namesOf(ids) {
  if (!ids.length) return new Map();
  const { Memory, Relationship } = await one(
    `{ Get { ${BY_ID("Memory", ids)} { id title content } ${BY_ID("Relationship", ids)} { id type } } }`,
  );
  const link = (each) => () => h("a", { href: `#/memories/${each.id}`, dir: "auto" }, nameOf(each));
  const said = (each) => () => `a relationship, “${words(each.type)}”`;
  return new Map([
    ...Memory.map((each) => [each.id, link(each)]),
    ...Relationship.map((each) => [each.id, said(each)]),
  ]);
}

const named = (names, id) => names.get(id)?.() ?? "an object, or a memory that has expired or is gone";

function allTouched(ids) {
  async function next(seen) {
    const page = ids.slice(seen.length, seen.length + PAGE);
    const names = await namesOf(page);
    const others = (id) => h("a.help", { href: address("sharing/audit", { row: id }) }, "its trail");
    return page.map((id) => h("li", named(names, id), " · ", others(id)));
  }
  return region(() => paged(PAGE, next, (items) => h("ul.plain", items), null));
}

function opened({ key_id, key_label, approved_by, reason, requests, expires_at, changes, row_ids }) {
  const about = facts([
    ["Key", key_id && dotted(key_label, key_id)],
    ["Approved by", approved_by],
    ["Reason given", reason],
    ["Requests", requests > 1 && requests],
    ["Kept until", moment(expires_at)],
  ]);
  const body = h("div.stack", changes.map(difference), about);
  const details = h("details", h("summary", "Details"), body);
  if (row_ids.length) details.addEventListener("toggle", () => body.append(allTouched(row_ids)), { once: true });
  return details;
}

function entryRow(entry, names) {
  const { row_ids, at } = entry;
  const first = row_ids.slice(0, NAMED).map((id, place) => [place > 0 && ", ", named(names, id)]);
  const others = row_ids.length > NAMED && ` and ${count(row_ids.length - NAMED, "other")}`;
  const item = row(sentenceOf(entry), [first.length > 0 && [first, others], moment(at)]);
  item.firstChild.append(opened(entry));
  return item;
}

async function entryRows(seen, { person, kind, row }) {
  const page = await one(TRAIL, { before: seen.at(-1)?.id, person, events: KINDS[kind]?.[1], row });
  const names = await namesOf([...new Set(page.flatMap((entry) => entry.row_ids.slice(0, NAMED)))]);
  return page.map((entry) => ({ id: entry.id, element: entryRow(entry, names) }));
}

export async function auditScreen() {
  const { person, kind, row } = parameters();
  const { grants } = await ask("{ grants(include_ended: true) { accessor_user_id } }");
  const kinds = [["", "Everything"], ...Object.entries(KINDS).map(([key, [name]]) => [key, name])];
  const controls = {
    person: text(person, { placeholder: "Anyone", autocapitalize: "off" }),
    kind: select(kinds, Object.hasOwn(KINDS, kind) ? kind : ""),
  };
  const chosen = () => /** @type {any} */ ({ ...values(controls), row });
  const trail = region(() => {
    const filter = chosen();
    const nothing = Object.values(filter).some(Boolean)
      ? empty("Nothing matches", "No entry of the last year fits these filters.")
      : empty(
          "Nothing has happened yet",
          "Each read by someone else, and each change to your sharing, is kept here for a year.",
        );
    const draw = (all) => rows(all.map((each) => each.element));
    return paged(PAGE, (seen) => entryRows(seen, filter), draw, nothing);
  });
  const people = grants.map((each) => each.accessor_user_id);
  const whole = h("a.button", { href: "#/sharing/audit" }, "Show all");
  return [
    sharingHeading("Audit trail"),
    row && h("div.banner", h("p", "Only the entries about one memory or relationship."), whole),
    h(
      "search.grid",
      { oninput: () => (setParameters(chosen()), trail.reload()) },
      field("Person", controls.person),
      field("What happened", controls.kind),
      suggesting(controls.person, people),
    ),
    trail,
  ];
}
