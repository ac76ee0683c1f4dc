import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { mayManage, refresh, state } from "../core/state.js";
import { button, checkbox, field, text, time, values } from "../parts/controls.js";
import { confirmation, dialog } from "../parts/dialogs.js";
import { cautions } from "../parts/granting.js";
import { LIMITS, limitControls, limitFields, limitsInWords } from "../parts/key-limits.js";
import { dotted, heading, none, row, rows, section } from "../parts/page.js";

const KEYS = `{ apiKeys { id label read_only agent oauth session created_at expires_at ${LIMITS} } }`;
const CREATE = "mutation($input: ApiKeyInput!) { createApiKey(input: $input) { secret } }";

function showOnce(secret, warnings) {
  const box = text(secret, { readonly: true, class: "secret", onfocus: () => box.select() });
  // The clipboard is there only on loopback and HTTPS.
  const copy =
    navigator.clipboard &&
    button("Copy", async () => (await navigator.clipboard.writeText(secret), (copy.textContent = "Copied")));
  const body = [
    field("Key", box, "It is not shown again. Send it as “Authorization: Bearer …”."),
    cautions(warnings),
    h("div.actions", copy),
  ];
  return dialog("Your new key", body, { verb: "Done", cancel: null });
}

async function create() {
  const controls = {
    label: text("", { required: true }),
    agent: checkbox(true),
    read_only: checkbox(false),
    expires_at: time(),
    ...limitControls(),
  };
  const body = [
    field("What it is for", controls.label),
    field("For an agent", controls.agent, "Whatever would show your memories to someone more waits for your approval."),
    field("Read-only", controls.read_only, "It can change nothing."),
    limitFields(controls),
    field("Ends at", controls.expires_at, "Leave it empty for a key that works until it is revoked."),
  ];
  /** @type {{secret: string} | undefined} */
  let made;
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const action = async () => (made = await one(CREATE, { input: values(controls) }, { onWarning }));
  if (!(await dialog("New key", body, { verb: "Make the key", action }))) return;
  await showOnce(made.secret, warnings);
  refresh();
}

async function revoke({ id, session }) {
  const action = () => one("mutation($id: String!) { revokeApiKey(id: $id) { id } }", { id });
  const effect = session
    ? "That browser is signed out at once."
    : "Whatever uses it stops working at once, as do sessions that were started with it.";
  if (await confirmation(session ? "End this session?" : "Revoke this key?", effect, "Revoke", action)) refresh();
}

function keyRow(key) {
  const isThis = key.id === state.me.key_id;
  const name = key.session ? (isThis ? "This browser" : "Another session") : key.label || "Unnamed key";
  const limits =
    dotted(key.oauth && "OAuth", key.agent && "Agent", key.read_only && "Read-only", ...limitsInWords(key)) ||
    "Full access";
  const details = dotted(limits, `made ${moment(key.created_at)}`, key.expires_at && `ends ${moment(key.expires_at)}`);
  return row(
    [name, h("code", key.id)],
    [details],
    mayManage() && !isThis && button("Revoke", () => revoke(key), "danger"),
  );
}

export async function keysScreen() {
  const all = await one(KEYS);
  const keys = all.filter((key) => !key.session);
  return [
    heading(
      "Keys",
      "Each app and agent signs in with a key of its own",
      mayManage() && button("New key", create, "primary"),
    ),
    keys.length ? rows(keys.map(keyRow)) : none("You have no keys."),
    section("Sessions", null, rows(all.filter((key) => key.session).map(keyRow))),
  ];
}
