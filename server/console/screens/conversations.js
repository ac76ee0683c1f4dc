// The conversations that were stored, and one of them as a thread.

import { address, currentPath, lastAddress, parameters, setParameters } from "../core/address.js";
import { h, linked } from "../core/dom.js";
import { find } from "../core/finding.js";
import { label, moment, shorten } from "../core/format.js";
import { back, heading } from "../parts/page.js";
import { placed } from "../parts/placed.js";
import { empty } from "../parts/states.js";

const [CONVERSATIONS, MESSAGES] = [20, 100];
const READ_AT_ONCE = 200;
const TURNS_BEFORE = 3;
const MESSAGE = "id content role speaker turn_number conversation_id valid_from context { conversation_title }";
const IN_ORDER = ["turn_number", "valid_from"].map((name) => ({ path: [name], order: "asc" }));
const LATEST_FIRST = ["created_at", "turn_number"].map((name) => ({ path: [name], order: "desc" }));

const allOf = (...operands) => ({ operator: "And", operands: operands.filter(Boolean) });

export const threadAddress = (id, turn) => address(`conversations/${encodeURIComponent(id)}`, { turn });

const titleOf = (message) => message.context?.conversation_title || message.conversation_id;

const speakerOf = ({ speaker, role }) => speaker ?? label(role ?? "memory");

/** The latest message of each of the conversations that follow. */
async function latestMessages(before, wanted) {
  const found = new Map(before.map((message) => [message.conversation_id, message]));
  while (found.size < before.length + wanted) {
    const where = allOf(
      { path: ["conversation_id"], operator: "IsNull", valueBoolean: false },
      found.size > 0 && { path: ["conversation_id"], operator: "ContainsNone", valueText: [...found.keys()] },
    );
    const messages = await find({ where, sort: LATEST_FIRST }, [], READ_AT_ONCE, MESSAGE);
    for (const [id, [latest]] of Map.groupBy(messages, (each) => each.conversation_id)) {
      found.set(id, { ...latest, isLast: false });
    }
    if (messages.length < READ_AT_ONCE) break;
  }
  return [...found.values()].slice(before.length, before.length + wanted);
}

function conversationCard(message) {
  const said = h("p", { dir: "auto" }, `${speakerOf(message)}: ${shorten(message.content, 200)}`);
  const link = h("a.open", { href: threadAddress(message.conversation_id) }, h("h2", h("bdi", titleOf(message))), said);
  return h("li", h("div.card", link, h("div.about", moment(message.valid_from))));
}

export async function conversationsScreen() {
  setParameters(parameters());
  const nothing = empty("No conversations yet", "Those that your apps store, or that you import, will be here.");
  const draw = (messages) => h("ul.cards", messages.map(conversationCard));
  return [heading("Conversations", "The latest first"), await placed(CONVERSATIONS, latestMessages, draw, nothing)];
}

function bubble(message, isSought) {
  const when = h("a", { href: `#/memories/${message.id}` }, moment(message.valid_from));
  return h(
    message.role === "user" ? "li.card.whole.own" : "li.card.whole",
    { "aria-current": isSought && "true" },
    h("div.about", h("strong", h("bdi", speakerOf(message))), when),
    h("p", { dir: "auto" }, linked(message.content)),
  );
}

/** With a `turn` in the address, the thread starts a little before that message. */
export async function threadScreen(id) {
  const [turn, start] = [Number.parseInt(parameters().turn, 10), address(currentPath())];
  const skipsSome = turn - TURNS_BEFORE > 1;
  const where = allOf(
    { path: ["conversation_id"], operator: "Equal", valueText: id },
    skipsSome && { path: ["turn_number"], operator: "GreaterThanEqual", valueInt: turn - TURNS_BEFORE },
  );
  let title = id;
  function draw(messages) {
    title = titleOf(messages.findLast((each) => each.context?.conversation_title) ?? messages[0]);
    return h(
      "ol.thread",
      messages.map((each) => bubble(each, each.turn_number === turn)),
    );
  }
  const fetch = (before, wanted) => find({ where, sort: IN_ORDER }, before, wanted, MESSAGE);
  const nothing = empty("There is no such conversation", "Its messages may have been deleted.");
  const thread = await placed(MESSAGES, fetch, draw, nothing);
  const earlier = skipsSome && h("a.button.more", { href: start }, "Read from the start");
  return [back(lastAddress("conversations"), "Conversations"), heading(title), earlier, thread];
}
