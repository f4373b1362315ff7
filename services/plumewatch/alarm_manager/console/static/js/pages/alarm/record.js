// Who did what and when, and who was told.

import { getAll, send } from "../../api.js";
import { draw, h } from "../../dom.js";
import { may } from "../../site.js";
import { moment } from "../../time.js";
import { form, noteInput, panel } from "../../widgets/controls.js";
import { decimalDegrees, labelOf, plain } from "../../words.js";

const WITH_LABEL = [
  "ACTION_LABELLED",
  "ACTION_ACKNOWLEDGED",
  "ACTION_DISMISSED",
  "ACTION_RESOLVED",
];

export function record(subject) {
  const [trail, told] = [h("ol.trail", { "aria-label": "Audit trail" }), h("div")];
  const note = noteInput({ required: true, placeholder: "Add a note", "aria-label": "Note" });
  const noting = may("operate") && form("form.joined", addNote, note, h("button", "Add"));

  async function addNote(fields) {
    if (await subject.change(send("PATCH", subject.path, fields), "Note added.")) note.value = "";
  }

  async function redraw() {
    draw(trail, subject.alarm.history.map(entry).reverse());
    try {
      const notices = await getAll("/notices", "notices", { alarm_id: subject.alarm.id });
      draw(
        told,
        notices.length
          ? h("ol.trail", notices.map(delivery))
          : h("p.empty", "No receiver was told."),
      );
    } catch (error) {
      draw(told, h("p.empty", `Unknown: ${error.message}`));
    }
  }

  const element = h(
    "div.columns",
    panel("Audit trail", noting, trail),
    panel("Who was told", told),
  );
  return { element, draw: redraw };
}

function entry(change) {
  const details = [
    WITH_LABEL.includes(change.action) && labelOf(change),
    change.detail,
    change.position && decimalDegrees(change.position),
  ];
  return h(
    "li",
    h("time.muted", moment(change.time)),
    h(
      "div",
      h("strong", plain(change.action.replace("ACTION_", ""))),
      change.operator && ` by ${change.operator}`,
      details.filter(Boolean).map((text) => ` · ${text}`),
      change.note && h("blockquote", change.note),
    ),
  );
}

function delivery({ receiver, title, state, problem, create_time, delivery_time }) {
  const isDelivered = state === "delivered";
  return h(
    "li",
    h("time.muted", moment(delivery_time ?? create_time)),
    h(
      "div",
      h("strong", receiver),
      " ",
      h("span.chip", { class: isDelivered ? "" : "blind" }, plain(state)),
      h("p.muted", title, !isDelivered && problem && ` · ${problem}`),
    ),
  );
}
