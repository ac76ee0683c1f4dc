import { one } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, label, toClock } from "../core/format.js";
import { writing } from "../core/order.js";
import { loadPreferences, mayManage, state } from "../core/state.js";
import { button, checkbox, field, form, number, select, submit, text, values } from "../parts/controls.js";
import { heading, none, section } from "../parts/page.js";
import { frozen, toast } from "../parts/states.js";

const IMPORT = `mutation($text: String, $base64: String, $file_name: String, $dry_run: Boolean, $skip_bad: Boolean,
  $with_grants: Boolean, $overwrite: Boolean, $date_order: String, $timezone: String, $trust_scale: String,
  $content_column: String, $date_column: String, $trust: Float) {
  importMemories(text: $text, base64: $base64, file_name: $file_name, dry_run: $dry_run, skip_bad: $skip_bad,
    with_grants: $with_grants, overwrite: $overwrite, date_order: $date_order, timezone: $timezone,
    trust_scale: $trust_scale, content_column: $content_column, date_column: $date_column, trust: $trust) {
    dry_run bad notes counts { kind added updated unchanged kept left_out } problems { place message } conflicts { place message }
    preview { title content tags trust created_at } audience { accessor_user_id memories } } }`;
const EXPORT =
  "query($after: String, $vectors: Boolean) { exportMemories(after: $after, vectors: $vectors) { text lines next } }";
const FATES = ["added", "updated", "unchanged", "kept", "left_out"];

const runImport = (request) => one(IMPORT, request, { lengthy: true });

async function contentOf(file) {
  const bytes = await file.arrayBuffer();
  if (/\.(zip|gz)$/i.test(file.name)) {
    return { base64: btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("")) };
  }
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    throw new Error(
      `${file.name} is not UTF-8 text. Save it as UTF-8, or use “remember import”, which also reads other encodings.`,
    );
  }
}

function previewOf({ title, content, tags, trust, created_at }) {
  const facts = [created_at.slice(0, 10), `trust ${trust}`, ...tags].join(", ");
  return h("li", title && h("b", `${title}: `), `${content.slice(0, 200)} (${facts})`);
}

function reportOf({ dry_run, counts, bad, problems, conflicts, notes, preview, audience }) {
  const fates = FATES.filter((fate) => counts.some((each) => each[fate]));
  const line = (each) =>
    h(
      "tr",
      h("th", { scope: "row" }, label(each.kind)),
      fates.map((fate) => h("td", each[fate].toLocaleString("en"))),
    );
  const remarks = (some) =>
    h(
      "ul.remarks",
      some.map(({ place, message }) => h("li", h("b", label(place)), `: ${message}`)),
    );
  return [
    h("h3", dry_run ? "What would happen" : "Imported"),
    counts.length > 0 &&
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            h("td"),
            fates.map((fate) => h("th", label(fate))),
          ),
        ),
        h("tbody", counts.map(line)),
      ),
    bad > 0 && [h("p.caution", `${count(bad, "line")} cannot be read.`), remarks(problems)],
    conflicts.length > 0 && [h("p", "These differ from what is stored, which is kept."), remarks(conflicts)],
    preview.length > 0 && [
      h("p", "The first memories, as they would be stored:"),
      h("ul.remarks", preview.map(previewOf)),
    ],
    audience.map(({ accessor_user_id, memories }) =>
      h("p", `${accessor_user_id ?? "Anyone who asks"} would see ${memories.toLocaleString("en")} of the memories.`),
    ),
    notes.map((note) => h("p.help", note)),
  ];
}

function importForm() {
  const file = h("input", { type: "file", required: true });
  const scales = [
    ["lower-is-private", "0 is the most private"],
    ["higher-is-private", "1 is the most private"],
    ["levels", "Numbered levels"],
  ];
  const options = {
    overwrite: checkbox(false),
    with_grants: checkbox(false),
    date_order: select(
      [
        ["", "Tell from the file"],
        ["dmy", "Day first"],
        ["mdy", "Month first"],
      ],
      "",
    ),
    timezone: text(state.display.timezone),
    trust_scale: select([["", "Not such a dump"], ...scales], ""),
    content_column: text(""),
    date_column: text(""),
    trust: number("", { min: 0, max: 1 }),
  };
  const outcome = h("div.stack", { role: "status" });

  async function check() {
    fill(outcome);
    // What is imported is exactly what was checked, even if the file changes meanwhile.
    const request = { ...(await contentOf(file.files[0])), file_name: file.files[0].name, ...values(options) };
    const report = await runImport({ ...request, dry_run: true });
    async function carryOut() {
      fill(outcome, reportOf(await frozen(chooser, () => runImport({ ...request, skip_bad: report.bad > 0 }))));
      await writing(loadPreferences());
    }
    const start =
      report.counts.length > 0 && button(report.bad ? "Import the good lines" : "Import", carryOut, "primary");
    fill(outcome, reportOf(report), h("div.actions", start));
  }

  const more = h(
    "div.stack",
    field("Let the file replace newer edits and undo deletions", options.overwrite),
    field("Bring back grants and privacy settings", options.with_grants),
    h(
      "div.grid",
      field("Dates such as 01/02/2025", options.date_order),
      field("Zone of times that name none", options.timezone),
      field("Trust in a remember-mcp dump", options.trust_scale, "Here 1 is anyone with a grant, and 0 is nobody."),
      field("The CSV column with the text", options.content_column),
      field("The CSV column with the date", options.date_column),
      field("Trust of memories that give none", options.trust, "From 0, told to nobody, to 1."),
    ),
  );
  const kinds =
    "An export from Remember, ChatGPT, Claude, mem0, OpenMemory or the MCP memory server, a Markdown note or a zip of notes, or CSV. Nothing is stored until you have seen what would happen.";
  const chooser = form(
    check,
    field("File", file, kinds),
    h("details", h("summary", "Options"), more),
    h("div.actions", submit("Check the file")),
  );
  chooser.addEventListener("input", () => fill(outcome));
  return h("div.panel.stack", chooser, outcome);
}

function exportForm() {
  const vectors = checkbox(true);
  async function download() {
    const parts = [];
    do parts.push(await one(EXPORT, { after: parts.at(-1)?.next, vectors: vectors.read() }));
    while (parts.at(-1).next);
    const texts = parts.map((part) => part.text);
    const href = URL.createObjectURL(new Blob(texts, { type: "application/jsonl" }));
    h("a", { href, download: `remember-${toClock(Date.now()).slice(0, 10)}.jsonl` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const lines = parts.reduce((sum, part) => sum + part.lines, 0);
    toast(`Exported ${count(lines, "line")}.`);
  }
  return h(
    "div.panel",
    form(
      download,
      h(
        "p",
        "One JSON Lines file with your memories, relationships, history, settings, templates and grants. It has your most private memories too, so keep it safe.",
      ),
      field("Include the vectors", vectors, "They are most of the size. Without them, an import makes them anew."),
      h("div.actions", submit("Export")),
    ),
  );
}

export const transferScreen = () => [
  heading("Import and export", "Bring your memories in, and take them with you"),
  section("Import", null, mayManage() ? importForm() : none("A read-only key or an agent’s key cannot import.")),
  section("Export", null, exportForm()),
];
