// The form that checks a file or a folder, and then imports it.

import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { staying, writing } from "../core/order.js";
import { upload } from "../core/routes.js";
import { loadPreferences, state } from "../core/state.js";
import { button, checkbox, field, form, number, select, submit, text, values } from "./controls.js";
import { importReport } from "./import-report.js";
import { progressBar } from "./progress.js";
import { frozen, toast } from "./states.js";

const KINDS = `An export from Remember, of any size, or from ChatGPT, Claude, mem0, OpenMemory or the MCP memory server.
  Also a Markdown note, a zip, or CSV.`;
const DATE_ORDERS = [
  ["", "Tell from the file"],
  ["dmy", "Day first"],
  ["mdy", "Month first"],
];
const TRUST_SCALES = [
  ["", "Not such a dump"],
  ["lower-is-private", "0 is the most private"],
  ["higher-is-private", "1 is the most private"],
  ["levels", "Numbered levels"],
];
const FORMATS = [
  ["", "Tell from the file"],
  ..."jsonl markdown csv mem0 openmemory mcp-memory chatgpt claude remember-mcp".split(" "),
];

/** Hidden files are only named, for the report. Among them are an editor's settings, which may hold its secrets. */
function folderUpload(chosen) {
  const isHidden = (path) => path.includes("/.");
  const parts = chosen.map((file) => (isHidden(file.webkitRelativePath) ? new Blob() : file));
  const files = chosen.map((file, place) => ({
    path: file.webkitRelativePath,
    size: parts[place].size,
    saved_at: Math.max(file.lastModified / 1000, 0),
  }));
  const body = new Blob([`${JSON.stringify({ files })}\n`, ...parts]);
  return { body, about: { file_name: files[0].path.split("/")[0], folder: true } };
}

function optionFields() {
  const controls = {
    overwrite: checkbox(false),
    with_grants: checkbox(false),
    trust: number("", { min: 0, max: 1 }),
    date_order: select(DATE_ORDERS, ""),
    timezone: text(state.display.timezone),
    content_column: text(""),
    date_column: text(""),
    trust_scale: select(TRUST_SCALES, ""),
    format: select(FORMATS, ""),
    encoding: text("", { placeholder: "Unicode" }),
  };
  const fields = h(
    "div.stack",
    field("Let the file replace newer edits and undo deletions", controls.overwrite),
    field("Bring back grants and privacy settings", controls.with_grants),
    h(
      "div.grid",
      field("Trust of memories that give none", controls.trust, "From 0, told to nobody, to 1."),
      field("Dates such as 01/02/2025", controls.date_order),
      field("Zone of times that name none", controls.timezone),
      field("The CSV column with the text", controls.content_column),
      field("The CSV column with the date", controls.date_column),
      field("Trust in a remember-mcp dump", controls.trust_scale, "Here 1 is anyone with a grant, and 0 is nobody."),
      field("Format", controls.format),
      field("Encoding", controls.encoding, "Such as cp1252, for a file that an older Excel saved."),
    ),
  );
  return { controls, fields };
}

export function importForm() {
  const file = h("input", { type: "file", onchange: () => (folder.value = "") });
  const folder = h("input", { type: "file", webkitdirectory: true, onchange: () => (file.value = "") });
  const { controls, fields } = optionFields();
  const [outcome, progress] = [h("div.stack", { role: "status" }), progressBar()];

  function chosen() {
    if (file.files.length) return { body: file.files[0], about: { file_name: file.files[0].name } };
    if (folder.files.length) return folderUpload([...folder.files]);
    throw new Error("Choose a file, or a folder that has some.");
  }

  async function send(body, options) {
    try {
      return (await upload("import", options, body, progress.show)).report;
    } finally {
      progress.hidden = true;
    }
  }

  // What is imported is what was checked: a browser refuses to send a file that has changed since it was chosen.
  async function check() {
    fill(outcome);
    const { body, about } = chosen();
    const options = { ...about, ...values(controls) };
    const report = await send(body, { ...options, dry_run: true });
    async function carryOut() {
      const isHere = staying();
      progress.show({ stage: "Uploading", done: 0, total: null });
      progress.scrollIntoView({ block: "nearest" });
      const result = await frozen(chooser, () => send(body, { ...options, skip_bad: report.bad > 0 }));
      fill(outcome, importReport(result), h("div.actions", h("a.button", { href: "#/" }, "See the memories")));
      const added = result.counts.reduce((sum, each) => sum + each.added + each.updated, 0);
      if (!isHere()) toast(`The import is done: ${count(added, "line")} stored.`);
      await writing(loadPreferences());
    }
    const verb = report.bad ? "Import the good lines" : "Import";
    fill(
      outcome,
      importReport(report),
      h("div.actions", report.counts.length > 0 && button(verb, carryOut, "primary")),
    );
  }

  const chooser = form(
    check,
    h("p", "Nothing is stored until you have seen what would happen."),
    h(
      "div.grid",
      field("File", file, KINDS),
      field(
        "Or a folder",
        folder,
        "Notes from Obsidian, Logseq, Dendron or Notion, or an export that you have unpacked.",
      ),
    ),
    h("details", h("summary", "Options"), fields),
    h("div.actions", submit("Check the file")),
  );
  chooser.addEventListener("input", () => fill(outcome));
  return h("div.panel.stack", chooser, progress, outcome);
}
