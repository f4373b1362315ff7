// What one of the alarm's views saw: the loop, the frame and the score.

import { apiUrl, get } from "../../api.js";
import { draw, h } from "../../dom.js";
import { onKeys } from "../../keys.js";
import { moment } from "../../time.js";
import { evidenceUrl } from "../../widgets/alarms.js";
import { scoreChart } from "../../widgets/charts.js";
import { button } from "../../widgets/controls.js";
import { boxLayer, frame, maskLayer } from "../../widgets/frame.js";
import { plain, viewName } from "../../words.js";

export function evidence(subject) {
  const element = h("section.evidence");
  const masks = new Map();
  const coverage = new Map();
  let showsMarks = true;

  function toggleMarks() {
    showsMarks = !showsMarks;
    redraw();
  }

  function nextPlume() {
    const { plumes } = subject.alarm;
    subject.choosePlume(plumes[(plumes.indexOf(subject.plume) + 1) % plumes.length]);
  }

  /** The masks join a while after the alarm, and the view may have gone blind since. */
  async function lookUp({ id, view }) {
    const asked = [
      !masks.get(id) &&
        get(subject.path, { plume: id }).then((whole) => masks.set(id, whole.segmentation)),
      view && get(`/coverage/views/${view}`).then((found) => coverage.set(view, found)),
    ];
    await Promise.allSettled(asked);
    redraw();
  }

  function marks(plume) {
    const found = ["smoke", "fire"].filter((kind) => masks.get(plume.id)?.[kind]?.coverage > 0);
    const url = (kind) => apiUrl(`${subject.path}/masks/${kind}.png`, { plume: plume.id });
    return [found.map((kind) => maskLayer(kind, url(kind), plume)), boxLayer(plume.box, plume)];
  }

  function redraw() {
    const { alarm, plume } = subject;
    if (!plume) return draw(element);
    const [loop, url] = ["loop.gif", "keyframe.jpg"].map((name) => evidenceUrl(alarm, plume, name));
    const missing = h("p.blank", "No picture: it is still being made, or has expired.");
    const view = coverage.get(plume.view);
    const tab = (each) =>
      button([viewName(each.view), each.drifted && " (drifted)"], () => subject.choosePlume(each), {
        key: each.id,
        class: "small",
        "aria-pressed": `${each === plume}`,
      });
    draw(
      element,
      alarm.plumes.length > 1 &&
        h(
          "div.tabs",
          { key: "tabs" },
          h("kbd", { title: "Next view" }, "v"),
          alarm.plumes.map(tab),
        ),
      view?.level === "blind" &&
        h(
          "p.notice",
          `This view is now blind (${plain(view.state).toLowerCase()}). The fire may still be burning.`,
        ),
      plume.view &&
        h(
          "figure.loop",
          { key: "loop" },
          loop
            ? h("img", {
                src: loop,
                alt: "The place in close-up, as a loop that ends at the alarm",
              })
            : missing.cloneNode(true),
          scoreChart(plume.looks),
        ),
      h(
        "figure.whole",
        { key: "whole" },
        url
          ? frame(
              { ...plume, url, label: "The frame that confirmed it" },
              showsMarks && marks(plume),
            )
          : missing,
        h(
          "figcaption.row",
          h("span.muted", moment(plume.capture_time)),
          url && h("a", { href: url, target: "_blank" }, "Full size"),
          plume.view && h("a", { href: `/cameras/${plume.view}` }, "This view now"),
          button([h("kbd", { "aria-hidden": "true" }, "m"), "Box and mask"], toggleMarks, {
            class: "small",
            "aria-pressed": `${showsMarks}`,
          }),
        ),
      ),
    );
  }

  onKeys({ m: toggleMarks, v: () => subject.plume && nextPlume() }, subject.signal);
  return {
    element,
    draw() {
      redraw();
      if (subject.plume) lookUp(subject.plume);
    },
  };
}
