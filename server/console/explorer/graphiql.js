// GraphiQL is not part of Remember. The browser fetches the exact files of graphiql.json, and refuses any other bytes.

import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { EXAMPLES } from "./examples.js";

const PATIENCE_MILLISECONDS = 30_000;

/** @type {Window & {GraphiQL?: any, React?: any, ReactDOM?: any}} */
const loaded = window;

function load({ url, integrity }) {
  return new Promise((onload, onerror) => {
    const pinned = { integrity, crossorigin: "anonymous", onload, onerror };
    const script = () => Object.assign(h("script", { src: url, ...pinned }), { async: false }); // They run in order.
    document.head.append(url.endsWith(".css") ? h("link", { rel: "stylesheet", href: url, ...pinned }) : script());
    setTimeout(onerror, PATIENCE_MILLISECONDS);
  });
}

export async function loadGraphiQL() {
  const assets = await (await fetch(import.meta.resolve("./graphiql.json"))).json();
  await Promise.all(assets.map(load));
}

// GraphiQL reads an operation's name 100 ms after the text changes, so a quicker run comes with the old name.
function withoutStaleName(body) {
  const { getOperationAST, parse } = loaded.GraphiQL.GraphQL;
  try {
    return getOperationAST(parse(body.query), body.operationName) ? body : { ...body, operationName: null };
  } catch {
    return body; // The server says what is wrong with the text.
  }
}

export function showGraphiQL(element) {
  const { GraphiQL, React, ReactDOM } = loaded;
  const { theme } = document.documentElement.dataset;
  const properties = {
    fetcher: (body) => request(withoutStaleName(body)),
    defaultTabs: EXAMPLES.map((query) => ({ query })),
    isHeadersEditorEnabled: false,
    forcedTheme: theme === "auto" ? "system" : theme,
    storage: sessionStorage, // Queries may quote memories, so they do not outlive the tab.
  };
  ReactDOM.createRoot(element).render(React.createElement(GraphiQL, properties));
}
