import { ask } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { HINTS, NEWEST_FIRST } from "../core/finding.js";
import { go, mayWrite } from "../core/state.js";
import { card } from "../parts/cards.js";
import { button, field, select, text } from "../parts/controls.js";
import { TERMS, changeGrant, giveGrant, isPassedOn, touched } from "../parts/granting.js";
import { declaredClasses, objectTable } from "../parts/objects.js";
import { section } from "../parts/page.js";
import { READABLE, hintList, restOf } from "../parts/readable.js";
import { empty, paged, region } from "../parts/states.js";
import { TOTAL, cautions, stranger, termControls, termFields, trial } from "../parts/terms.js";
import { sharingHeading, sharingIsOff } from "./sharing.js";

const PAGE = 30;
const OWN = `{ preferences { privacy { allow_cross_user_access enforcement_mode } } grants { ${TERMS} } }`;
const LIST = `query($offset: Int) { ${TOTAL}
  Get { Memory(sort: ${NEWEST_FIRST}, limit: ${PAGE}, offset: $offset) { ${READABLE} } } }`;
const SEARCH = `query($offset: Int, $text: String!) { ${TOTAL}
  searchMemories(query: $text, limit: ${PAGE}, offset: $offset) { hits { memory { ${READABLE} } } ${HINTS} } }`;
const HINTS_ARE_ON =
  "Your settings also let their searches give hints of memories above their level. Search to see which.";

const memoriesOf = (data) => data.Get?.Memory ?? data.searchMemories.hits.map((hit) => hit.memory);

const wholeCards = (memories) =>
  h(
    "ul.cards",
    memories.map((memory) => {
      const own = h("a", { href: `#/memories/${memory.id}` }, "Open it as yourself");
      return h("li", card(memory, { whole: true, below: [restOf(memory), h("p.help", own)] }));
    }),
  );

async function objectsSeen(names, run) {
  const classes = names.length ? (await declaredClasses()).filter((each) => names.includes(each.class)) : [];
  const tableOf = (each) =>
    region(() => objectTable(each, async (query, variables) => (await run(query, variables)).data));
  return classes.map((each) => section(each.class, null, tableOf(each)));
}

export async function viewAsScreen(name) {
  const { grants: all, preferences } = await ask(OWN);
  const grants = all.filter((each) => !each.has_ended);
  const grant = grants.find((each) => each.accessor_user_id === name);
  const people = [["", "Someone new"], ...grants.map((each) => each.accessor_user_id)];
  const onchange = ({ target }) => go(`#/sharing/view-as${target.value && `/${encodeURIComponent(target.value)}`}`);
  const [accessor, controls] = [grant ? name : stranger(), termControls(grant ?? {})];
  const search = text("", { type: "search" });
  const terms = () => ({ ...(!grant && { trust_level: controls.trust_level.read() }), ...touched(controls) });

  const seen = region(async () => {
    const [tried, text, classes] = [terms(), search.read(), controls.allowed_classes.read()];
    const run = (query, variables) => trial(accessor, tried, query, variables);
    const page = (offset) => (text ? run(SEARCH, { offset, text }) : run(LIST, { offset }));
    const { data, share, warnings } = await page(0);
    const next = async (rows) => memoriesOf(rows.length ? (await page(rows.length)).data : data);
    const nothing = empty("They would see nothing", "No memory is open enough for these terms.");
    return [
      h("h2.tally", { "aria-live": "polite" }, `${grant ? name : "They"} would see ${share}`),
      h("div.stack", cautions(warnings), hintList(data.searchMemories?.hints ?? [], "Hints that they would get")),
      await paged(PAGE, next, wholeCards, nothing),
      await objectsSeen(classes, run),
    ];
  });

  const apply = h("div.actions");
  function offer() {
    const [verb, save] = grant
      ? ["Give them these terms", () => changeGrant(grant, terms())]
      : ["Share on these terms", () => giveGrant(terms(), all)];
    fill(apply, mayWrite() && Object.keys(terms()).length > 0 && button(verb, save));
  }
  offer();
  const inherits =
    grant && isPassedOn(grant) && `${grant.granted_by} passed this access on, so their limits apply too.`;
  const hinted = preferences.privacy.enforcement_mode !== "query" && HINTS_ARE_ON;
  return [
    sharingHeading("View as"),
    !preferences.privacy.allow_cross_user_access && sharingIsOff(),
    h(
      "div.panel.stack",
      field("Person", select(people, grant ? name : "", { onchange }), "A trial changes nothing and leaves no trace."),
      inherits && h("p", inherits),
      h(
        "div.stack",
        { oninput: () => (offer(), seen.reload()) },
        termFields(controls),
        field("Search as they would", search, hinted),
      ),
      apply,
    ),
    seen,
  ];
}
