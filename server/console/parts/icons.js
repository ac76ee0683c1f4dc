import { h, svg } from "../core/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  search: `${circle(11, 11, 6)}M15.5 15.5 20 20`,
  timeline: `${circle(12, 12, 8)}M12 7.5V12l3 2`,
  conversations: "M4 5.5h16v10.5h-9l-4.5 3.5V16H4zM8 9.5h8M8 12.5h5",
  graph: `${circle(6, 12, 2.5)}${circle(17, 6, 2.5)}${circle(17, 18, 2.5)}M8.3 10.8l6.4-3.6M8.3 13.2l6.4 3.6`,
  inbox: "M4 13l2.5-8h11L20 13v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  sharing: `${circle(9.5, 8.5, 3)}M3.5 19a6 5 0 0 1 12 0M16 6a3 3 0 0 1 0 5.5M18 14.5q2.5 1.5 2.5 4.5`,
  documents: "M6.5 4h7L18 8.5V20H6.5zM13.5 4v4.5H18M9.5 13h5.5M9.5 16h5.5",
  classes: "M4 5.5h16v13H4zM4 10h16M10 10v8.5",
  spaces: "M4 11l8-6.5 8 6.5M6 9.5v10h12v-10M10.5 19.5v-5h3v5",
  templates: "M4.5 4.5h15v5h-15zM4.5 13h6v6.5h-6zM14 14h5.5M14 18h5.5",
  trash: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 12.5h9l1-12.5",
  settings: `M4 8h8M17 8h3M4 16h3M12 16h8${circle(14.5, 8, 2.5)}${circle(9.5, 16, 2.5)}`,
  keys: `${circle(8, 15.5, 4)}M11 12.5 19 4.5M16 7.5l3 3`,
  transfer: "M8 19V5M4.5 8.5 8 5l3.5 3.5M16 5v14M12.5 15.5 16 19l3.5-3.5",
  explorer: "M8.5 7 4 12l4.5 5M15.5 7l4.5 5-4.5 5",
  add: "M12 5v14M5 12h14",
  menu: "M4 7h16M4 12h16M4 17h16",
  lock: "M6 11h12v8.5H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

export const logo = (size) => h("img", { src: import.meta.resolve("../icon.svg"), alt: "", width: size, height: size });
