import { now } from "../api.js";
import { h, svg } from "../dom.js";
import { hourAndMinute, moment } from "../time.js";
import { plain } from "../words.js";

/** A plume's score, on a scale that always runs from 0 to 1. */
export function scoreChart(looks) {
  if (!looks.length) return null;
  const [first, last] = [looks[0], looks.at(-1)];
  const spanMs = Date.parse(last.time) - Date.parse(first.time) || 1;
  const x = ({ time }) => (100 * (Date.parse(time) - Date.parse(first.time))) / spanMs;
  const points = looks.map((look) => `${x(look)},${100 - 100 * look.score}`);
  const summary = `Score ${first.score.toFixed(2)} at first, ${last.score.toFixed(2)} now`;
  return h(
    "div.score",
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": summary },
      svg("path.half", { d: "M0,50H100" }),
      svg("polyline", { points: points.join(" ") }),
      svg("path.dots", { d: points.map((point) => `M${point}h0`).join("") }),
    ),
    h(
      "p.spread.muted",
      h("span", hourAndMinute(first.time)),
      h("span", "Score ", h("strong", last.score.toFixed(2)), " of 1"),
      h("span", hourAndMinute(last.time)),
    ),
  );
}

/** A view's coverage over the last `hours`. Time with no record stays empty. */
export function coverageBar(periods, hours, caption) {
  const [end, spanMs] = [now(), hours * 3_600_000];
  const x = (time) => Math.max(0, 1000 * (1 - (end - new Date(time ?? end)) / spanMs));
  const block = ({ level, state, start_time, end_time }) =>
    x(end_time) > 0 &&
    svg(
      "rect",
      {
        class: level,
        x: Math.min(x(start_time), 998),
        width: Math.max(x(end_time) - x(start_time), 2),
        height: 1,
      },
      svg("title", `${plain(state)} from ${moment(start_time)}`),
    );
  // Blind spells go on top, so that a short one is never painted over.
  const ordered = periods.toSorted((a, b) => (a.level === "blind") - (b.level === "blind"));
  return h(
    "div.coverage-bar",
    svg(
      "svg",
      {
        viewBox: "0 0 1000 1",
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `Coverage since ${caption}`,
      },
      ordered.map(block),
    ),
    h("p.spread.muted", h("span", caption), h("span", "now")),
  );
}
