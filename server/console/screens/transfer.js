import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, toClock } from "../core/format.js";
import { mayManage } from "../core/state.js";
import { checkbox, field, form, submit } from "../parts/controls.js";
import { importForm } from "../parts/importing.js";
import { heading, none, section } from "../parts/page.js";
import { progressBar } from "../parts/progress.js";
import { toast } from "../parts/states.js";

const EXPORT =
  "query($after: String, $vectors: Boolean) { exportMemories(after: $after, vectors: $vectors) { text lines next } }";
const CONTENTS = `One JSON Lines file with your memories, relationships, history, settings, templates and grants. It has
  your most private memories too, so keep it safe.`;

function exportForm() {
  const [vectors, progress] = [checkbox(true), progressBar()];
  async function download() {
    const parts = []; // As blobs, which a browser may keep on the disk.
    let [after, lines] = [null, 0];
    do {
      const page = await one(EXPORT, { after, vectors: vectors.read() });
      parts.push(new Blob([page.text]));
      [after, lines] = [page.next, lines + page.lines];
      progress.show({ stage: "Lines exported", done: lines, total: null });
    } while (after);
    const href = URL.createObjectURL(new Blob(parts, { type: "application/jsonl" }));
    h("a", { href, download: `remember-${toClock(Date.now()).slice(0, 10)}.jsonl` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    toast(`Exported ${count(lines, "line")}.`);
  }
  const chooser = form(
    () => download().finally(() => (progress.hidden = true)),
    h("p", CONTENTS),
    field("Include the vectors", vectors, "They are most of the size. Without them, an import makes them anew."),
    h("div.actions", submit("Export")),
  );
  return h("div.panel.stack", chooser, progress);
}

export const transferScreen = () => [
  heading("Import and export", "Bring your memories in, and take them with you"),
  section("Import", null, mayManage() ? importForm() : none("A read-only, limited or agent’s key cannot import.")),
  section("Export", null, exportForm()),
];
