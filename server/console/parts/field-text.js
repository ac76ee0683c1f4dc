// A memory that is made from fields gets them as its text too, a line for each, so that it is found by meaning.

import { label } from "../core/format.js";

function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value && typeof value === "object" ? textOf(value) : String(value);
}

const linesOf = (fields) =>
  new Map(Object.entries(fields ?? {}).map(([name, value]) => [name, `${label(name)}: ${inWords(value)}`]));

export const textOf = (fields) => [...linesOf(fields).values()].join("\n");

/** Each line that repeats one of the `old` fields now says what the `next` do. What the person wrote stays. */
export function retold(text, old, next) {
  const [before, after] = [linesOf(old), linesOf(next)];
  let told = `\n${text}\n`;
  const repeated = [...before].filter(([, line]) => told.includes(`\n${line}\n`));
  if (!repeated.length) return text;
  for (const [name, line] of repeated) {
    told = told.replace(`\n${line}\n`, () => (after.has(name) ? `\n${after.get(name)}\n` : "\n"));
  }
  const added = [...after].filter(([name]) => !before.has(name)).map(([, line]) => line);
  return (told + added.join("\n")).trim();
}

/** The text without the lines that only repeat a field. */
export const ownText = ({ content, structured_content }) => retold(content, structured_content, {});

/** Old values that the person's own words still hold, and that no field has any more. */
export const outdatedIn = (text, old, next) =>
  Object.values(old ?? {}).filter(
    (value) => typeof value === "string" && value.length > 2 && text.includes(value) && !textOf(next).includes(value),
  );
