import { h } from "../core/dom.js";
import { mayManage, mayWrite } from "../core/state.js";
import { retag, setTrust } from "../parts/bulk-edits.js";
import { icon } from "../parts/icons.js";
import { memoryList } from "../parts/memory-list.js";
import { deleteMemories, purgeMemories } from "../parts/moving.js";
import { heading } from "../parts/page.js";
import { empty } from "../parts/states.js";

export const noMemories = () =>
  empty(
    "No memories yet",
    "What you or your agents choose to remember will be here.",
    mayWrite() && h("a.button", { href: "#/new" }, "Write the first"),
    mayManage() && h("a.button", { href: "#/transfer" }, "Import a file"),
    mayManage() && h("a.button", { href: "#/keys" }, "Connect an assistant"),
  );

const actions = () =>
  [
    mayWrite() && { name: "Tag", run: retag },
    mayWrite() && { name: "Set trust", run: setTrust },
    mayWrite() && { name: "Delete", run: deleteMemories, kind: "danger" },
    mayManage() && { name: "Purge", run: purgeMemories, kind: "danger" },
  ].filter(Boolean);

export function searchScreen() {
  const add = mayWrite() && h("a.button.primary", { href: "#/new" }, icon("add"), "New memory");
  return [heading("Memories", null, add), memoryList({}, { nothing: noMemories(), actions: actions() })];
}
