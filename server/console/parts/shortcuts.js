// The keys that work on every screen: / searches, n adds a memory, and the arrows move through a list of memories.

import { lastAddress } from "../core/address.js";
import { all } from "../core/dom.js";
import { go } from "../core/state.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

function step(event) {
  const stops = all("main input[type=search], main a.open");
  const place = stops.indexOf(event.target);
  if (place < 0) return;
  event.preventDefault();
  stops[place + STEPS[event.key]]?.focus();
}

export function listenForShortcuts() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (document.querySelector("dialog, form[inert]")) return; // What is typed now was meant for the form.
    if (Object.hasOwn(STEPS, event.key)) return step(event);
    if (document.activeElement.matches("input, textarea, select") || !["/", "n"].includes(event.key)) return;
    event.preventDefault();
    const [box] = all("main input[type=search]");
    if (event.key === "n") go("#/new");
    else if (box) box.focus();
    else go(lastAddress(""));
  });
}
