// The frame around every screen: the navigation, who is signed in, and the theme.

import { fill, h } from "../core/dom.js";
import { latestOnly } from "../core/order.js";
import { signOut } from "../core/session.js";
import { state } from "../core/state.js";
import { button, select } from "./controls.js";
import { icon, logo } from "./icons.js";
import { countWaiting, keepLooking } from "./waiting.js";

const PLACES = [
  [
    ["", "Memories", "search"],
    ["timeline", "Timeline"],
    ["conversations", "Conversations"],
    ["graph", "Graph"],
    ["documents", "Documents"],
    ["classes", "Classes"],
    ["trash", "Trash"],
  ],
  [
    ["inbox", "Inbox"],
    ["sharing", "Sharing"],
    ["spaces", "Spaces"],
  ],
  [
    ["settings", "Settings"],
    ["templates", "Templates"],
    ["keys", "Keys"],
    ["transfer", "Import and export"],
  ],
];

function themeChoice() {
  const root = document.documentElement;
  const onchange = (event) => localStorage.setItem("remember.theme", (root.dataset.theme = event.target.value));
  const themes = [
    ["auto", "Auto theme"],
    ["light", "Light theme"],
    ["dark", "Dark theme"],
  ];
  return select(themes, root.dataset.theme, { "aria-label": "Theme", onchange });
}

export function shell() {
  const badge = h("span.badge");
  const link = ([place, name, picture = place]) =>
    h("a", { href: `#/${place}`, "data-place": place }, icon(picture), name, place === "inbox" && badge);
  const groups = PLACES.map((group) => h("div", group.map(link)));
  groups.at(-1).append(h("a", { href: "explorer" }, icon("explorer"), "GraphQL explorer"));

  const { user_id, read_only, agent, limited } = state.me;
  const who = h(
    "p",
    "Signed in as ",
    h("strong", user_id),
    read_only && ", read-only",
    limited ? ", with a limited key" : agent && ", with an agent’s key",
  );
  const open = (wanted) => (menu.ariaExpanded = String(wanted));
  const menu = h("button.menu", { type: "button", "aria-label": "Menu", "aria-expanded": "false" }, icon("menu"));
  menu.addEventListener("click", () => open(menu.ariaExpanded === "false"));
  const nav = h("nav", { "aria-label": "Main", onclick: () => open(false) }, groups);
  const brand = h("a.brand", { href: "#/" }, logo(), "Remember");
  const footer = h("footer", who, h("div.actions", themeChoice(), button("Sign out", signOut, "quiet")));
  const main = h("main", { tabindex: -1 });
  const skip = h("button.skip", { type: "button", onclick: () => main.focus() }, "Skip to the content");

  const nextCount = latestOnly();
  async function updateBadge() {
    const isLatest = nextCount();
    badge.ariaBusy = "true";
    const waiting = await countWaiting().catch(() => 0); // The screen itself reports a server that is down.
    if (isLatest()) fill(badge, waiting || "").ariaBusy = "false";
  }

  keepLooking(badge, updateBadge);

  function arrive(place) {
    for (const each of nav.querySelectorAll("a")) each.ariaCurrent = each.dataset.place === place ? "page" : null;
    open(false);
    updateBadge();
  }

  return { element: h("div.shell", skip, h("aside", brand, menu, nav, footer), main), main, arrive };
}
