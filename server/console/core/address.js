// The address's fragment: a path that names the screen, and after a "?" what is chosen on it. No server is sent it.

const lastSeen = new Map();

export const currentPath = () => location.hash.replace(/^#\/?/, "").split("?")[0];

/** @returns {Record<string, string>} */
export const parameters = () => Object.fromEntries(new URLSearchParams(location.hash.split("?").slice(1).join("?")));

/** Empty values are left out. */
export function address(path, values = {}) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return `#/${path}${query && `?${query}`}`;
}

/** Makes these the screen's parameters, without drawing it again and without a step for Back. */
export function setParameters(values) {
  lastSeen.set(currentPath(), address(currentPath(), values));
  history.replaceState(null, "", lastSeen.get(currentPath()));
}

/** The way back to a list as it was left. */
export const lastAddress = (path) => lastSeen.get(path) ?? address(path);
