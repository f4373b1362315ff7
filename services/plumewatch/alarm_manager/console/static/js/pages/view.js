// One view: its last frame with its exclusions, its coverage history and its alarms.

import { get, getAll, send, withQuery } from "../api.js";
import { draw, h } from "../dom.js";
import { attempt } from "../shell/toast.js";
import { may } from "../site.js";
import { ago, moment, span } from "../time.js";
import { alarmTable } from "../widgets/alarms.js";
import { coverageBar } from "../widgets/charts.js";
import { button, field, form, keepFresh, noteInput, panel, table } from "../widgets/controls.js";
import { exclusionTable, suggestionCard } from "../widgets/exclusions.js";
import { PolygonEditor } from "../widgets/polygon-editor.js";
import { coverageChip } from "../widgets/views.js";
import { viewName } from "../words.js";

const LISTED_PERIODS = 20;

export function viewPage(page, { parts: [view], signal }) {
  const [heading, exclusions, coverage, alarms] = [
    h("div.heading"),
    h("div.stack"),
    h("div.stack"),
    h("div"),
  ];
  const editor = new PolygonEditor();
  const drawing = may("configure")
    ? drawingForm(view, editor, () => refresh())
    : h("p.muted", "Only an admin can change exclusions.");
  const body = h(
    "div.stack",
    { hidden: true },
    heading,
    h("div.columns.wide-left", editor.element, panel("Exclusions", drawing, exclusions)),
    panel("Coverage", coverage),
    panel("Latest alarms", alarms),
  );
  page.append(body);

  const refresh = keepFresh(
    page,
    10,
    async () => {
      const [standing, periods, inForce, { suggestions }, latest] = await Promise.all([
        get(`/coverage/views/${view}`),
        get(`/coverage/views/${view}/history`, { page_size: 1000 }),
        getAll("/exclusions", "exclusions", { view }),
        get("/exclusion-suggestions", { view }),
        get("/alarms", { view, page_size: 10 }),
      ]);
      body.hidden = false;
      draw(heading, headline(standing));
      editor.show(standing.frame_url, { excluded: inForce, suggested: suggestions });
      draw(
        exclusions,
        exclusionTable(inForce, refresh),
        suggestions.map((each) => suggestionCard(each, refresh)),
      );
      draw(coverage, coverageHistory(periods.periods));
      draw(alarms, alarmTable(latest.alarms, "None."));
    },
    signal,
  );
}

function headline(view) {
  const frameTime = view.frame_time
    ? `Last frame ${moment(view.frame_time)}, ${ago(view.frame_time)}`
    : "No frame yet";
  return [
    h(
      "div",
      h("div.row", h("h1", viewName(view.id)), coverageChip(view)),
      h("p.muted", [frameTime, view.cause].filter(Boolean).join(" · ")),
    ),
    may("operate") &&
      h("a.button", { href: withQuery("/silences", { view: view.id }) }, "Silence this view…"),
  ];
}

function drawingForm(view, editor, refresh) {
  const begin = button("Draw an exclusion", () => setDrawing(true));
  const note = noteInput({ required: true, placeholder: "Cement works chimney" });
  const steps = form(
    "form.stack",
    save,
    h(
      "p",
      "Click around the place on the frame. Or move the cross with the arrow keys, and press Enter at each corner.",
    ),
    h("p.muted", "Smoke inside it raises no alarm until it is removed, so keep it small."),
    field("Why", note),
    h(
      "div.row",
      h("button.primary", "Save the exclusion"),
      button("Undo a corner", () => editor.undo()),
      button("Cancel", () => setDrawing(false)),
    ),
  );
  steps.hidden = true;

  function setDrawing(isDrawing) {
    [begin.hidden, steps.hidden, note.value] = [isDrawing, !isDrawing, ""];
    editor.setDrawing(isDrawing);
    if (!isDrawing) begin.focus();
  }

  async function save(fields) {
    if (
      !(await attempt(
        send("POST", "/exclusions", { view, polygon: editor.corners, ...fields }),
        "Exclusion saved.",
      ))
    )
      return;
    setDrawing(false);
    await refresh();
  }

  return h("div", begin, steps);
}

function coverageHistory(periods) {
  const rows = periods
    .slice(0, LISTED_PERIODS)
    .map((period) => ({
      cells: [
        moment(period.start_time),
        period.end_time
          ? span((Date.parse(period.end_time) - Date.parse(period.start_time)) / 1000)
          : "until now",
        coverageChip(period),
        period.cause,
      ],
    }));
  return [
    coverageBar(periods, 24, "24 hours ago"),
    coverageBar(periods, 7 * 24, "7 days ago"),
    table(["From", "For", "State", "Cause"], rows, "Nothing is recorded yet."),
  ];
}
