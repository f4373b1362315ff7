import { send } from "../api.js";
import { h } from "../dom.js";
import { attempt } from "../shell/toast.js";
import { may } from "../site.js";
import { moment } from "../time.js";
import { count, viewName } from "../words.js";
import { alarmHref, hiddenLink } from "./alarms.js";
import { button, table } from "./controls.js";
import { viewHref } from "./views.js";

const LINKED_ALARMS = 5;

export function exclusionTable(exclusions, refresh, { withViews = false } = {}) {
  async function remove({ id }) {
    if (!confirm("Remove this exclusion? Smoke there will raise alarms again.")) return;
    await attempt(send("DELETE", `/exclusions/${id}`), "Exclusion removed.");
    refresh();
  }

  function ending(each) {
    if (each.end_time)
      return h("span.muted", `Removed by ${each.ended_by}, ${moment(each.end_time)}`);
    return may("configure") && button("Remove", () => remove(each), { class: "small" });
  }

  const rows = exclusions.map((each) => ({
    key: each.id,
    cells: [
      ...(withViews ? [h("a", { href: viewHref(each.view) }, viewName(each.view))] : []),
      [h("p", each.note), h("p.muted", `${each.operator}, ${moment(each.start_time)}`)],
      hiddenLink(each),
      ending(each),
    ],
  }));
  return table([...(withViews ? ["View"] : []), "Why", "Has hidden", ""], rows, "None.");
}

/** Approved only on the view's own page, where its polygon can be seen on the frame. */
export function suggestionCard({ view, polygon, alarm_ids }, refresh) {
  const dismissed = count(alarm_ids.length, "dismissed alarm");
  async function approve({ currentTarget }) {
    currentTarget.disabled = true;
    await attempt(
      send("POST", "/exclusions", { view, polygon, note: `Suggested after ${dismissed}` }),
      "Exclusion saved.",
    );
    refresh();
  }
  const link = (id, at) => [
    " ",
    h("a", { href: alarmHref({ id }), "aria-label": `Dismissed alarm ${at + 1}` }, at + 1),
  ];
  return h(
    "div.notice.stack",
    { key: alarm_ids.at(-1) },
    h(
      "p",
      h("strong", "Suggested: "),
      `the dashed outline holds ${dismissed}. The latest:`,
      alarm_ids.slice(0, LINKED_ALARMS).map(link),
    ),
    may("configure") && h("div", button("Approve", approve)),
  );
}
