// Draws a memory in the middle, its neighbours around it, and theirs beyond. Positions are percentages of the frame.

import { fill, h, svg } from "../core/dom.js";
import { nameOf, shorten, words } from "../core/format.js";

// A phone has room for one ring, whose places keep clear of the middle row.
const NARROW = { most: 6, angles: [-90, 90, -40, 140, 40, -140], radius: [44, 40] };
const WIDE = { most: 8, inner: [25, 27], outer: [42, 43], mostBeyond: 12, spread: 24 };

const narrowScreen = matchMedia("(max-width: 68rem)");

const at = (degrees, /** @type {number[]} */ [across, down]) => ({
  x: 50 + across * Math.cos((degrees * Math.PI) / 180),
  y: 50 + down * Math.sin((degrees * Math.PI) / 180),
});

/** By memory, the memories that share a relationship with it, each with the strongest that they share. */
function linksOf(relationships) {
  const links = new Map();
  for (const relationship of relationships.toSorted((a, b) => b.strength - a.strength)) {
    for (const { id } of relationship.memories) {
      const own = links.get(id) ?? links.set(id, new Map()).get(id);
      for (const memory of relationship.memories) {
        if (memory.id !== id && !own.has(memory.id)) own.set(memory.id, { memory, relationship });
      }
    }
  }
  return (id) => [...(links.get(id)?.values() ?? [])];
}

function layOut(centre, around, narrow) {
  const nodes = new Map([[centre.id, { memory: centre, ring: "centre", x: 50, y: 50 }]]);
  const near = around(centre.id).slice(0, (narrow ? NARROW : WIDE).most);
  const angleOf = (place) => (narrow ? NARROW.angles[place] : (360 * place) / near.length - 50);
  near.forEach(({ memory }, place) => {
    nodes.set(memory.id, { memory, ring: "near", ...at(angleOf(place), narrow ? NARROW.radius : WIDE.inner) });
  });
  if (narrow) return nodes;
  near.forEach(({ memory: parent }, place) => {
    const room = Math.min(3, Math.floor(WIDE.mostBeyond / near.length));
    const beyond = around(parent.id)
      .filter(({ memory }) => !nodes.has(memory.id))
      .slice(0, room);
    beyond.forEach(({ memory }, index) => {
      const angle = angleOf(place) + WIDE.spread * (index - (beyond.length - 1) / 2);
      nodes.set(memory.id, { memory, ring: "far", ...at(angle, WIDE.outer) });
    });
  });
  return nodes;
}

function placed(element, { x, y }) {
  Object.assign(element.style, { left: `${x}%`, top: `${y}%` });
  return element;
}

function drawing(centre, around) {
  const nodes = layOut(centre, around, narrowScreen.matches);
  const edges = [];
  const kinds = new Map(around(centre.id).map(({ memory, relationship }) => [memory.id, relationship.type]));
  for (const [id, from] of nodes) {
    for (const { memory, relationship } of around(id)) {
      const to = nodes.get(memory.id);
      if (!to || id > memory.id) continue;
      const central = [id, memory.id].includes(centre.id);
      const ends = { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%` };
      edges.push(svg(central ? "line.central" : "line", { ...ends, "stroke-width": 1 + 2 * relationship.strength }));
    }
  }
  function node({ memory, ring, x, y }) {
    const unseen = around(memory.id).filter((each) => !nodes.has(each.memory.id)).length;
    const href = `#/${ring === "centre" ? "memories" : "graph"}/${memory.id}`;
    // On its line, a label would lie under a node whenever two names are long.
    const kind = ring === "near" && h("small.kind", words(kinds.get(memory.id)));
    const more = unseen > 0 && h("small", `${unseen} more`);
    return placed(
      h(`a.node.${ring}`, { href, title: shorten(memory.content, 200) }, kind, h("bdi", nameOf(memory)), more),
      {
        x,
        y,
      },
    );
  }
  return [svg("svg", { "aria-hidden": "true" }, edges), [...nodes.values()].map(node)];
}

export function drawGraph(centre, relationships) {
  const [frame, around] = [h("div.graph"), linksOf(relationships)];
  narrowScreen.onchange = () => fill(frame, drawing(centre, around));
  return fill(frame, drawing(centre, around));
}
