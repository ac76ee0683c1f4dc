// A long list whose length and place are in the address, so that they survive Back and a reload.

import { parameters, setParameters } from "../core/address.js";
import { staying } from "../core/order.js";
import { paged } from "./states.js";

const MOST_RESTORED = 2000;
const SCROLL_PAUSE_MILLISECONDS = 200;

const whole = (text) => Math.min(Math.max(Number.parseInt(text, 10) || 0, 0), MOST_RESTORED);

let notePlace = () => {};
let pause;
addEventListener("scroll", () => {
  clearTimeout(pause);
  pause = setTimeout(() => notePlace(), SCROLL_PAUSE_MILLISECONDS);
});
addEventListener("click", () => notePlace(), { capture: true });

/** As `paged`. Each row must be drawn with one `.card`. */
export async function placed(size, fetch, draw, nothing) {
  const [{ shown, at }, isHere] = [parameters(), staying()];
  const list = await paged(size, fetch, draw, nothing, Math.max(size, whole(shown)));
  if (list === nothing) return nothing;
  const cards = () => [...list.querySelectorAll(".card")];

  function note() {
    if (!isHere() || !list.isConnected || list.closest(".region[aria-busy=true]")) return;
    const covered = Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    const first = cards().findIndex((card) => card.getBoundingClientRect().bottom > covered);
    setParameters({ ...parameters(), shown: cards().length > size && cards().length, at: first > 0 && first });
  }
  const appearance = new ResizeObserver(() => {
    if (!list.isConnected) return;
    if (whole(at) && !scrollY) (cards()[whole(at)] ?? cards().at(-1))?.scrollIntoView();
    appearance.disconnect();
    notePlace = note;
  });
  appearance.observe(list);
  list.addEventListener("grown", note);
  return list;
}
