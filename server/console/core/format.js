// Values as a person reads them. Times follow the display preferences.

import { state } from "./state.js";

function formatter(options, language = state.display.language) {
  const zoned = { timeZone: state.display.timezone, ...options };
  try {
    return new Intl.DateTimeFormat(language.replaceAll("_", "-"), zoned);
  } catch {
    return new Intl.DateTimeFormat("en", { ...options, timeZone: "UTC" }); // A tag or zone that this browser lacks.
  }
}

function partsOf(time, options) {
  const parts = formatter({ year: "numeric", month: "2-digit", day: "2-digit", ...options }, "en").formatToParts(time);
  return Object.fromEntries(parts.map((part) => [part.type, part.value]));
}

export function date(time) {
  const { year, month, day } = partsOf(new Date(time));
  const spelt = { YYYY: year, MM: month, M: Number(month), DD: day, D: Number(day) };
  return state.display.date_format.replace(/Y+|M+|D+/g, (token) => spelt[token]);
}

export function moment(time) {
  const hourCycle = state.display.time_format === "12h" ? "h12" : "h23";
  return `${date(time)} ${formatter({ timeStyle: "short", hourCycle }).format(new Date(time))}`;
}

const TIME_FIELD = /(_at|timestamp|admin_since)$/;
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

/** A field's value, with each time in it on the user's clock. What a user wrote in a memory's fields stays as it is. */
export function withLocalTimes(value, name = "") {
  if (typeof value === "string") return TIME_FIELD.test(name) && INSTANT.test(value) ? moment(value) : value;
  if (!value || typeof value !== "object" || name.startsWith("structured_content")) return value;
  if (Array.isArray(value)) return value.map((each) => withLocalTimes(each, name));
  return Object.fromEntries(Object.entries(value).map(([inner, each]) => [inner, withLocalTimes(each, inner)]));
}

export const month = (time) => formatter({ month: "long", year: "numeric" }).format(new Date(time));

export function day(time) {
  return [{ day: "numeric" }, { weekday: "short" }].map((part) => formatter(part).format(new Date(time)));
}

/** A time on the user's clock, as a datetime-local input holds it. */
export function toClock(time) {
  const at = partsOf(new Date(time), { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return `${at.year.padStart(4, "0")}-${at.month}-${at.day}T${at.hour}:${at.minute}`;
}

export function fromClock(text) {
  const wanted = Date.parse(`${text}Z`);
  const offsetAt = (time) => Date.parse(`${toClock(time)}Z`) - Math.floor(time / 60000) * 60000;
  return new Date(wanted - offsetAt(wanted - offsetAt(wanted))).toISOString();
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const memories = (number) => count(number, "memory", "memories");

export const hasPassed = (time) => Boolean(time) && new Date(time) <= new Date();

export const words = (name) => name.replaceAll("_", " ");

export const label = (name) => words(name).replace(/^./, (first) => first.toUpperCase());

export function shorten(text, most) {
  const characters = [...text.slice(0, most * 4).trim()];
  return characters.length > most ? `${characters.slice(0, most).join("").trimEnd()}…` : characters.join("");
}

export const nameOf = (memory) => memory.title?.trim() || shorten(memory.content.trimStart().split("\n", 1)[0], 60);

const CHANNELS = { ui: "in the console", api: "through the API", mcp_tool: "through MCP", cli: "on the command line" };

export function actor({ actor_id, by_agent, channel, key_label, approved_by }) {
  const own = actor_id === state.me.user_id;
  const who = by_agent ? (own ? "Your agent" : `${actor_id}’s agent`) : own ? "You" : actor_id;
  const named = key_label ? `${who} (key “${key_label}”)` : who;
  const approver = approved_by === state.me.user_id ? "you" : approved_by;
  return [named, CHANNELS[channel] ?? channel, approver && `approved by ${approver}`].filter(Boolean).join(", ");
}
