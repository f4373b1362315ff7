// Every alarm on record. The filters stand in the address, so a search can be shared.

import { apiUrl, get, withQuery } from "../api.js";
import { draw, h } from "../dom.js";
import { go } from "../router.js";
import { site } from "../site.js";
import { fromField, zoneName } from "../time.js";
import { alarmTable } from "../widgets/alarms.js";
import { field, form, keepFresh, select } from "../widgets/controls.js";
import { LABELS, STATES, viewName } from "../words.js";

const PAGE_SIZE = 50;

export function historyPage(page, { query: { page_token, ...query }, signal }) {
  const districts = new Set([
    ...site.views.map((view) => view.district),
    ...site.districts.map(({ name }) => name),
  ]);
  districts.delete("");
  const choice = (name, choices, any = "Any") => select(name, [["", any], ...choices], query[name]);
  const time = (name) => h("input", { name, type: "datetime-local", value: query[name] });
  const filters = form(
    "form.row.fields",
    (fields) => go(withQuery("/history", fields)),
    field("State", choice("state", Object.entries(STATES), "Any not hidden")),
    field("Label", choice("label", Object.entries(LABELS))),
    field(
      "View",
      choice(
        "view",
        site.views.map(({ id }) => [id, viewName(id)]),
      ),
    ),
    districts.size > 0 &&
      field(
        "District",
        choice(
          "district",
          [...districts].sort().map((name) => [name, name]),
        ),
      ),
    field(`From (${zoneName()})`, time("since")),
    field(`Before (${zoneName()})`, time("until")),
    h("button", "Filter"),
  );
  const [results, feeds] = [h("section.panel"), h("div.row")];
  const narrowed =
    query.hidden_by &&
    h(
      "p.notice",
      "Only what one exclusion or silence hid. ",
      h("a", { href: "/history?state=hidden" }, "Show all hidden alarms"),
    );
  page.append(h("div.heading", h("h1", "History"), feeds), filters, narrowed || "", results);

  keepFresh(
    page,
    15,
    async () => {
      const wanted = { ...query, since: fromField(query.since), until: fromField(query.until) };
      const { alarms, next_page_token } = await get("/alarms", {
        ...wanted,
        page_token,
        page_size: PAGE_SIZE,
      });
      const feed = (name) =>
        h(
          "a.button",
          { href: apiUrl(`/alarms.${name.toLowerCase()}`, wanted), download: true },
          name,
        );
      draw(feeds, h("span.muted", "Download as"), feed("CSV"), feed("GeoJSON"));
      draw(
        results,
        alarmTable(alarms, "No alarm matches."),
        (page_token || next_page_token) &&
          h(
            "div.row",
            page_token && h("a.button", { href: withQuery("/history", query) }, "Newest"),
            next_page_token &&
              h(
                "a.button",
                { href: withQuery("/history", { ...query, page_token: next_page_token }) },
                "Older",
              ),
          ),
      );
    },
    signal,
  );
}
