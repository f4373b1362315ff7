// Where the fire is: the map, coordinates to pass on, and placing it by hand.

import { send } from "../../api.js";
import { draw, h } from "../../dom.js";
import { toast } from "../../shell/toast.js";
import { may } from "../../site.js";
import { button, field, form, panel } from "../../widgets/controls.js";
import { SiteMap, cone, latLng, positionLayers, towards, towerLayers } from "../../widgets/map.js";
import {
  bearingText,
  decimalDegrees,
  degreesAndMinutes,
  distance,
  parsePoint,
  stateOf,
} from "../../words.js";

export function whereabouts(subject) {
  const [map, facts] = [new SiteMap(), h("div.stack")];
  const placing = placingForm(subject, map);
  const element = h("div.whereabouts", panel("Where", facts, placing.element), map.element);

  function redraw() {
    const { position, plumes } = subject.alarm;
    const sources = plumes.filter((plume) => plume.bearing && !plume.drifted);
    const bearings = sources.map((plume) => plume.bearing);
    draw(
      facts,
      position ? positionFacts(position) : h("p", whyNoPosition(bearings)),
      bearingList(bearings, position),
    );
    placing.element.hidden = !may("operate") || stateOf(subject.alarm) === "merged";

    const cones = sources.map((plume) => [plume.bearing, plume === subject.plume ? "chosen" : ""]);
    map.show("fire", { cones, position }, () => [
      cones.map((each) => cone(...each)),
      towerLayers({ named: bearings.map(({ tower }) => tower) }),
      position && positionLayers(position, ""),
    ]);
    const placed = bearings.filter(({ origin }) => origin);
    const ends = position
      ? [latLng(position)]
      : placed.map((b) => towards(b.origin, b.azimuth_deg, b.range_m));
    map.fit([...placed.map(({ origin }) => latLng(origin)), ...ends]);
  }

  function start() {
    map.start(subject.signal);
    map.onClick(placing.offer);
  }

  return { element, start, draw: redraw };
}

function positionFacts(position) {
  const basis = {
    POSITION_SOURCE_TOWERS: `from ${position.towers} towers`,
    POSITION_SOURCE_OPERATOR: "placed by hand",
    POSITION_SOURCE_IMAGE: "from an aerial image",
  }[position.source];
  return [
    copyable("Decimal degrees", decimalDegrees(position)),
    copyable("Degrees and minutes", degreesAndMinutes(position)),
    h(
      "p.muted",
      [position.error_m > 0 && `± ${distance(position.error_m)}`, basis, "WGS 84"]
        .filter(Boolean)
        .join(" · "),
    ),
    position.source === "POSITION_SOURCE_TOWERS" &&
      position.towers < 3 &&
      h("p.muted", "Two bearings can cross by chance: check that both views show the same plume."),
  ];
}

function whyNoPosition(bearings) {
  return bearings.length
    ? "No position yet: it takes bearings that cross, from two towers."
    : "No position and no bearing: it is not known where this camera points.";
}

function bearingList(bearings, position) {
  const away = ({ origin }) =>
    origin && position && distance(latLng(origin).distanceTo(latLng(position)));
  const row = (bearing) =>
    h(
      "li",
      h("span", bearing.tower),
      h("strong", bearingText(bearing)),
      h("span.muted", away(bearing)),
    );
  return (
    bearings.length > 0 &&
    h("ul.bearings", { "aria-label": "Bearings from true north" }, bearings.map(row))
  );
}

function copyable(name, text) {
  function copy(event) {
    // The clipboard API is missing on plain HTTP, which an offline control room may well use.
    getSelection().selectAllChildren(event.currentTarget.previousSibling);
    if (document.execCommand("copy")) toast(`Copied ${text}`);
    else toast("The browser would not copy it. It is selected: press Ctrl+C.", true);
  }
  return h(
    "p.spread",
    h("span.coordinates", text),
    button("Copy", copy, { class: "small", "aria-label": `Copy ${name.toLowerCase()}` }),
  );
}

function placingForm(subject, map) {
  const input = h("input", {
    name: "point",
    required: true,
    autocomplete: "off",
    oninput: preview,
  });
  const element = h(
    "details",
    { ontoggle: preview },
    h("summary", "Place or correct it"),
    form(
      "form.stack",
      place,
      field("Click the map, or type latitude, longitude", input),
      h("button", "Save the position"),
    ),
  );

  function preview() {
    const point = element.open ? parsePoint(input.value) : null;
    input.setCustomValidity(
      point ? "" : "Write it as 38.62, -120.41 or as 38° 37.2′ N, 120° 24.6′ W",
    );
    map.element.classList.toggle("picking", element.open);
    map.show("draft", point, () => (point ? positionLayers(point, "draft") : []));
  }

  async function place({ point }) {
    const request = send("PATCH", subject.path, { position: parsePoint(point) });
    if (await subject.change(request, "Position saved.")) [element.open, input.value] = [false, ""];
  }

  function offer(point) {
    if (!element.open) return;
    input.value = decimalDegrees(point);
    preview();
  }

  return { element, offer };
}
