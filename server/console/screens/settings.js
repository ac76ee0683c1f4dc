// The settings page. It is made from the server's preference schema, and only trust has a control of its own.

import { ask, one } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { label } from "../core/format.js";
import { plainly } from "../core/messages.js";
import { latestOnly, writing } from "../core/order.js";
import { loadPreferences, mayWrite } from "../core/state.js";
import { button, checkbox, commas, labelled, number, select, slider, suggesting, text } from "../parts/controls.js";
import { heading, section } from "../parts/page.js";
import { toast, toastProblem } from "../parts/states.js";
import { trustSlider } from "../parts/trust.js";

const SCHEMA = "{ preferenceSchema { path category type description default minimum maximum options } }";
const UPDATE = "mutation($values: JSON!) { updatePreferences(preferences: $values) { path } }";

/** Null unsets it. */
export const setPreference = (path, value) => one(UPDATE, { values: { [path]: value } });

const nameIn = (path) => path.split(".")[1];

function controlFor({ path, type, minimum, maximum, options }, value) {
  if (path === "privacy.default_trust_level") return trustSlider(value);
  if (options)
    return select(
      options.map((option) => [option, label(option)]),
      value,
    );
  if (type === "boolean") return checkbox(value, { role: "switch" });
  if (type === "array") return commas(value, { placeholder: "None" });
  if (type === "number" && maximum != null) return slider(value, { min: minimum, max: maximum });
  if (type === "integer" || type === "number")
    return number(value, { min: minimum, max: maximum, step: type === "integer" ? 1 : "any" });
  return text(value);
}

/** The description stands beside the field already, and the path means nothing here. */
const faultIn = ({ message }, { path, description }) =>
  message.replace(` It means: ${plainly(description)}`, "").replace(`${path}:`, `“${label(nameIn(path))}”:`);

/** One preference, saved as soon as it is changed. If that fails, the control goes back to what is stored. */
function setting(definition, stored) {
  const item = h("li.setting");
  const [fault, nextEdit] = [h("p.fault", { role: "alert" }), latestOnly()];
  let saving = Promise.resolve();
  const isDefault = () => JSON.stringify(stored) === JSON.stringify(definition.default);
  // What is not set of `display` follows the browser, so there the schema's default is not one to go back to.
  const reset = button("Reset", () => save(null), "quiet");
  const offerReset = () => (reset.hidden = isDefault() || !mayWrite() || definition.category === "display");

  async function store(value) {
    await setPreference(definition.path, value);
    const { category, path } = definition;
    stored = (await one(`{ preferences { ${category} { ${nameIn(path)} } } }`))[category][nameIn(path)];
    await loadPreferences();
    fill(fault);
    offerReset();
    toast("Saved.");
  }

  /** Changes are stored in the order they were made, and none redraws a control that has been edited since. */
  async function save(value) {
    const isLatest = nextEdit();
    let redraw = value === null; // The preference is then unset, and the control shows what holds instead.
    const report = (error) => {
      fill(fault, faultIn(error, definition));
      if (!item.isConnected) toastProblem(error);
      redraw = true;
    };
    const own = (saving = writing(saving.then(() => store(value)).catch(report)));
    item.ariaBusy = "true";
    await own;
    item.ariaBusy = String(saving !== own);
    if (redraw && isLatest()) draw();
  }

  function draw() {
    const hadFocus = item.contains(document.activeElement);
    const control = controlFor(definition, stored);
    const [name, help] = labelled(label(nameIn(definition.path)), control, plainly(definition.description));
    const zones = definition.path.endsWith("timezone") && suggesting(control, Intl.supportedValuesOf("timeZone"));
    control.addEventListener("input", nextEdit);
    control.addEventListener("change", () => save(control.read()));
    offerReset();
    fill(
      item,
      h("div", h("div.lead", name, reset), help, fault),
      h("fieldset.bare", { disabled: !mayWrite() }, control, zones),
    );
    if (hadFocus) item.querySelector("input, select").focus();
  }

  draw();
  return item;
}

export async function settingsScreen() {
  const groups = [...Map.groupBy(await one(SCHEMA), (each) => each.category)];
  const selection = groups.map(
    ([category, group]) => `${category} { ${group.map((each) => nameIn(each.path)).join(" ")} }`,
  );
  const { preferences } = await ask(`{ preferences { ${selection.join(" ")} } }`);
  const list = (group) =>
    h(
      "ul.rows",
      group.map((each) => setting(each, preferences[each.category][nameIn(each.path)])),
    );
  return [
    heading("Settings", "Each change is saved at once"),
    groups.map(([category, group]) => section(label(category), null, list(group))),
  ];
}
