import { h } from "../dom.js";
import { plain } from "../words.js";

export function viewHref(id) {
  return `/cameras/${id}`;
}

export function coverageChip({ level, state }) {
  return h("span.chip", { class: level }, level === "blind" && "Blind: ", plain(state));
}
