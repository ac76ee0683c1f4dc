import { events } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { isLink, signIn, signOut } from "../core/session.js";
import { button } from "../parts/controls.js";
import { logo } from "../parts/icons.js";
import { failure, loading, toast } from "../parts/states.js";
import { loadGraphiQL, showGraphiQL } from "./graphiql.js";
import { plainExplorer } from "./plain.js";

const OFFLINE = "GraphiQL could not be fetched from the internet, so this is a plain editor. Every query works in it.";

const root = document.getElementById("app");

async function start() {
  const me = await signIn(root);
  const main = h("main", loading());
  const brand = h("h1", { "aria-label": "GraphQL explorer" }, h("a.brand", { href: "./" }, logo(), "Remember"));
  const who = h("p", "Signed in as ", h("strong", me.user_id));
  fill(
    root,
    h(
      "div.explorer",
      h("header", brand, who, h("a.button", { href: "./" }, "Console"), button("Sign out", signOut, "quiet")),
      main,
    ),
  );
  events.addEventListener("ended", () => location.reload());
  if (matchMedia("(max-width: 46rem)").matches) fill(main, plainExplorer());
  else
    await loadGraphiQL().then(
      () => showGraphiQL(main),
      () => fill(main, plainExplorer(OFFLINE)),
    );
}

addEventListener("hashchange", () => isLink() && location.reload());
events.addEventListener("warning", (/** @type {CustomEvent} */ event) => toast(event.detail, "warning"));
start().catch((error) =>
  fill(
    root,
    failure(error, () => location.reload()),
  ),
);
