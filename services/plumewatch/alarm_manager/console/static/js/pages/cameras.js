// The camera wall: every view's last frame, its age and its state, blind views first.

import { getAll, withQuery } from "../api.js";
import { draw, h } from "../dom.js";
import { ago, moment } from "../time.js";
import { field, form, keepFresh, select } from "../widgets/controls.js";
import { coverageChip, viewHref } from "../widgets/views.js";
import { count, viewName } from "../words.js";

const LEVELS = [
  ["", "Any"],
  ["blind", "Blind"],
  ["reduced", "Reduced"],
  ["unknown", "Starting"],
  ["full", "Watching"],
];

export function camerasPage(page, { query, signal }) {
  const [wall, total] = [h("div.wall"), h("span.muted")];
  const search = h("input", { name: "find", type: "search", value: query.find });
  const level = select("level", LEVELS, query.level);
  const filters = form(
    "form.row.fields",
    show,
    field("View, tower or district", search),
    field("Coverage", level),
  );
  let views = [];
  page.append(h("div.heading", h("div.row", h("h1", "Cameras"), total), filters), wall);

  function show() {
    const wanted = search.value.trim().toLowerCase();
    const shown = views.filter(
      (view) =>
        (!level.value || view.level === level.value) &&
        `${view.id} ${view.tower} ${view.district}`.toLowerCase().includes(wanted),
    );
    total.textContent = `${shown.length < views.length ? `${shown.length} of ` : ""}${count(views.length, "view")}`;
    const none = views.length ? "No view matches." : "No cameras. List them in the site file.";
    draw(wall, shown.length ? shown.map(tile) : h("p.empty", none));
  }

  filters.oninput = () => {
    history.replaceState(
      null,
      "",
      withQuery("/cameras", { find: search.value, level: level.value }),
    );
    show();
  };
  keepFresh(
    page,
    10,
    async () => {
      views = await getAll("/coverage/views", "views");
      show();
    },
    signal,
  );
}

function tile(view) {
  return h(
    "a.tile",
    { key: view.id, class: view.level, href: viewHref(view.id) },
    // Lazy, so that only the frames on the screen are fetched.
    view.frame_url
      ? h("img", { loading: "lazy", src: `${view.frame_url}&width=320`, alt: "" })
      : h("p.blank", "No frame"),
    h(
      "p.spread",
      h("strong", viewName(view.id)),
      h("span.muted", view.frame_time && ago(view.frame_time)),
    ),
    h("p", coverageChip(view)),
    view.level === "blind" && h("p.muted", `Since ${moment(view.since_time)}`),
  );
}
