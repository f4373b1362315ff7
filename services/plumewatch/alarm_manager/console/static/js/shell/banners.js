// Whatever makes an empty queue mean less than "no fires".

import { withQuery } from "../api.js";
import { draw, h } from "../dom.js";
import { isLost, live } from "../live.js";
import { address } from "../router.js";
import { moment } from "../time.js";

// A few blind views are routine in a large network, and the header counts them.
const MANY_BLIND_SHARE = 0.2;

export function drawBanners() {
  document.body.classList.toggle("lost", isLost());
  draw(document.getElementById("banners"), isLost() ? lost() : [coverage(), receivers()]);
}

function banner(kind, headline, detail, href, linkText) {
  const link = href && h("a", { href }, linkText);
  return h("p.banner", { class: kind }, h("strong", headline), " ", detail, " ", link);
}

function lost() {
  const since = `Nothing here has changed since ${moment(live.contactTime)}, and new alarms will not show.`;
  if (live.failure?.status === 401) {
    return banner(
      "grave",
      "You are signed out.",
      since,
      withQuery("/sign-in", { next: address() }),
      "Sign in",
    );
  }
  const cause = live.failure?.message ?? "the server does not answer";
  return banner("grave", "No connection.", `${since} Trying again: ${cause}.`);
}

function coverage() {
  if (live.healthFailure) return banner("", "Coverage is unknown:", live.healthFailure.message);
  if (!live.coverage) return null;
  const { outage, stale, views, levels } = live.coverage;
  if (outage) {
    const detail = `${outage.cause} Since ${moment(outage.since_time)}.`;
    return banner("grave", "Plumewatch is not watching.", detail, "/cameras", "See the cameras");
  }
  if (stale)
    return banner("grave", "Coverage is out of date.", "Views may be blind without showing it.");
  if (!levels.blind || levels.blind < MANY_BLIND_SHARE * views) return null;
  const headline = `${levels.blind} of ${views} views ${levels.blind === 1 ? "is" : "are"} blind.`;
  const kind = levels.blind >= views / 2 ? "grave" : "";
  return banner(
    kind,
    headline,
    "A fire there raises no alarm.",
    "/cameras?level=blind",
    "See which",
  );
}

function receivers() {
  const names = live.receivers.filter((receiver) => receiver.problem).map(({ name }) => name);
  return (
    names.length > 0 &&
    banner("", "Notices are not reaching", `${names.join(", ")}.`, "/system", "See why")
  );
}
