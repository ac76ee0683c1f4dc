// What another user shares with this one.

import { one } from "../core/api.js";
import { h } from "../core/dom.js";
import { mayWrite } from "../core/state.js";
import { button } from "../parts/controls.js";
import { ACCESS } from "../parts/granting.js";
import { memoryList } from "../parts/memory-list.js";
import { editText } from "../parts/others-memories.js";
import { back, heading } from "../parts/page.js";
import { READABLE, restOf } from "../parts/readable.js";
import { empty } from "../parts/states.js";

export async function sharedScreen(tenant) {
  const all = await one("{ sharedWithMe { owner_user_id trust_level access_level } }");
  const access = all.find((each) => each.owner_user_id === tenant);
  const top = (text) => [back("#/sharing", "Sharing"), heading(`Shared by ${tenant}`, text)];
  if (!access) return [top(), empty("Nothing to see", "You have no access to their memories, or it has ended.")];

  function below(memory, reload) {
    const edit = async () =>
      (await editText(memory, tenant, `${tenant} can see that you changed it, and undo it.`)) && reload();
    return [restOf(memory), mayWrite() && access.access_level !== "read" && h("div.actions", button("Edit", edit))];
  }
  const nothing = empty("Nothing to see", "Your grant reaches none of their memories.");
  return [
    top(`Level ${access.trust_level} · ${ACCESS[access.access_level]}`),
    memoryList({ tenant }, { nothing, actions: [], fields: READABLE, below }),
  ];
}
