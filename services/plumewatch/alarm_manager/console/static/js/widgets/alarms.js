import { apiUrl, withQuery } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../time.js";
import { STATES, alarmName, count, decimalDegrees, labelOf, seenFrom, stateOf } from "../words.js";
import { table } from "./controls.js";

/** The path of its page and, under /api/v1, of its record. */
export function alarmHref({ id }) {
  return `/alarms/${encodeURIComponent(id)}`;
}

/** The first of these files that the plume has. */
export function evidenceUrl(alarm, plume, ...names) {
  const name = names.find((each) => plume?.evidence.includes(each));
  return name && apiUrl(`${alarmHref(alarm)}/evidence/${name}`, { plume: plume.id });
}

export function stateChip(alarm) {
  return h("span.chip", { class: stateOf(alarm) }, STATES[stateOf(alarm)]);
}

/** Leads to the alarms that an exclusion or a silence hides. */
export function hiddenLink({ id, hidden_count }) {
  const href = withQuery("/history", { state: "hidden", hidden_by: id });
  return hidden_count ? h("a", { href }, count(hidden_count, "alarm")) : "nothing";
}

export function alarmTable(alarms, whenEmpty) {
  const rows = alarms.map((alarm) => ({
    key: alarm.id,
    cells: [
      h("a", { href: alarmHref(alarm) }, alarmName(alarm)),
      moment(alarm.capture_time),
      seenFrom(alarm),
      stateChip(alarm),
      labelOf(alarm),
      alarm.position && decimalDegrees(alarm.position),
    ],
  }));
  return table(["Alarm", "First seen", "Seen from", "State", "Label", "Position"], rows, whenEmpty);
}
