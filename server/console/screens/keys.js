import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { mayManage, refresh, state } from "../core/state.js";
import { button, checkbox, field, text, time, values } from "../parts/controls.js";
import { clientConfigurations, copyable, oauthAddress } from "../parts/connecting.js";
import { confirmation, dialog } from "../parts/dialogs.js";
import { cautions } from "../parts/terms.js";
import { LIMITS, limitControls, limitFields, limitsInWords } from "../parts/key-limits.js";
import { dotted, heading, none, row, rows, section } from "../parts/page.js";
import { region } from "../parts/states.js";

const KEYS = `{ apiKeys { id label read_only agent oauth session created_at expires_at ${LIMITS} } }`;
const CREATE = "mutation($input: ApiKeyInput!) { createApiKey(input: $input) { secret } }";

function showOnce(secret, warnings) {
  const body = [
    copyable("Key", secret, "It is not shown again. Send it as “Authorization: Bearer …”."),
    cautions(warnings),
    region(() => clientConfigurations(secret)),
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

const ENDINGS = {
  session: ["End this session?", "That browser is signed out at once."],
  oauth: [
    "Disconnect this app?",
    "It stops working at once. What it has stored stays. To come back, it must ask you again.",
  ],
  key: ["Revoke this key?", "Whatever uses it stops working at once, as do sessions that were started with it."],
};

const kindOf = (key) => (key.session ? "session" : key.oauth ? "oauth" : "key");

async function revoke(key) {
  const action = () => one("mutation($id: String!) { revokeApiKey(id: $id) { id } }", { id: key.id });
  const [title, effect] = ENDINGS[kindOf(key)];
  if (await confirmation(title, effect, "Revoke", action)) refresh();
}

function keyRow(key) {
  const isThis = key.id === state.me.key_id;
  const name = key.session ? (isThis ? "This browser" : "Another session") : key.label || "Unnamed key";
  const limits = dotted(
    key.oauth && "OAuth",
    key.agent && "Agent",
    key.read_only && "Read-only",
    ...limitsInWords(key),
  );
  const details = dotted(
    limits || "Full access",
    `${key.oauth ? "allowed" : "made"} ${moment(key.created_at)}`,
    key.expires_at && `${key.oauth ? "its present sign-in ends" : "ends"} ${moment(key.expires_at)}`,
  );
  return row(
    [h("bdi", name), h("code", key.id)],
    [details],
    mayManage() && !isThis && button("Revoke", () => revoke(key), "danger"),
  );
}

export async function keysScreen() {
  const { key, oauth, session } = Object.groupBy(await one(KEYS), kindOf);
  const listed = (keys, nothing) => (keys ? rows(keys.map(keyRow)) : none(nothing));
  return [
    heading(
      "Keys",
      "To connect an assistant or an app, make it a key of its own",
      mayManage() && button("New key", create, "primary"),
    ),
    listed(key, "You have no keys."),
    section(
      "Connected apps",
      mayManage() && button("Connect an app", oauthAddress),
      listed(oauth, "None. An app that takes no key, such as a hosted assistant, asks you to let it in."),
    ),
    section("Sessions", null, listed(session, "None.")),
  ];
}
