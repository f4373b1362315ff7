// The silences in force, to come and past, with a map of where they apply.

import { get, getAll, now, send } from "../api.js";
import { draw, h } from "../dom.js";
import { attempt } from "../shell/toast.js";
import { may, site } from "../site.js";
import { moment } from "../time.js";
import { hiddenLink } from "../widgets/alarms.js";
import { button, keepFresh, panel, table } from "../widgets/controls.js";
import { SiteMap, latLng, towerLayers, viewWedge, wedge } from "../widgets/map.js";
import { decimalDegrees, viewName } from "../words.js";
import { silenceForm } from "./silence-form.js";

export function silencesPage(page, { query, signal }) {
  const [map, current, past] = [new SiteMap(), h("div"), h("div")];
  const preview = (draft) => map.show("draft", draft, () => [shape(draft, "draft")]);
  const creating = may("operate") && silenceForm(query.view, preview, () => refresh());
  page.append(
    h("h1", "Silences"),
    h(
      "p.muted",
      "A silence hides new alarms in one place until a set time, as for a planned burn. What it hides is still recorded.",
    ),
    panel("In force and to come", current),
    h("div.columns", creating && panel("New silence", creating.element), map.element),
    panel("Ended lately", past),
  );
  map.start(signal);
  map.show("towers", null, () => towerLayers());
  if (creating) {
    map.onClick(creating.offer);
    creating.changed();
  }

  async function end(silence) {
    await attempt(send("DELETE", `/silences/${silence.id}`), "Silence ended.");
    refresh();
  }

  const refresh = keepFresh(
    page,
    10,
    async () => {
      const [set, latest] = await Promise.all([
        getAll("/silences", "silences"),
        get("/silences", { show_ended: true }),
      ]);
      const ended = latest.silences.filter(({ id }) => !set.some((each) => each.id === id));
      draw(
        current,
        silenceTable(
          set,
          (each) => may("operate") && button("End now", () => end(each), { class: "small" }),
        ),
      );
      draw(
        past,
        silenceTable(
          ended,
          (each) => each.ended_by && h("span.muted", `Ended by ${each.ended_by}`),
        ),
      );
      map.show("silences", set, () => set.map((each) => shape(each, "excluded")));
    },
    signal,
  );
}

function silenceTable(silences, lastCell) {
  const rows = silences.map((each) => ({
    key: each.id,
    cells: [
      place(each),
      [h("p", each.note), h("p.muted", each.operator)],
      [
        moment(each.start_time),
        Date.parse(each.start_time) > now() && !each.ended_by && h("p.muted", "not yet begun"),
      ],
      moment(each.end_time),
      hiddenLink(each),
      lastCell(each),
    ],
  }));
  return table(["Where", "Why", "From", "Until", "Has hidden", ""], rows, "None.");
}

function place({ view, sector, area }) {
  if (sector) return `${sector.tower}, ${sector.from_deg}° to ${sector.to_deg}°`;
  return view ? `All of ${viewName(view)}` : `An area by ${decimalDegrees(area[0])}`;
}

function shape({ view, sector, area }, className) {
  if (area?.length) return L.polygon(area.map(latLng), { className, interactive: false });
  const isOnTower = ({ id, tower }) => [tower, id.split("/")[0]].includes(sector?.tower);
  const aim = site.views.find((each) => each.place && (each.id === view || isOnTower(each)));
  if (!aim) return null;
  if (!sector) return viewWedge(aim, aim.range_m, className);
  const widthDeg = sector.to_deg - sector.from_deg + (sector.to_deg < sector.from_deg ? 360 : 0);
  return wedge(aim.place, sector.from_deg, widthDeg, aim.range_m, className);
}
