// The server words its messages for programs and the command line. Here they name the screen's own fields.

import { label } from "./format.js";

const FIELDS = new Map(
  Object.entries({
    content: "What to remember",
    structured_content: "Fields",
    template_id: "Template",
    remind_at: "Remind me at",
    observation: "How they are related",
    query: "Search",
    date_from: "From",
    date_to: "To",
    add_tags: "Add these tags",
    remove_tags: "Remove these tags",
    accessor_user_id: "User",
    access_level: "Access",
    trust_summary: "Note to yourself",
    min_trust: "Least trust",
    allowed_tags: "Only these tags",
    excluded_tags: "Never these tags",
    allowed_memory_types: "Only these types",
    encoding: "Encoding",
    format: "Format",
    trust: "Trust",
    skip_bad: "Import the good lines",
    with_grants: "Bring back grants and privacy settings",
    overwrite: "Let the file replace newer edits and undo deletions",
    date_order: "Dates such as 01/02/2025",
    trust_scale: "Trust in a remember-mcp dump",
    content_column: "The CSV column with the text",
    date_column: "The CSV column with the date",
  }),
);

// What a user wrote stands between quotes, and stays as it is.
const QUOTED = /(?<![\p{L}\p{N}])('(?:[^'\\\n]|\\.)*(?:'|…)|"(?:[^"\\\n]|\\.)*(?:"|…))/u;
const NAME = /`([a-z]+(?:_[a-z]+)*)`|(?<=^|; )(?:inputs?\.)?([a-z]+(?:_[a-z]+)*)(?:\.[\w.]+)?(?=: )/g;
const FLAG = /(?<![\w-])`?--([a-z][a-z-]*)`?/g;
const CLAUSE_WITH_FLAG = /(?:[,;] (?:or|as in) |(?<=\. ))[^.,;]*?(?<![\w-])--([a-z][a-z-]*)[^.,;]*(\.?)/g;

const nameOfFlag = (flag) => flag.replaceAll("-", "_");

export const fieldName = (name) => FIELDS.get(name) ?? label(name);

const titled = (name) => `“${fieldName(name)}”`;

/** Advice to use a flag for which no screen has a field is of no use here. */
function withoutFlagAdvice(clause, flag, stop) {
  if (FIELDS.has(nameOfFlag(flag))) return clause;
  return /^[,;]/.test(clause) ? stop : "";
}

const reworded = (text) =>
  text
    .replace(/,? or leave out `\w+`| Leave out `\w+`\./g, "")
    .replace(/that tenant's/g, "those")
    .replace(/String should match pattern/g, "it is not in the right form")
    .replace(CLAUSE_WITH_FLAG, withoutFlagAdvice)
    .replace(/\badd --/g, "choose --")
    .replace(FLAG, (_, flag) => titled(nameOfFlag(flag)))
    .replace(/(?<!the |an? )`content`(?! column)/g, titled("content"))
    .replace(NAME, (all, quoted, leading) => (quoted === "content" ? all : titled(quoted ?? leading)));

/** @type {(message: string) => string} */
export const plainly = (message) =>
  message
    .replace(/(String should match pattern) '\^.*?\$'/g, "$1")
    .split(QUOTED)
    .map((part, place) => (place % 2 ? part : reworded(part)))
    .join("")
    .trim();
