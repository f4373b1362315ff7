// The whole site on one map: where the cameras look, which are blind, and the active alarms.

import { getAll } from "../api.js";
import { draw, h } from "../dom.js";
import { live, onAlarms } from "../live.js";
import { site, towers } from "../site.js";
import { alarmHref } from "../widgets/alarms.js";
import { keepFresh } from "../widgets/controls.js";
import {
  SiteMap,
  cone,
  label,
  latLng,
  positionLayers,
  towards,
  towerLayers,
  viewWedge,
} from "../widgets/map.js";
import { count, stateOf } from "../words.js";

// Drawn at their whole range, 200 views would cover the map.
const VIEW_WEDGE_M = 2500;

export function overviewPage(page, { signal }) {
  const [map, summary] = [new SiteMap(), h("div.row")];
  const legend = h(
    "p.row.legend",
    [
      ["full", "Watching"],
      ["reduced", "Reduced"],
      ["blind", "Blind"],
      ["open", "Unacknowledged"],
      ["acknowledged", "Acknowledged"],
    ].map(([kind, text]) => h("span", { class: kind }, text)),
  );
  page.className = "overview";
  page.append(summary, map.element, legend);
  map.start(signal);
  map.show("districts", site.districts, (districts) =>
    districts.map(({ area }) =>
      L.polygon(area.map(latLng), { className: "district", interactive: false }),
    ),
  );

  function showAlarms() {
    const alarms = (live.alarms ?? []).map((alarm) => ({
      href: alarmHref(alarm),
      number: alarm.number,
      state: stateOf(alarm),
      position: alarm.position,
      bearings: alarm.plumes
        .filter((plume) => plume.bearing?.origin && !plume.drifted)
        .map((plume) => plume.bearing),
    }));
    map.show("alarms", alarms, () => alarms.toReversed().map(alarmLayers));
    const surroundings = [...towers().values()].map((at) => latLng(at).toBounds(VIEW_WEDGE_M));
    map.fit([...surroundings, ...alarms.map(anchor).filter(Boolean)]);
  }

  keepFresh(
    page,
    15,
    async () => {
      const [views, silences] = await Promise.all([
        getAll("/coverage/views", "views"),
        getAll("/silences", "silences"),
      ]);
      const levels = Object.fromEntries(views.map(({ id, level }) => [id, level]));
      map.show("views", levels, () => [
        site.views.map((view) =>
          viewWedge(view, VIEW_WEDGE_M, `view ${levels[view.id] ?? "unknown"}`),
        ),
        towerLayers({
          blind: views.filter((view) => view.level === "blind").map(({ tower }) => tower),
        }),
      ]);
      draw(
        summary,
        h("h1", "Overview"),
        h(
          "span.muted",
          `${count(site.views.length, "view")}, ${count(towers().size, "tower")} on the map`,
        ),
        silences.length > 0 &&
          h("a.chip.reduced", { href: "/silences" }, `${count(silences.length, "silence")} set`),
        !towers().size &&
          h(
            "p.notice",
            "To see bearings and positions, give each camera a latitude, a longitude and an azimuth in the site file.",
          ),
      );
    },
    signal,
  );
  onAlarms(showAlarms, signal);
  showAlarms();
}

/** Its position or, failing that, a place along its bearing to put its name. */
function anchor({ position, bearings: [first] }) {
  if (position) return latLng(position);
  return first && towards(first.origin, first.azimuth_deg, first.range_m / 5);
}

function alarmLayers(alarm) {
  const { href, number, state, position, bearings } = alarm;
  const name = h("a", { href }, `#${number}`);
  return [
    position ? positionLayers(position, state) : bearings.map((bearing) => cone(bearing, state)),
    anchor(alarm) && label(anchor(alarm), `alarm-name ${state}`, name),
  ];
}
