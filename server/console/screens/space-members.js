import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { go, mayManage, mayWrite, refresh, state } from "../core/state.js";
import { button, field, select, text } from "../parts/controls.js";
import { CONFIRMATION } from "../parts/deleting.js";
import { confirmation, dialog } from "../parts/dialogs.js";
import { dotted, row, rows, section } from "../parts/page.js";
import { previewed } from "../parts/previewed.js";
import { ROLES, leaveSpace } from "../parts/spaces.js";
import { toast } from "../parts/states.js";
import { findSpace, noSuchSpace, spaceHeading } from "./spaces.js";

const INVITE = `mutation($id: ID!, $user: String!, $role: SpaceRole!) {
  inviteToSpace(space_id: $id, user_id: $user, role: $role) { message } }`;
const REMOVE = "mutation($id: ID!, $user: String!) { removeFromSpace(space_id: $id, user_id: $user) { success } }";

/** To invite a member again changes their role. */
async function invite(id, member) {
  const user = text(member?.user_id, { required: true, readonly: Boolean(member), autocapitalize: "off" });
  const role = select(Object.entries(ROLES), member?.role ?? "reader");
  const action = async () => toast((await one(INVITE, { id, user: user.read(), role: role.read() })).message);
  const body = [
    field("User", user),
    field("Role", role, "Every member sees all of the space’s memories, whatever their trust."),
  ];
  const [title, verb] = member ? ["Change the role", "Save"] : ["Invite someone", "Invite"];
  if (await dialog(title, body, { verb, action })) refresh();
}

async function remove(id, { user_id: user, joined_at }) {
  const effect = joined_at ? "They lose access at once. What they wrote stays." : "Their invitation is withdrawn.";
  if (await confirmation(`Remove ${user}?`, effect, "Remove", () => one(REMOVE, { id, user }))) refresh();
}

async function leave(id) {
  const effect = "What you wrote and published stays. To come back, you would need a new invitation.";
  if (await confirmation("Leave this space?", effect, "Leave", () => leaveSpace(id))) go("#/spaces");
}

async function deleteSpace(id) {
  const ask = () => one(`mutation($id: ID!) { deleteSpace(space_id: $id) { ${CONFIRMATION} } }`, { id });
  if (await previewed(ask, { title: "Delete this space?", verb: "Delete for good" })) go("#/spaces");
}

export async function spaceMembersScreen(id) {
  const space = await findSpace(id, "members { user_id role invited_by joined_at }");
  if (!space) return noSuchSpace();
  const isAdmin = mayWrite() && space.role === "admin";
  function memberRow(member) {
    const { user_id, role, invited_by, joined_at } = member;
    const isMe = user_id === state.me.user_id;
    return row(
      [h("bdi", user_id), isMe && " (you)"],
      [
        ROLES[role],
        dotted(
          joined_at ? `Joined ${moment(joined_at)}` : "Has not answered yet",
          invited_by && `invited by ${invited_by}`,
        ),
      ],
      isAdmin && button("Change", () => invite(id, member)),
      isMe
        ? mayWrite() && button("Leave", () => leave(id), "danger")
        : isAdmin && button("Remove", () => remove(id, member), "danger"),
    );
  }
  const ending = isAdmin && mayManage() && button("Delete the space", () => deleteSpace(id), "danger");
  return [
    spaceHeading(space, "Members", isAdmin && button("Invite someone", () => invite(id), "primary")),
    rows(space.members.map(memberRow)),
    ending &&
      section("The whole space", ending, h("p.help", "Deleting it removes all its memories, for every member.")),
  ];
}
