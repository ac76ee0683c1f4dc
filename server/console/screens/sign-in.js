import { h, withCode } from "../core/dom.js";
import { field, form, submit, text } from "../parts/controls.js";
import { logo } from "../parts/icons.js";

export function signInPage(problem, useKey) {
  const key = text("", { type: "password", required: true, placeholder: "rem_…" });
  return h(
    "main.sign-in",
    logo(44),
    h("h1", "Sign in to Remember"),
    problem && h("p.problem", { role: "alert" }, withCode(problem)),
    h("p", withCode("Open the link that `remember serve` printed, or run `remember console` for a new one.")),
    form(
      () => useKey(key.value),
      field("Or paste a key", key, "The key is not kept. This browser gets a session that ends within 12 hours."),
      submit("Sign in"),
    ),
  );
}
