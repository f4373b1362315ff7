// The exclusions of every view, and the places that are suggested for more.

import { get, getAll } from "../api.js";
import { draw, h } from "../dom.js";
import { keepFresh, panel, table } from "../widgets/controls.js";
import { exclusionTable } from "../widgets/exclusions.js";
import { viewHref } from "../widgets/views.js";
import { count, viewName } from "../words.js";

export function exclusionsPage(page, { signal }) {
  const lists = h("div.stack");
  const about =
    "An exclusion hides one place in one view, such as a chimney. What it hides is still recorded. To draw one, open a view under ";
  page.append(
    h("h1", "Exclusions"),
    h("p.muted", about, h("a", { href: "/cameras" }, "Cameras"), "."),
    lists,
  );

  const refresh = keepFresh(
    page,
    15,
    async () => {
      const [all, { suggestions }] = await Promise.all([
        getAll("/exclusions", "exclusions", { show_ended: true }),
        get("/exclusion-suggestions"),
      ]);
      const rows = suggestions.map(({ view, alarm_ids }) => ({
        cells: [
          viewName(view),
          count(alarm_ids.length, "alarm"),
          h("a", { href: viewHref(view) }, "See it on the frame"),
        ],
      }));
      const listed = (exclusions) => exclusionTable(exclusions, refresh, { withViews: true });
      draw(
        lists,
        panel(
          "Suggested",
          table(
            ["View", "Dismissed at one place", ""],
            rows,
            "None. A place is suggested once its alarms keep being dismissed.",
          ),
        ),
        panel("In force", listed(all.filter((each) => !each.end_time))),
        panel("Removed", listed(all.filter((each) => each.end_time))),
      );
    },
    signal,
  );
}
