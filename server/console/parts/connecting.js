// What an assistant needs in order to connect. The server knows each client's configuration.

import { fill, h } from "../core/dom.js";
import { get } from "../core/routes.js";
import { area, button, field, select, text } from "./controls.js";
import { dialog } from "./dialogs.js";

export function copyable(name, value, help) {
  const lines = value.split("\n").length;
  const fixed = { readonly: true, class: "secret", dir: "ltr", onfocus: () => box.select() };
  const box = lines > 1 ? area(value, { ...fixed, rows: Math.min(lines, 9), wrap: "off" }) : text(value, fixed);
  // The clipboard is there only on loopback and HTTPS.
  const copy =
    navigator.clipboard &&
    button("Copy", async () => (await navigator.clipboard.writeText(value), (copy.textContent = "Copied")));
  copy?.setAttribute("aria-label", `Copy: ${name}`);
  return h("div.copyable", field(name, box, help), copy);
}

export async function clientConfigurations(secret) {
  const { url, placeholder, clients } = await get("clients");
  const chosen = h("div");
  function show() {
    const { title, place, bridge, configuration } = clients.find((each) => each.title === choice.value);
    const needs = bridge ? ` It needs Node.js, and gives the key to ${bridge}, a program by others.` : "";
    const help = `Add it to ${place}, and restart ${title}.${needs} It holds the key, so do not commit or share it.`;
    fill(chosen, copyable("Configuration", configuration.replace(placeholder, secret), help));
  }
  const titles = clients.map((each) => each.title);
  const choice = select(titles, titles[0], { onchange: show });
  show();
  return h("div.stack", copyable("MCP address", url), field("Assistant", choice), chosen);
}

export async function oauthAddress() {
  const { url } = await get("clients");
  const body = [
    h("p", "Give the app this address. It then sends you here, to choose what it may see."),
    copyable("MCP address", url, "A hosted app needs a public address, with https."),
  ];
  await dialog("Connect an app", body, { verb: "Done", cancel: null });
}
