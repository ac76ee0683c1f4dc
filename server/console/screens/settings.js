// The settings page. It is made from the server's preference schema, and only trust has a control of its own.

import { ask, one } from "../core/api.js";
import { fill, h, withCode } from "../core/dom.js";
import { label } from "../core/format.js";
import { loadPreferences, mayWrite } from "../core/state.js";
import { button, checkbox, commas, labelled, number, select, slider, suggesting, text } from "../parts/controls.js";
import { heading, section } from "../parts/page.js";
import { toast } from "../parts/states.js";
import { trustSlider } from "../parts/trust.js";

const SCHEMA = "{ preferenceSchema { path category type description default minimum maximum options } }";
const UPDATE = "mutation($path: String!, $value: JSON!) { updatePreference(path: $path, value: $value) { new_value } }";

export const setPreference = async (path, value) => (await one(UPDATE, { path, value })).new_value;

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

/** One preference, saved as soon as it is changed. If that fails, the control goes back to what is stored. */
function setting(definition, stored) {
  const item = h("li.setting");
  let saving = Promise.resolve();
  const isDefault = () => JSON.stringify(stored) === JSON.stringify(definition.default);
  // What is not set of `display` follows the browser, so there the schema's default is not one to go back to.
  const reset = button("Reset", () => save(definition.default).then(() => draw()), "quiet");
  const offerReset = () => (reset.hidden = isDefault() || !mayWrite() || definition.category === "display");

  async function save(value) {
    stored = await setPreference(definition.path, value);
    await loadPreferences();
    offerReset();
    toast("Saved.");
  }

  function draw(problem) {
    const hadFocus = item.contains(document.activeElement);
    const control = controlFor(definition, stored);
    const [name, help] = labelled(label(nameIn(definition.path)), control, withCode(definition.description));
    const zones = definition.path.endsWith("timezone") && suggesting(control, Intl.supportedValuesOf("timeZone"));
    const fault = h("p.fault", { role: "alert" }, problem);
    control.addEventListener("change", () => {
      const value = control.read() ?? definition.default;
      saving = saving
        .then(() => save(value))
        .then(
          () => fill(fault),
          (error) => draw(error.message),
        );
    });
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
