// One alarm: what to do about it, what was seen, where it is, and its record.

import { get } from "../../api.js";
import { draw, h } from "../../dom.js";
import { onAlarms, pollAlarms } from "../../live.js";
import { attempt } from "../../shell/toast.js";
import { ago, moment } from "../../time.js";
import { alarmHref, stateChip } from "../../widgets/alarms.js";
import { keepFresh } from "../../widgets/controls.js";
import { alarmName, labelOf, seenFrom, stateOf } from "../../words.js";
import { actionBar } from "./actions.js";
import { evidence } from "./evidence.js";
import { merging } from "./merging.js";
import { record } from "./record.js";
import { whereabouts } from "./whereabouts.js";

export function alarmPage(page, { parts: [id], signal }) {
  /** Shared by the parts of the page. Each part is an `element` and a `draw` function. */
  const subject = {
    path: `/alarms/${id}`,
    alarm: null,
    plume: null,
    signal,
    choosePlume(plume) {
      subject.plume = plume;
      show(subject.alarm);
    },
    /** Waits for a change to the alarm, and tells whether it was made. */
    async change(request, success) {
      const reply = await attempt(request, success);
      await Promise.all([refresh(), pollAlarms()]);
      return reply;
    },
  };
  const heading = h("div.alarm-heading");
  const parts = [actionBar, evidence, whereabouts, record, merging].map((part) => part(subject));
  const body = h(
    "div.alarm",
    { hidden: true },
    heading,
    parts.map((part) => part.element),
  );
  page.append(body);
  for (const part of parts) part.start?.();

  function show(alarm) {
    subject.alarm = alarm;
    subject.plume = alarm.plumes.find((plume) => plume.id === subject.plume?.id) ?? alarm.plumes[0];
    body.hidden = false;
    draw(heading, headline(alarm));
    for (const part of parts) part.draw();
  }

  const refresh = keepFresh(
    page,
    5,
    async () => {
      const alarm = await get(subject.path);
      // Replies can overtake one another.
      if (Number(alarm.revision) >= Number(subject.alarm?.revision ?? 0)) show(alarm);
    },
    signal,
  );
  onAlarms(refresh, signal);
}

function headline(alarm) {
  const taken = alarm.acknowledgement;
  const facts = [
    `First seen ${moment(alarm.capture_time)}`,
    alarm.view && alarm.last_seen_time && `last seen ${ago(alarm.last_seen_time)}`,
    alarm.districts.join(", "),
    taken && `acknowledged by ${taken.operator}`,
  ];
  return [
    h(
      "div.row",
      h("h1", alarmName(alarm), h("span.muted", ` from ${seenFrom(alarm)}`)),
      stateChip(alarm),
      labelOf(alarm) && h("span.chip", labelOf(alarm)),
      alarm.late && h("span.chip.reduced", "Late: from a backlog"),
    ),
    h("p.muted", facts.filter(Boolean).join(" · ")),
    alarm.merged_into &&
      h(
        "p.notice",
        "This is now part of ",
        h("a", { href: alarmHref({ id: alarm.merged_into }) }, "another alarm"),
        ".",
      ),
    stateOf(alarm) === "hidden" &&
      h("p.notice", "An exclusion or a silence hides this alarm, so nobody was told."),
  ];
}
