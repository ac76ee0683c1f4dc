// Invitations to spaces, and publishing a memory to one.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { mayWrite, refresh } from "../core/state.js";
import { button, field, select } from "./controls.js";
import { closeDialogs, confirmation, dialog } from "./dialogs.js";
import { row } from "./page.js";
import { toast } from "./states.js";

export const ROLES = {
  reader: "Reader: sees every memory",
  writer: "Writer: also adds, and changes their own",
  admin: "Admin: changes anyone’s, and invites",
};
export const INVITATIONS = "spaceInvitations { space_id name role invited_by invited_at }";

export const leaveSpace = (id) => one("mutation($id: ID!) { leaveSpace(space_id: $id) { success } }", { id });

export function invitationRow({ space_id: id, name, role, invited_by, invited_at }) {
  async function join() {
    const action = () => one("mutation($id: ID!) { joinSpace(space_id: $id) { id } }", { id });
    const effect =
      "What its members write will then be in your searches, and in your agents’. Your own memories stay private.";
    if (await dialog("Join this space?", h("p", effect), { verb: "Join", action })) refresh();
  }
  async function decline() {
    const effect = "To join later, you would need a new invitation.";
    if (await confirmation("Decline the invitation?", effect, "Decline", () => leaveSpace(id))) refresh();
  }
  return row(
    h("span", `${invited_by ?? "Someone"} invites you to `, name ? h("q", h("bdi", name)) : "a space"),
    [ROLES[role], moment(invited_at)],
    mayWrite() && [button("Join", join, "primary"), button("Decline", decline)],
  );
}

async function retract(id) {
  closeDialogs();
  toast((await one("mutation($id: ID!) { retractMemory(id: $id) { message } }", { id })).message);
}

export async function publish({ id }) {
  const open = (await one("{ spaces { id name role } }")).filter((each) => each.role !== "reader");
  const [title, takeBack] = [
    "Publish to a space",
    h(
      "div.actions",
      button("Take back its published copies", () => retract(id)),
    ),
  ];
  if (!open.length) {
    await dialog(title, [h("p", "You are in no space that you may write to."), takeBack], {
      verb: "Close",
      cancel: false,
    });
    return;
  }
  const choice = select(
    open.map((each) => [each.id, each.name]),
    open[0].id,
  );
  const copy = "mutation($id: ID!, $space: ID!) { publishMemory(id: $id, space_id: $space) { id } }";
  const effect = `Every member will see a copy, with its summary, tags and fields, whatever its trust. Publish again to
    bring the copy up to date.`;
  const action = () => one(copy, { id, space: choice.read() });
  if (await dialog(title, [field("Space", choice), h("p", effect), takeBack], { verb: "Publish", action }))
    toast("Published.");
}
