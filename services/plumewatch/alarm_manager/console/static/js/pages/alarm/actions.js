// The operator's verdict. Each button keeps its place and its key, whatever the alarm's state.

import { send } from "../../api.js";
import { draw, h } from "../../dom.js";
import { onKeys } from "../../keys.js";
import { may } from "../../site.js";
import { button } from "../../widgets/controls.js";
import { LABELS, alarmName, labelOf, stateOf } from "../../words.js";

// Crews are told of what is acknowledged, so only a wildfire's label acknowledges.
const DISMISSALS = ["planned_burn", "chimney", "cloud_or_fog", "other"];
const GROUPS = [
  [
    "Take on",
    [
      { key: "a", text: "Acknowledge", state: "acknowledged", from: ["open"] },
      { key: "1", text: LABELS.wildfire, state: "acknowledged", label: "wildfire" },
    ],
  ],
  [
    "Dismiss as",
    DISMISSALS.map((label, at) => ({
      key: `${at + 2}`,
      text: LABELS[label],
      state: "dismissed",
      label,
    })),
  ],
  [
    "Later",
    [
      { key: "r", text: "Resolve", state: "resolved", from: ["acknowledged"] },
      {
        key: "o",
        text: "Reopen",
        state: "open",
        from: ["acknowledged", "resolved", "dismissed", "hidden"],
      },
    ],
  ],
];

export function actionBar(subject) {
  const element = h("div.actions", { hidden: !may("operate") });
  let isBusy = false;

  function applies({ state, label, from }) {
    const now = subject.alarm && stateOf(subject.alarm);
    if (!may("operate") || !now || now === "merged") return false;
    if (from) return from.includes(now);
    return labelOf(subject.alarm) !== LABELS[label] || ![state, "resolved"].includes(now);
  }

  async function act(action) {
    if (isBusy || !applies(action) || !isMeant(subject.alarm, action)) return;
    const { alarm, path } = subject;
    // A label on a resolved alarm only corrects the record.
    const state = action.label && stateOf(alarm) === "resolved" ? undefined : action.state;
    const verb = state === "open" ? "reopened" : (state ?? "labelled");
    const done = `${alarmName(alarm)} ${verb}${action.label ? `: ${action.text.toLowerCase()}` : ""}.`;
    isBusy = true;
    await subject.change(send("PATCH", path, { state, label: action.label }), done);
    isBusy = false;
  }

  function control(action) {
    const isNext = action.state === "acknowledged" && stateOf(subject.alarm) === "open";
    return button(
      [h("kbd", { "aria-hidden": "true" }, action.key), action.text],
      () => act(action),
      { class: isNext && "primary", disabled: !applies(action), "aria-keyshortcuts": action.key },
    );
  }

  const actions = GROUPS.flatMap(([, group]) => group);
  onKeys(
    Object.fromEntries(actions.map((action) => [action.key, () => act(action)])),
    subject.signal,
  );
  const groups = () =>
    GROUPS.map(([name, group]) => h("fieldset", h("legend", name), group.map(control)));
  return { element, draw: () => may("operate") && draw(element, groups()) };
}

/** One stray key must not stand a crew down. */
function isMeant(alarm, { state, text }) {
  if (stateOf(alarm) !== "acknowledged") return true;
  if (state === "resolved") return confirm(`Resolve ${alarmName(alarm)}? It leaves the queue.`);
  if (state !== "dismissed" || labelOf(alarm) !== LABELS.wildfire) return true;
  return confirm(`${alarmName(alarm)} is labelled a wildfire. Dismiss it as “${text}”?`);
}
