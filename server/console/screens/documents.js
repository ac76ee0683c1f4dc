import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, label, moment } from "../core/format.js";
import { staying } from "../core/order.js";
import { upload } from "../core/routes.js";
import { go, mayWrite, refresh, state } from "../core/state.js";
import { button, commas, field, text, values } from "../parts/controls.js";
import { CONFIRMATION } from "../parts/deleting.js";
import { dialog } from "../parts/dialogs.js";
import { back, dotted, heading, none, row, rows, tabs } from "../parts/page.js";
import { previewed } from "../parts/previewed.js";
import { progressBar } from "../parts/progress.js";
import { empty, paged, toast } from "../parts/states.js";
import { suggestions } from "../parts/suggestions.js";
import { trustMark, trustSlider } from "../parts/trust.js";

const PAGE = 30;
const DOCUMENT = "id title format source page_count passage_count created_at deleted_at";
const LIST = `query($offset: Int, $deleted: DeletedFilter) {
  documents(limit: ${PAGE}, offset: $offset, deleted_filter: $deleted) { ${DOCUMENT} } }`;
const PASSAGES = `query($id: ID!, $offset: Int) { document(id: $id) {
  passages(limit: ${PAGE}, offset: $offset) { id content page trust } } }`;
const DOWNLOAD = "mutation($input: DocumentInput!) { addDocument(input: $input) { message document { id } } }";
const TABS = [
  ["#/documents", "Current"],
  ["#/documents/deleted", "Deleted"],
];

async function add() {
  const file = h("input", { type: "file", onchange: () => (url.value = "") });
  const url = text("", { type: "url", placeholder: "https://", oninput: () => (file.value = "") });
  const controls = { title: text(""), tags: commas([]), trust: trustSlider(state.defaultTrust), encoding: text("") };
  const [progress, isHere] = [progressBar(), staying()];
  function send() {
    const [chosen] = file.files;
    if (chosen) return upload("documents", { ...values(controls), filename: chosen.name }, chosen, progress.show);
    if (!url.read()) throw new Error("Choose a file, or give an address.");
    return one(DOWNLOAD, { input: { ...values(controls), url: url.read() } }, { lengthy: true });
  }
  /** @type {any} */
  let added;
  async function action() {
    try {
      added = await send();
    } finally {
      progress.hidden = true;
    }
  }
  const body = [
    field("File", file, "PDF, Markdown or plain text."),
    field("Or an address", url),
    h("div.grid", field("Title", controls.title, "Its own, if you leave this empty."), field("Tags", controls.tags)),
    suggestions(controls.tags, "tags", { several: true }),
    field("Trust", controls.trust),
    h(
      "details",
      h("summary", "Options"),
      field("Encoding", controls.encoding, "Such as cp1252, for text that is not Unicode."),
    ),
    progress,
  ];
  if (!(await dialog("Add a document", body, { verb: "Add", action }))) return;
  toast(added.message);
  if (isHere()) go(`#/documents/${added.document.id}`);
}

function moveButton({ id, deleted_at }) {
  const verb = deleted_at ? "Restore" : "Delete";
  const ask = () => one(`mutation($id: ID!) { ${verb.toLowerCase()}Document(id: $id) { ${CONFIRMATION} } }`, { id });
  const words = { title: `${verb} this document?`, verb, danger: !deleted_at };
  return (
    mayWrite() && button(verb, async () => (await previewed(ask, words)) && refresh(), deleted_at ? "plain" : "danger")
  );
}

const about = ({ format, page_count, passage_count, source, created_at }) =>
  dotted(
    format === "pdf" ? "PDF" : label(format),
    page_count && count(page_count, "page"),
    count(passage_count, "passage"),
    source,
    `added ${moment(created_at)}`,
  );

const documentRow = (document) =>
  row(
    h("a", { href: `#/documents/${document.id}`, dir: "auto" }, document.title),
    [about(document)],
    moveButton(document),
  );

export async function documentsScreen(deleted) {
  const next = (seen) => one(LIST, { offset: seen.length, deleted: deleted ? "only" : "exclude" });
  const nothing = deleted
    ? none("No document is deleted.")
    : empty("No documents yet", "A document is split into passages, which your searches find beside your memories.");
  return [
    heading("Documents", "Files whose text you can search", mayWrite() && button("Add a document", add, "primary")),
    tabs(deleted ? "Deleted" : "Current", TABS),
    await paged(PAGE, next, (all) => rows(all.map(documentRow)), nothing),
  ];
}

const passage = ({ id, content, page, trust }) =>
  h(
    "div.card.whole",
    h("p", { dir: "auto" }, content),
    h(
      "div.about",
      page && `Page ${page}`,
      h("a", { href: `#/memories/${id}` }, "Open the passage"),
      h("span.aside", trustMark(trust)),
    ),
  );

export async function documentScreen(id) {
  const document = await one(`query($id: ID!) { document(id: $id) { ${DOCUMENT} } }`, { id });
  if (!document) return [back("#/documents", "Documents"), heading("There is no such document")];
  const next = async (seen) => (await one(PASSAGES, { id, offset: seen.length })).passages;
  return [
    back("#/documents", "Documents"),
    heading(document.title, about(document), moveButton(document)),
    document.deleted_at
      ? h("p.banner", `Deleted on ${moment(document.deleted_at)}. Its passages are in the trash.`)
      : await paged(
          PAGE,
          next,
          (all) =>
            h(
              "ul.cards",
              all.map((each) => h("li", passage(each))),
            ),
          none("All its passages are deleted."),
        ),
  ];
}
