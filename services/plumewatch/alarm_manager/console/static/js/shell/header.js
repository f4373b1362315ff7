import { now } from "../api.js";
import { draw, h } from "../dom.js";
import { isLost, live, openAlarms } from "../live.js";
import { may, site } from "../site.js";
import { moment } from "../time.js";
import { soundState, toggleSound } from "./sound.js";

const PAGES = [
  ["/", "Alarms"],
  ["/cameras", "Cameras"],
  ["/silences", "Silences"],
  ["/exclusions", "Exclusions"],
  ["/history", "History"],
  ["/drone", "Drone", "infer"],
  ["/system", "System"],
];
const SOUND = { on: "Sound on", off: "Sound off", blocked: "Click to allow sound" };

export function drawHeader() {
  const open = openAlarms().length;
  document.title = `${isLost() ? "NO CONNECTION · " : open ? `(${open}) Unacknowledged · ` : ""}Plumewatch`;
  draw(
    document.getElementById("header"),
    h(
      "a.brand",
      { href: "/" },
      h("img", { src: "/static/icon.svg", alt: "" }),
      h("span", "Plumewatch"),
    ),
    h(
      "nav",
      PAGES.map(([href, name, needs]) => may(needs ?? "read") && link(href, name, open)),
    ),
    h(
      "div.standing",
      coverageChip(),
      h(
        "button.small",
        { class: soundState(), onclick: () => toggleSound().then(drawHeader) },
        SOUND[soundState()],
      ),
      h("time", moment(now())),
      site.signed_in &&
        h(
          "form.inline",
          { method: "post", action: "/sign-out" },
          h("span.who", site.name),
          h("button.small", "Sign out"),
        ),
    ),
  );
}

function link(href, name, open) {
  const section = `/${location.pathname.split("/")[1]}`.replace("/alarms", "/");
  const badge = href === "/" && open > 0 && h("span.badge", open);
  return h("a", { href, "aria-current": href === section && "page" }, name, badge);
}

function coverageChip() {
  if (!live.coverage || live.healthFailure || isLost())
    return h("a.chip", { href: "/cameras" }, "Coverage unknown");
  const { views, levels } = live.coverage;
  const worst = ["blind", "unknown", "reduced"].find((level) => levels[level]);
  const words = { blind: "blind", unknown: "starting", reduced: "reduced" };
  const text = worst ? `${levels[worst]} of ${views} ${words[worst]}` : `${views} watching`;
  return h(
    "a.chip",
    { class: worst ?? (views ? "full" : ""), href: "/cameras" },
    views ? text : "No cameras",
  );
}
