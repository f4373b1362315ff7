// What every page needs to know now: the active alarms, the coverage, and whether that is current.

import { get, getAll, now } from "./api.js";
import { reloadSite } from "./site.js";
import { every } from "./timers.js";

const POLL_S = 2;
const LOST_AFTER_S = 8;
const changes = new EventTarget();
let revision,
  fetchedAt,
  lastContact = performance.now();

export const live = {
  /** Open ones first, then acknowledged; the newest first within each. Null until loaded. */
  alarms: null,
  coverage: null,
  receivers: [],
  contactTime: now(),
  failure: null,
  healthFailure: null,
};

export function isOpen(alarm) {
  return alarm.state === "ALARM_STATE_OPEN";
}

export function openAlarms() {
  return live.alarms?.filter(isOpen) ?? [];
}

export function isLost() {
  const silentS = (performance.now() - lastContact) / 1000;
  return live.failure?.status === 401 || silentS > LOST_AFTER_S;
}

/** Calls back whenever the list of alarms has been fetched anew. */
export function onAlarms(listener, signal) {
  changes.addEventListener("alarms", listener, { signal });
}

export async function pollAlarms() {
  try {
    const latest = (await get("/alarms", { page_size: 1 })).revision;
    // A plume that is merely seen again does not move the revision.
    if (latest !== revision || performance.now() - fetchedAt > 20_000) {
      const alarms = await getAll("/alarms", "alarms", { state: ["open", "acknowledged"] });
      const raised = (alarm) => Date.parse(alarm.raise_time);
      live.alarms = alarms.sort((a, b) => isOpen(b) - isOpen(a) || raised(b) - raised(a));
      [revision, fetchedAt] = [latest, performance.now()];
      changes.dispatchEvent(new Event("alarms"));
    }
    if (live.failure) await reloadSite();
    [live.failure, live.contactTime, lastContact] = [null, now(), performance.now()];
  } catch (failure) {
    live.failure = failure;
  }
}

async function pollHealth() {
  try {
    const [coverage, { receivers }] = await Promise.all([get("/coverage"), get("/receivers")]);
    Object.assign(live, { coverage, receivers, healthFailure: null });
  } catch (failure) {
    live.healthFailure = failure;
  }
}

export function startPolling() {
  every(POLL_S, pollAlarms);
  every(5, pollHealth);
}
