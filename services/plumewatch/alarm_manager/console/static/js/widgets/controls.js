// Small pieces that many pages use.

import { draw, h } from "../dom.js";
import { every } from "../timers.js";

export function panel(title, ...children) {
  return h("section.panel", h("h2", title), children);
}

export function field(label, control) {
  return h("label", label, control);
}

/** `choices` are pairs of a value and its text. */
export function select(name, choices, chosen) {
  const option = ([value, text]) => new Option(text, value, false, value === chosen);
  return h("select", { name }, choices.map(option));
}

export function noteInput(attributes) {
  return h("input", { name: "note", maxlength: 500, autocomplete: "off", ...attributes });
}

export function button(text, onclick, attributes) {
  return h("button", { type: "button", onclick, ...attributes }, text);
}

/** Calls back with the fields' values, once at a time, so that a double click sends nothing twice. */
export function form(selector, submit, ...children) {
  let isBusy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
    } finally {
      isBusy = false;
    }
  }
  return h(selector, { onsubmit }, children);
}

/** On a phone each row becomes a card, whose cells carry their column's name. */
export function table(columns, rows, whenEmpty) {
  if (!rows.length) return h("p.empty", whenEmpty);
  const row = ({ key, cells }) =>
    h(
      "tr",
      { key },
      cells.map((cell, at) => h("td", { "data-column": columns[at] }, h("div", cell))),
    );
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map((name) => h("th", name)),
      ),
    ),
    h("tbody", rows.map(row)),
  );
}

/** Keeps a page up to date, and says so at its top when it cannot. Returns the refresh. */
export function keepFresh(page, seconds, load, signal) {
  const problem = h("div");
  page.prepend(problem);
  async function refresh() {
    try {
      await load();
      draw(problem);
    } catch (error) {
      if (!signal.aborted) draw(problem, h("p.problem", `Cannot load this page: ${error.message}`));
    }
  }
  every(seconds, refresh, signal);
  return refresh;
}
