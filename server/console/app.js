// Starts the console, and shows the screen that the address's fragment names.

import { currentPath } from "./core/address.js";
import { events } from "./core/api.js";
import { fill } from "./core/dom.js";
import { latestOnly, written } from "./core/order.js";
import { isLink, signIn } from "./core/session.js";
import { loadPreferences, state } from "./core/state.js";
import { closeDialogs } from "./parts/dialogs.js";
import { listenForShortcuts } from "./parts/shortcuts.js";
import { shell } from "./parts/shell.js";
import { empty, failure, loading, toast } from "./parts/states.js";
import { auditScreen } from "./screens/audit.js";
import { classScreen, classesScreen } from "./screens/classes.js";
import { consentScreen } from "./screens/consent.js";
import { conversationsScreen, threadScreen } from "./screens/conversations.js";
import { documentScreen, documentsScreen } from "./screens/documents.js";
import { editorScreen } from "./screens/editor.js";
import { graphScreen } from "./screens/graph.js";
import { inboxScreen } from "./screens/inbox.js";
import { keysScreen } from "./screens/keys.js";
import { memoryScreen } from "./screens/memory.js";
import { searchScreen } from "./screens/search.js";
import { settingsScreen } from "./screens/settings.js";
import { sharedScreen } from "./screens/shared.js";
import { sharingScreen } from "./screens/sharing.js";
import { spaceMembersScreen } from "./screens/space-members.js";
import { spaceScreen, spacesScreen } from "./screens/spaces.js";
import { templateEditorScreen } from "./screens/template-editor.js";
import { templateScreen, templatesScreen } from "./screens/templates.js";
import { timelineScreen } from "./screens/timeline.js";
import { transferScreen } from "./screens/transfer.js";
import { deletedRelationshipsScreen, trashScreen } from "./screens/trash.js";
import { viewAsScreen } from "./screens/view-as.js";

// The pattern, the place in the navigation, the tab's title, and the screen. A browser keeps titles in its history,
// so none ever holds a memory's text.
/** @type {[RegExp, string | null, string, (...parts: string[]) => unknown][]} */
const ROUTES = [
  [/^$/, "", "Memories", searchScreen],
  [/^new$/, "", "New memory", editorScreen],
  [/^memories\/([^/]+)$/, "", "Memory", memoryScreen],
  [/^memories\/([^/]+)\/edit$/, "", "Edit memory", editorScreen],
  [/^timeline$/, "timeline", "Timeline", timelineScreen],
  [/^conversations$/, "conversations", "Conversations", conversationsScreen],
  [/^conversations\/(.+)$/, "conversations", "Conversation", threadScreen],
  [/^graph(?:\/([^/]+))?$/, "graph", "Graph", graphScreen],
  [/^trash$/, "trash", "Trash", trashScreen],
  [/^trash\/relationships$/, "trash", "Trash", deletedRelationshipsScreen],
  [/^inbox$/, "inbox", "Inbox", inboxScreen],
  [/^sharing$/, "sharing", "Sharing", sharingScreen],
  [/^sharing\/view-as(?:\/(.+))?$/, "sharing", "View as", viewAsScreen],
  [/^sharing\/audit$/, "sharing", "Audit trail", auditScreen],
  [/^sharing\/from\/(.+)$/, "sharing", "Shared with you", sharedScreen],
  [/^spaces$/, "spaces", "Spaces", spacesScreen],
  [/^spaces\/([^/]+)$/, "spaces", "Space", spaceScreen],
  [/^spaces\/([^/]+)\/members$/, "spaces", "Members", spaceMembersScreen],
  [/^documents(\/deleted)?$/, "documents", "Documents", documentsScreen],
  [/^documents\/([^/]+)$/, "documents", "Document", documentScreen],
  [/^templates$/, "templates", "Templates", templatesScreen],
  [/^templates\/(?:new|([^/]+)\/edit)$/, "templates", "Edit template", templateEditorScreen],
  [/^templates\/([^/]+)$/, "templates", "Template", templateScreen],
  [/^classes$/, "classes", "Classes", classesScreen],
  [/^classes\/([^/]+)$/, "classes", "Class", classScreen],
  [/^settings$/, "settings", "Settings", settingsScreen],
  [/^keys$/, "keys", "Keys", keysScreen],
  [/^authorize\/(.+)$/, "keys", "Connect an app", consentScreen],
  [/^transfer$/, "transfer", "Import and export", transferScreen],
  [/(?:)/, null, "Not found", () => empty("There is no such page", "Choose one from the menu.")],
];

const root = document.getElementById("app");
const [nextScreen, nextStart] = [latestOnly(), latestOnly()];
let frame = null;

/** With `again`, the screen stays until it is drawn anew. It is out of date meanwhile, so it cannot be used. */
async function show({ again = false } = {}) {
  if (!frame) return;
  const { main, arrive } = frame;
  const path = currentPath();
  const [pattern, place, title, screen] = ROUTES.find(([each]) => each.test(path));
  const isLatest = nextScreen();
  const inPlace = again && !main.querySelector(":scope > .loading");
  document.title = `${title} · Remember`;
  arrive(place);
  Object.assign(main, { ariaBusy: "true", inert: inPlace });
  if (!inPlace) fill(main, loading());
  await written();
  if (!isLatest()) return;
  const [, ...parts] = path.match(pattern);
  const draw = async () => screen(...parts.map((part) => part && decodeURIComponent(part)));
  const content = await draw().catch((error) => failure(error, () => show()));
  if (!isLatest()) return;
  Object.assign(fill(main, content), { ariaBusy: "false", inert: false });
  if (!inPlace) scrollTo(0, 0);
  const first = !inPlace && matchMedia("(pointer: fine)").matches && main.querySelector("[data-first]");
  if (!document.querySelector("dialog[open]")) (first || main).focus({ preventScroll: true });
}

async function start(problem) {
  const isLatest = nextStart();
  frame = null;
  closeDialogs();
  fill(root, loading());
  try {
    const me = await signIn(root, problem);
    if (state.me && state.me.user_id !== me.user_id) return location.reload(); // Nothing of the last user's may stay.
    state.me = me;
    if (!isLatest()) return;
    await loadPreferences();
  } catch (error) {
    const failed = failure(error, () => start());
    return isLatest() && fill(root, failed);
  }
  if (!isLatest()) return;
  frame = shell();
  fill(root, frame.element);
  show();
}

// The second half of a double click would press whatever the first has put there, such as the next row's button.
function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

history.scrollRestoration = "manual"; // A list finds its own place, once it has its rows.
addEventListener("click", dropSecondClick, { capture: true });
addEventListener("hashchange", () => (isLink() ? start() : (closeDialogs(), show())));
addEventListener("refresh", () => show({ again: true }));
events.addEventListener("ended", () => frame && start("Your session has ended. Sign in again to carry on."));
events.addEventListener("warning", (/** @type {CustomEvent} */ event) => toast(event.detail, "warning"));
listenForShortcuts();
start();
