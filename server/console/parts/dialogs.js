import { h, newId } from "../core/dom.js";
import { form } from "./controls.js";

/**
 * A form over the page. It gives whether `action` has succeeded: closing it cannot stop one that is under way.
 * @param {string} title
 * @param {unknown} body
 * @param {{verb: string, action?: () => unknown, danger?: boolean, cancel?: string | false}} options
 * @returns {Promise<boolean>}
 */
export function dialog(title, body, { verb, action = () => {}, danger = false, cancel = "Cancel" }) {
  return new Promise((resolve) => {
    const heading = h("h2", { id: newId() }, title);
    const buttons = h(
      "div.actions",
      h(danger ? "button.destructive" : "button.primary", { type: "submit" }, verb),
      cancel && h("button", { type: "button", autofocus: danger, onclick: () => element.close() }, cancel),
    );
    let succeeded = Promise.resolve(false);
    function finish() {
      const running = (async () => (await action(), element.close(), true))();
      succeeded = running.catch(() => false);
      return running;
    }
    const onclose = () => (element.remove(), resolve(succeeded));
    const element = h("dialog", { "aria-labelledby": heading.id, onclose }, form(finish, heading, body, buttons));
    document.body.append(element);
    element.showModal();
  });
}

export const confirmation = (title, text, verb, action) => dialog(title, h("p", text), { verb, action, danger: true });

export function closeDialogs() {
  for (const each of document.querySelectorAll("dialog")) each.close();
}
