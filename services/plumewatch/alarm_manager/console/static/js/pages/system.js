// Whether notices get through, the feeds for other systems, and the keys.

import { apiUrl } from "../api.js";
import { draw, h } from "../dom.js";
import { live } from "../live.js";
import { moment } from "../time.js";
import { every } from "../timers.js";
import { panel, table } from "../widgets/controls.js";

const ACTIVE = { state: ["open", "acknowledged"] };
const FEEDS = [
  ["Active alarms, as GeoJSON", apiUrl("/alarms.geojson", ACTIVE)],
  ["Acknowledged alarms only, as GeoJSON", apiUrl("/alarms.geojson", { state: "acknowledged" })],
  ["All alarms, as CSV", apiUrl("/alarms.csv")],
  ["The REST API, as OpenAPI", "/openapi.json"],
];
const KEYS = [
  ["n", "Go to the alarm that has waited longest"],
  ["j k", "Down and up the queue"],
  ["a", "Acknowledge"],
  ["1", "Acknowledge as a wildfire"],
  ["2 3 4 5", "Dismiss as a planned burn, a chimney, cloud or fog, or other"],
  ["r o", "Resolve, reopen"],
  ["v", "The next view that sees it"],
  ["m", "Show or hide the box and mask"],
];

export function systemPage(page, { signal }) {
  const receivers = h("div");
  const feed = ([text, href]) =>
    h("li", h("a", { href, target: "_blank" }, text), h("p.muted", href));
  const key = ([keys, text]) =>
    h(
      "li",
      h(
        "span",
        keys.split(" ").map((each) => h("kbd", each)),
      ),
      text,
    );
  page.append(
    h("h1", "System"),
    panel("Receivers", receivers),
    h(
      "div.columns",
      panel("Feeds", h("ul.stack", FEEDS.map(feed))),
      panel("Keys", h("ul.trail", KEYS.map(key))),
    ),
  );
  every(1, () => live.coverage && draw(receivers, receiverTable(live.receivers)), signal);
}

function receiverTable(receivers) {
  const rows = receivers.map((each) => ({
    key: each.name,
    cells: [
      each.name,
      each.problem
        ? [h("span.chip.blind", "Failing"), h("p.muted", each.problem)]
        : h("span.chip", "No problem"),
      [
        each.pending,
        each.oldest_pending_time && h("p.muted", `since ${moment(each.oldest_pending_time)}`),
      ],
      each.set_aside,
      each.last_delivery_time ? moment(each.last_delivery_time) : "never",
    ],
  }));
  const none = "The site file lists none, so alarms reach only this console and the APIs.";
  return table(["Receiver", "State", "Waiting", "Set aside", "Last delivery"], rows, none);
}
