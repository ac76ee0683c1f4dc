// Every element is made here. A string becomes a text node and is never parsed, so users' text stays text.

const PROPERTIES = new Set(["value", "checked"]);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  element.append(...present(rest));
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (PROPERTIES.has(name)) element[name] = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** h("a.button", {href}, ...children). The attributes are optional; null, false and "" are left out. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** @type {(selector: string) => HTMLElement[]} */
export const all = (selector) => Array.from(document.querySelectorAll(selector));

let ids = 0;
export const newId = () => `e${++ids}`;

/** The server's own words, in which names stand between backticks. */
export const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));

// An address ends at a space, at the punctuation of a script that has none, or at a bracket that it did not open.
const IN_ADDRESS = '[^\\s<>"()\\[\\]\\p{Cf}“”«»\\u3001-\\u303f\\uff01-\\uff0f\\uff1a-\\uff20]';
const WEB_ADDRESS = new RegExp(`(https?://(?:${IN_ADDRESS}|\\(${IN_ADDRESS}*\\))+(?<![.,;:!?'’*…]))`, "iu");

const webLink = (href) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, href);

/** The text, in which each web address is a link. */
export const linked = (text) =>
  text.split(WEB_ADDRESS).map((part, place) => (place % 2 && URL.canParse(part) ? webLink(part) : part));
