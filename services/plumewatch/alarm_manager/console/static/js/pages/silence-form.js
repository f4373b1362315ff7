import { now, send } from "../api.js";
import { h } from "../dom.js";
import { attempt } from "../shell/toast.js";
import { site } from "../site.js";
import { fromField, toField, zoneName } from "../time.js";
import { field, form, noteInput, select } from "../widgets/controls.js";
import { decimalDegrees, parsePoint, viewName } from "../words.js";

const DEFAULT_HOURS = 4;
const KINDS = [
  ["area", "An area on the map"],
  ["sector", "A sector from a tower"],
  ["view", "A whole view"],
];

/** `preview` is told of the place as it is being entered. */
export function silenceForm(view, preview, refresh) {
  const kind = select("kind", KINDS, view ? "view" : "area");
  const corners = h("textarea", { name: "corners", rows: 4, required: true });
  const degrees = (name) =>
    h("input", { name, type: "number", min: 0, max: 360, step: "any", required: true });
  const time = (name, attributes) => h("input", { name, type: "datetime-local", ...attributes });
  const towerNames = [...new Set(site.views.map(({ tower }) => tower))].sort();
  const places = {
    area: h(
      "fieldset.stack",
      field("Corners: click the map, or type latitude, longitude on each line", corners),
      h(
        "p.muted",
        "It hides only fires that towers place inside it. For smoke that one tower sees, use a sector.",
      ),
    ),
    sector: h(
      "fieldset.row.fields",
      field(
        "Tower",
        select(
          "tower",
          towerNames.map((name) => [name, name]),
        ),
      ),
      field("From bearing", degrees("from_deg")),
      field("Clockwise to", degrees("to_deg")),
    ),
    view: h(
      "fieldset",
      field(
        "View",
        select(
          "view",
          site.views.map(({ id }) => [id, viewName(id)]),
          view,
        ),
      ),
    ),
  };
  const element = form(
    "form.stack",
    create,
    field("What to silence", kind),
    Object.values(places),
    h(
      "div.row.fields",
      field(`From (${zoneName()}; empty is now)`, time("start")),
      field(
        `Until (${zoneName()})`,
        time("end", { required: true, value: toField(now() + DEFAULT_HOURS * 3_600_000) }),
      ),
    ),
    field("Why", noteInput({ required: true, placeholder: "Planned burn, permit 1207" })),
    h("div", h("button.primary", "Set the silence")),
  );
  element.oninput = changed;

  function points() {
    return corners.value
      .split("\n")
      .filter((line) => line.trim())
      .map(parsePoint);
  }

  function place() {
    const { view, tower, from_deg, to_deg } = Object.fromEntries(new FormData(element));
    if (kind.value === "sector")
      return { sector: { tower, from_deg: Number(from_deg), to_deg: Number(to_deg) } };
    return kind.value === "view" ? { view } : { area: points().filter(Boolean) };
  }

  function changed() {
    for (const [name, fields] of Object.entries(places))
      fields.hidden = fields.disabled = name !== kind.value;
    corners.setCustomValidity(points().includes(null) ? "Write each corner as 38.62, -120.41" : "");
    preview(place());
  }

  async function create({ start, end, note }) {
    const silence = { ...place(), note, start_time: fromField(start), end_time: fromField(end) };
    if (!(await attempt(send("POST", "/silences", silence), "Silence set."))) return;
    element.reset();
    changed();
    await refresh();
  }

  function offer(point) {
    if (kind.value !== "area") return;
    corners.value = `${corners.value.trim()}\n${decimalDegrees(point)}`.trim();
    changed();
  }

  return { element, offer, changed };
}
