// The limits of a key: their controls, and their words.

import { h } from "../core/dom.js";
import { commas, field, number } from "./controls.js";
import { suggestions } from "./suggestions.js";

export const LIMITS = "min_trust allowed_tags excluded_tags allowed_classes";

export const limitControls = () => ({
  allowed_tags: commas([], { placeholder: "All tags" }),
  excluded_tags: commas([], { placeholder: "Separated by commas" }),
  min_trust: number(null, { min: 0, max: 1, placeholder: "Any trust" }),
  allowed_classes: commas([], { placeholder: "Memory, Relationship" }),
});

export const limitFields = (controls) =>
  h(
    "div.grid",
    field("Only these tags", controls.allowed_tags, "What it stores gets the first."),
    field("Never these tags", controls.excluded_tags),
    field("Least trust", controls.min_trust, "From 0 to 1. Memories with less are more private, and stay hidden."),
    field("Only these classes", controls.allowed_classes),
    [controls.allowed_tags, controls.excluded_tags].map((each) => suggestions(each, "tags", { several: true })),
  );

export const limitsInWords = ({ min_trust, allowed_tags, excluded_tags, allowed_classes }) => [
  min_trust != null && `trust from ${min_trust}`,
  allowed_tags && `only tagged ${allowed_tags.join(", ")}`,
  excluded_tags && `never tagged ${excluded_tags.join(", ")}`,
  allowed_classes && `only the classes ${allowed_classes.join(", ")}`,
];
