import { ask, dataOf, one } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { CARD, NEWEST_FIRST } from "../core/finding.js";
import { count } from "../core/format.js";
import { go, mayWrite } from "../core/state.js";
import { cards } from "../parts/cards.js";
import { button, field, select } from "../parts/controls.js";
import { TERMS, changeGrant } from "../parts/granting.js";
import { empty, paged, region } from "../parts/states.js";
import { LEVEL_HELP, levelSlider } from "../parts/trust.js";
import { sharingHeading, sharingIsOff } from "./sharing.js";

const PAGE = 30;
const TOTAL = "Aggregate { Memory { meta { count } } }";
const OWN = `{ preferences { privacy { allow_cross_user_access } } grants { ${TERMS} } ${TOTAL} }`;
const THEIRS = `query($offset: Int) { ${TOTAL} Get { Memory(sort: ${NEWEST_FIRST}, limit: ${PAGE}, offset: $offset) { ${CARD} } } }`;
const VIEW_AS = `query($accessor: String!, $level: Float, $query: String!, $variables: JSON) {
  viewAs(accessor: $accessor, trust_level: $level, query: $query, variables: $variables) }`;

// A name that nobody has, and so one without a grant.
const stranger = () => `new-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;

const totalOf = (data) => data.Aggregate.Memory[0].meta.count;

export async function viewAsScreen(name) {
  const own = await ask(OWN);
  const grant = own.grants.find((each) => each.accessor_user_id === name);
  const people = [["", "Someone new"], ...own.grants.map((each) => each.accessor_user_id)];
  const onchange = (event) =>
    go(`#/sharing/view-as${event.target.value && `/${encodeURIComponent(event.target.value)}`}`);
  const level = levelSlider(grant?.trust_level ?? 0.25);
  const chosenLevel = () => (grant && !level.changed() ? grant.trust_level : level.read());
  const accessor = grant ? name : stranger();

  const seen = region(async () => {
    const asked = { accessor, level: chosenLevel(), query: THEIRS };
    const page = async (offset) => dataOf(await one(VIEW_AS, { ...asked, variables: { offset } }));
    const first = await page(0);
    const tally = `${grant ? name : "They"} would see ${totalOf(first).toLocaleString("en")} of your ${count(totalOf(own), "memory", "memories")}`;
    const nothing = empty("They would see nothing", "No memory is open enough for this level.");
    const list = await paged(
      PAGE,
      async (rows) => (rows.length ? await page(rows.length) : first).Get.Memory,
      cards,
      nothing,
    );
    return [h("h2.tally", { role: "status" }, tally), list];
  });

  const apply = h("div.actions");
  level.addEventListener("input", () => {
    const offer = grant && mayWrite() && level.changed();
    fill(apply, offer && button("Give them this level", () => changeGrant(grant, { trust_level: level.read() })));
    seen.reload();
  });
  return [
    sharingHeading("View as"),
    !own.preferences.privacy.allow_cross_user_access && sharingIsOff(),
    h(
      "div.panel.grid",
      field("Person", select(people, grant ? name : "", { onchange }), "A trial changes nothing and leaves no trace."),
      h("div.stack", field("Trust level", level, LEVEL_HELP), apply),
    ),
    seen,
  ];
}
