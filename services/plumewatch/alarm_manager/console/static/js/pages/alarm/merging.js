// Saying that two alarms are one fire, or that a plume is another.

import { send } from "../../api.js";
import { draw, h } from "../../dom.js";
import { live } from "../../live.js";
import { may } from "../../site.js";
import { alarmHref } from "../../widgets/alarms.js";
import { button, field, form, panel } from "../../widgets/controls.js";
import { alarmName, seenFrom, stateOf, viewName } from "../../words.js";

export function merging(subject) {
  const [hints, splitting] = [h("div.stack"), h("div")];
  const choice = h("select", { name: "other_id", required: true });
  const chooser = form(
    "form.row.fields",
    merge,
    field("The same fire as", choice),
    h("button", "Merge"),
  );
  const element = panel("One fire, or two?", hints, chooser, splitting);

  function merge({ other_id }) {
    const other = live.alarms.find((each) => each.id === other_id);
    if (!other || !confirm(`Merge ${alarmName(other)} into ${alarmName(subject.alarm)}?`)) return;
    return subject.change(send("POST", `${subject.path}/merge`, { other_id }), "Merged.");
  }

  function split(plume) {
    if (!confirm(`Give what ${viewName(plume.view)} sees an alarm of its own?`)) return;
    subject.change(
      send("POST", `${subject.path}/split`, { plume: plume.id }),
      "It is now its own alarm, in the queue.",
    );
  }

  function redraw() {
    const { alarm, plume } = subject;
    const others = (live.alarms ?? []).filter((each) => each.id !== alarm.id);
    const likely = others.filter(
      (each) => alarm.maybe_same_as.includes(each.id) || each.maybe_same_as.includes(alarm.id),
    );
    const canSplit = plume !== alarm.plumes[0];
    element.hidden = !may("operate") || stateOf(alarm) === "merged" || !(others.length || canSplit);
    chooser.hidden = !others.length;
    const named = (each) => `${alarmName(each)} from ${seenFrom(each)}`;
    const option = (each) => h("option", { key: each.id, value: each.id }, named(each));
    draw(choice, h("option", { value: "" }, "Choose an alarm"), others.map(option));
    draw(
      hints,
      likely.map((each) =>
        h("p", "Its bearing crosses that of ", h("a", { href: alarmHref(each) }, named(each)), "."),
      ),
    );
    draw(
      splitting,
      canSplit &&
        button(`${viewName(plume.view)} sees another fire: split it off`, () => split(plume)),
    );
  }

  return { element, draw: redraw };
}
