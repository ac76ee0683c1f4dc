// The pieces that screens are laid out with.

import { h, linked } from "../core/dom.js";
import { label } from "../core/format.js";

export const heading = (title, text, ...actions) =>
  h("header.heading", h("div", h("h1", { dir: "auto" }, title), text && h("p", text)), h("div.actions", actions));

export const section = (title, action, ...content) => h("section", h("header", h("h2", title), action), content);

export const back = (href, text) => h("a.back", { href }, text);

export const tabs = (current, entries) =>
  h(
    "nav.tabs",
    { "aria-label": "Parts of this page" },
    entries.map(([href, name]) => h("a", { href, "aria-current": name === current && "page" }, name)),
  );

export const rows = (items) => h("ul.rows", items);

export const row = (title, details, ...actions) =>
  h(
    "li",
    h(
      "div",
      h("div.lead", title),
      details.filter(Boolean).map((line) => h("p.help", line)),
    ),
    h("div.actions", actions),
  );

export const none = (text) => h("p.none", text);

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** Any JSON value, as text. */
export function shown(value) {
  if (Array.isArray(value))
    return h(
      "ul.plain",
      value.map((item) => h("li", shown(item))),
    );
  if (value && typeof value === "object")
    return facts(Object.entries(value).map(([name, each]) => [label(name), shown(each)]));
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return value == null || value === "" ? "" : linked(String(value));
}
