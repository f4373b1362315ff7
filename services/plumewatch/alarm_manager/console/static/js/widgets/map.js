// A map that is useful with no tiles: a grid of coordinates, the towers and a scale.
// Leaflet reads a string given as a label as HTML, so labels here are always elements.

import { h } from "../dom.js";
import { site, towers } from "../site.js";

const EARTH_RADIUS_M = 6_371_000;
const MOST_NAMED_TOWERS = 15;
const GRID_STEPS_DEG = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30];

export function latLng({ latitude, longitude }) {
  return L.latLng(latitude, longitude);
}

export class SiteMap {
  element = h("div.map", { role: "group", "aria-label": "Map. North is up." });
  #map;
  #drawn = new Map();
  #bounds;
  #isMovedByHand = false;

  /** Call it once the element is on the page. */
  start(signal) {
    // The wheel is left to scroll the page, and on a phone so is one finger.
    const options = { scrollWheelZoom: false, dragging: !L.Browser.mobile, zoomAnimation: false };
    const map = (this.#map = L.map(this.element, {
      ...options,
      attributionControl: false,
      zoomSnap: 0.25,
      maxZoom: 17,
    }));
    L.control.scale().addTo(map);
    if (site.tile_url) L.tileLayer(site.tile_url).addTo(map);
    this.element.append(
      h("span.map-note", ["North is up", site.tile_credit].filter(Boolean).join(" · ")),
    );
    const grid = L.layerGroup().addTo(map);
    map.on("moveend", () => {
      drawGrid(map, grid);
      const inSight = [...towers().values()].filter((at) => map.getBounds().contains(latLng(at)));
      this.element.classList.toggle("crowded", inSight.length > MOST_NAMED_TOWERS);
    });
    map.fitWorld();
    for (const gesture of ["pointerdown", "keydown"]) {
      this.element.addEventListener(gesture, () => (this.#isMovedByHand = true), { capture: true });
    }
    const resized = new ResizeObserver(() => map.invalidateSize() && this.fit(this.#bounds));
    resized.observe(this.element);
    signal.addEventListener("abort", () => {
      resized.disconnect();
      map.remove();
      this.#map = null;
    });
    this.fit([...towers().values()].map(latLng));
  }

  /** Replaces the layers of this name, unless `data`, which they are made of, is as it was. */
  show(name, data, makeLayers) {
    const [old, text] = [this.#drawn.get(name), JSON.stringify(data)];
    if (!this.#map || old?.text === text) return;
    old?.group.remove();
    const layers = makeLayers(data).flat(Infinity).filter(Boolean);
    this.#drawn.set(name, { text, group: L.layerGroup(layers).addTo(this.#map) });
  }

  /** Frames these points or bounds, unless the operator has taken the map in hand. */
  fit(points) {
    this.#bounds = points;
    if (!points?.length || this.#isMovedByHand) return;
    const bounds = L.latLngBounds(points);
    bounds.extend(bounds.getCenter().toBounds(6000));
    this.#map?.fitBounds(bounds, { padding: [48, 36], animate: false });
  }

  onClick(listener) {
    this.#map.on("click", ({ latlng }) =>
      listener({ latitude: latlng.lat, longitude: latlng.wrap().lng }),
    );
  }
}

export function label(at, className, content) {
  const icon = L.divIcon({
    className: `map-label ${className}`,
    html: h("span", content),
    iconSize: [0, 0],
  });
  return L.marker(at, { icon, interactive: false, keyboard: false });
}

/** Where towers crowd the map, only the `named` keep their names. */
export function towerLayers({ named = [], blind = [] } = {}) {
  return [...towers()].map(([name, place]) => {
    const className = blind.includes(name) ? "tower blind" : "tower";
    return [
      L.circleMarker(latLng(place), { className, radius: 4 }).bindTooltip(h("span", name)),
      label(latLng(place), named.includes(name) ? "tower-name" : "tower-name minor", name),
    ];
  });
}

export function towards(origin, azimuthDeg, metres) {
  const radians = Math.PI / 180;
  const [from, azimuth, arc] = [
    origin.latitude * radians,
    azimuthDeg * radians,
    metres / EARTH_RADIUS_M,
  ];
  const { sin, cos, asin, atan2 } = Math;
  const to = asin(sin(from) * cos(arc) + cos(from) * sin(arc) * cos(azimuth));
  const east = atan2(sin(azimuth) * sin(arc) * cos(from), cos(arc) - sin(from) * sin(to));
  return L.latLng(to / radians, origin.longitude + east / radians);
}

/** The ground from a tower, clockwise from one bearing over `widthDeg`. */
export function wedge(origin, fromDeg, widthDeg, metres, className) {
  const arc = Array.from({ length: 25 }, (_, n) =>
    towards(origin, fromDeg + (widthDeg * n) / 24, metres),
  );
  return L.polygon([latLng(origin), ...arc], { className, interactive: false });
}

export function viewWedge({ place, azimuth_deg, fov_deg }, metres, className) {
  const isAimed = place && fov_deg && azimuth_deg !== null;
  return isAimed && wedge(place, azimuth_deg - fov_deg / 2, fov_deg, metres, className);
}

export function cone({ origin, azimuth_deg, error_deg, range_m }, className) {
  return (
    origin && wedge(origin, azimuth_deg - error_deg, 2 * error_deg, range_m, `cone ${className}`)
  );
}

export function positionLayers(position, className) {
  const options = { className: `position ${className}`, interactive: false };
  return [
    position.error_m > 0 && L.circle(latLng(position), { ...options, radius: position.error_m }),
    L.circleMarker(latLng(position), {
      ...options,
      className: `${options.className} centre`,
      radius: 3,
    }),
  ];
}

function drawGrid(map, grid) {
  grid.clearLayers();
  const bounds = map.getBounds();
  const [west, east, south, north] = [
    bounds.getWest(),
    bounds.getEast(),
    bounds.getSouth(),
    bounds.getNorth(),
  ];
  const step = GRID_STEPS_DEG.find((each) => (each / (east - west)) * map.getSize().x > 90) ?? 90;
  const text = (degrees) => `${+degrees.toFixed(3)}°`;
  const line = (...ends) =>
    L.polyline(ends, { className: "grid", interactive: false }).addTo(grid).bringToBack();
  for (let at = Math.ceil(west / step) * step; at < east; at += step) {
    line([south, at], [north, at]);
    label([north, at], "longitude", text(at)).addTo(grid);
  }
  for (let at = Math.ceil(south / step) * step; at < north; at += step) {
    line([at, west], [at, east]);
    label([at, east], "latitude", text(at)).addTo(grid);
  }
}
