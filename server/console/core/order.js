// Answers come in any order, and the person does not wait for them.

import { currentPath } from "./address.js";

/** Each call starts a request, and gives a test of whether that request is still the latest. */
export function latestOnly() {
  let latest = 0;
  return () => {
    const own = ++latest;
    return () => own === latest;
  };
}

/** A test of whether the person is still on the screen that they are on now. */
export function staying() {
  const [path, main] = [currentPath(), document.querySelector("main")];
  return () => main.isConnected && currentPath() === path;
}

let writes = Promise.resolve();

/** Makes `written()` wait for this work, whether it succeeds or fails. */
export function writing(work) {
  writes = Promise.allSettled([writes, work]).then(() => {});
  return work;
}

export const written = () => writes;
