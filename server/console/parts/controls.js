// Buttons, forms and their fields.

import { fill, h, newId, withCode } from "../core/dom.js";
import { fromClock, toClock } from "../core/format.js";
import { frozen, guarded, toastProblem } from "./states.js";

export const button = (text, action, kind = "plain") =>
  h(`button.${kind}`, { type: "button", onclick: guarded(action) }, text);

export const submit = (text) => h("button.primary", { type: "submit" }, text);

/** A failure is shown above the last child, which holds the buttons, and all that was typed stays. */
export function form(action, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const run = () => (fill(problem), frozen(element, action));
  function report(error) {
    fill(problem, withCode(error.message)).scrollIntoView({ block: "nearest" });
    if (!element.checkVisibility()) toastProblem(error); // The person has gone on, and believes that it worked.
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && element.requestSubmit();
  const buttons = children.pop();
  const element = h("form", { onsubmit: guarded(run, report), onkeydown }, children, problem, buttons);
  return element;
}

/** Ties a label and a line of help to the input that `control` is or holds. */
export function labelled(name, control, help) {
  const input = control.querySelector("input") ?? control;
  const note = help && h("p.help", { id: newId() }, help);
  input.id = newId();
  if (note) input.setAttribute("aria-describedby", note.id);
  return [h("label", { for: input.id }, name), note];
}

export function field(name, control, help) {
  const [label, note] = labelled(name, control, help);
  return control.type === "checkbox"
    ? h("div.check", control, h("div", label, note))
    : h("div.field", label, control, note);
}

// Each control has `read()`, for its value as the API takes it, and `changed()`, so that what the person did not
// touch is never rewritten by way of a control that cannot hold it exactly.
function control(element, read) {
  const snapshot = () => JSON.stringify(element.querySelector("input")?.value ?? [element.value, element.checked]);
  const first = snapshot();
  return Object.assign(element, { read: () => read(element), changed: () => snapshot() !== first });
}

const input = (type, value, more) => h("input", { type, autocomplete: "off", ...more, value: value ?? "" });

export const text = (value, more) =>
  control(input("text", value, { dir: "auto", ...more }), (e) => e.value.trim() || null);

export const area = (value, more) =>
  control(h("textarea", { rows: 3, dir: "auto", ...more, value: value ?? "" }), (e) =>
    e.value.trim() ? e.value : null,
  );

export const number = (value, more) =>
  control(input("number", value, { step: "any", ...more }), (e) => (e.value ? e.valueAsNumber : null));

export const time = (value) =>
  control(input("datetime-local", value && toClock(value), { max: "9999-12-30T00:00" }), (e) =>
    e.value ? fromClock(e.value) : null,
  );

export const checkbox = (checked, more) =>
  control(h("input", { type: "checkbox", ...more, checked }), (e) => e.checked);

const items = (value, separator) =>
  value
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** The commas of every script. */
export const LIST_SEPARATOR = /[,，、､﹐﹑،]/;

/** A value that came with a comma in it stays whole. */
export function commas(values, more) {
  const whole = (values ?? []).filter((value) => LIST_SEPARATOR.test(value));
  function read({ value }) {
    const kept = whole.filter((each) => value.includes(each));
    const rest = kept.reduce((typed, each) => typed.replace(each, ","), value);
    return [...new Set([...kept, ...items(rest, LIST_SEPARATOR)])];
  }
  return control(input("text", values?.join(", "), more), read);
}

export const lines = (values, more) =>
  control(h("textarea", { rows: 2, ...more, value: values?.join("\n") ?? "" }), (e) => items(e.value, "\n"));

/** `options` are values, or pairs of a value and its name. */
export function select(options, value, more) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const choices = pairs.map(([choice, name]) => h("option", { value: choice }, name));
  return control(h("select", { ...more, value }, choices), (e) => e.value || null);
}

/**
 * @param {number} value
 * @param {{min?: number, max?: number, ends?: string[], meaning?: (value: number) => string}} [options]
 */
export function slider(value, { min = 0, max = 1, ends, meaning } = {}) {
  const step = Math.abs(value * 20 - Math.round(value * 20)) < 1e-9 ? 0.05 : 0.01;
  const range = h("input", { type: "range", min, max, step, value });
  const [shown, said] = [h("span.amount"), meaning && h("p.meaning")];
  const show = () => {
    shown.textContent = range.valueAsNumber.toFixed(2);
    if (meaning) range.ariaValueText = `${range.value}. ${(said.textContent = meaning(range.valueAsNumber))}`;
  };
  range.addEventListener("input", show);
  show();
  const scale =
    ends &&
    h(
      "div.ends",
      ends.map((end) => h("span", end)),
    );
  return control(h("div.slider", range, shown, scale, said), () => range.valueAsNumber);
}

export function suggesting(textInput, values) {
  const list = h(
    "datalist",
    { id: newId() },
    values.map((value) => h("option", { value })),
  );
  textInput.setAttribute("list", list.id);
  return list;
}

export const values = (controls, wanted = (_control) => true) =>
  Object.fromEntries(
    Object.entries(controls)
      .filter(([, each]) => wanted(each))
      .map(([name, each]) => [name, each.read()]),
  );
