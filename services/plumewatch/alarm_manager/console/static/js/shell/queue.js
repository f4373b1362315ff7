import { draw, h } from "../dom.js";
import { isLost, isOpen, live, openAlarms } from "../live.js";
import { go } from "../router.js";
import { ago } from "../time.js";
import { alarmHref, evidenceUrl } from "../widgets/alarms.js";
import { alarmName, bearingText, distance, labelOf, seenFrom, stateOf } from "../words.js";
import { toast } from "./toast.js";

export function drawQueue() {
  if (!live.alarms) return;
  const [open, taken] = [openAlarms(), live.alarms.filter((alarm) => !isOpen(alarm))];
  draw(
    document.getElementById("queue"),
    h("h2", { key: "open" }, "Unacknowledged", h("span", open.length)),
    open.length ? open.map(card) : h("p.empty", isLost() ? "Unknown: no connection." : "None."),
    taken.length > 0 && h("h2", { key: "taken" }, "Acknowledged", h("span", taken.length)),
    taken.map(card),
  );
}

function card(alarm) {
  const loop = isOpen(alarm) && evidenceUrl(alarm, alarm.plumes[0], "loop.gif", "annotated.jpg");
  return h(
    "a.card",
    {
      key: alarm.id,
      class: stateOf(alarm),
      href: alarmHref(alarm),
      "aria-current": isShown(alarm) && "page",
    },
    loop && h("img", { src: loop, alt: "", loading: "lazy" }),
    h(
      "div",
      h("p.spread", h("strong", alarmName(alarm)), h("span.muted", ago(alarm.raise_time))),
      h("p", seenFrom(alarm)),
      h("p.muted", [where(alarm), alarm.late && "late"].filter(Boolean).join(" · ")),
      !isOpen(alarm) &&
        h("p.muted", [labelOf(alarm), alarm.acknowledgement?.operator].filter(Boolean).join(" · ")),
    ),
  );
}

function where({ position, plumes }) {
  if (position) return position.error_m ? `Located ± ${distance(position.error_m)}` : "Located";
  return plumes[0]?.bearing ? bearingText(plumes[0].bearing) : "No bearing";
}

function isShown(alarm) {
  return location.pathname === alarmHref(alarm);
}

export function goToLongestWaiting() {
  const next = openAlarms().findLast((alarm) => !isShown(alarm));
  if (next) go(alarmHref(next));
  else toast(openAlarms().length ? "No other alarm is waiting." : "No alarm is waiting.");
}

export function step(by) {
  const next = live.alarms?.[live.alarms.findIndex(isShown) + by];
  if (next) go(alarmHref(next));
  document.querySelector("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
}
