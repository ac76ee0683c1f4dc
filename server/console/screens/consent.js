// The page on which the person lets an app in through OAuth. All that it says of the app comes from the server.

import { ApiError, bearer, currentSession, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { state } from "../core/state.js";
import { button, checkbox, field, form, submit, time, values } from "../parts/controls.js";
import { dialog } from "../parts/dialogs.js";
import { cautions } from "../parts/terms.js";
import { limitControls, limitFields } from "../parts/key-limits.js";
import { facts, heading } from "../parts/page.js";

async function send(body) {
  const answer = await post("consent", body, bearer(currentSession()));
  if (answer.errors) throw new ApiError(answer.errors[0]);
  return answer;
}

export async function consentScreen(request) {
  const { client_name, redirect_uri, host, is_local } = await send({ request });
  const controls = { read_only: checkbox(false), ...limitControls(), expires_at: time() };

  async function decide(allow) {
    const { redirect_to, warnings } = await send({ request, allow, terms: allow ? values(controls) : {} });
    if (warnings.length) {
      const goesOn = await dialog("Check the limits", cautions(warnings), { verb: "Go on" });
      if (!goesOn) return; // The app never gets the code, whose key ends by itself.
    }
    location.replace(redirect_to);
  }

  const receiver = is_local ? "the program on this computer that asks" : host;
  const caution = `Anyone can choose that name. Go on only if you have just asked to connect, and trust ${receiver}.`;
  const about = facts([
    ["It calls itself", h("bdi", client_name)],
    ["Your browser will go to", h("code", redirect_uri)],
    ["The memories of", h("bdi", state.me.user_id)],
  ]);
  return [
    heading("Let an app use your memories?", "With no limits it can read and change all of them, as your agent."),
    h(
      "div.panel.consent",
      form(
        () => decide(true),
        about,
        h("p.caution", caution),
        field("Read-only", controls.read_only, "It can change nothing."),
        limitFields(controls),
        field("Ends at", controls.expires_at, "You can also revoke it at any time, under Keys."),
        h(
          "div.actions",
          submit("Allow"),
          button("Deny", () => decide(false)),
        ),
      ),
    ),
  ];
}
