// Times are shown in the site's zone or, if the site file names none, in the browser's.

import { now } from "./api.js";
import { site } from "./site.js";

function format(options) {
  const timeZone = site.time_zone || undefined;
  return new Intl.DateTimeFormat("en-US", { timeZone, hourCycle: "h23", ...options });
}

const TWO = "2-digit";
const WALL = format({
  year: "numeric",
  month: TWO,
  day: TWO,
  hour: TWO,
  minute: TWO,
  second: TWO,
  timeZoneName: "short",
});

function parts(time) {
  const found = Object.fromEntries(
    WALL.formatToParts(new Date(time)).map((p) => [p.type, p.value]),
  );
  const { year, month, day, hour, minute, second, timeZoneName: zone } = found;
  return { date: `${year}-${month}-${day}`, minute: `${hour}:${minute}`, second, zone };
}

export function zoneName() {
  return parts(now()).zone;
}

/** 14:05:09 PDT, after its date unless that is today. */
export function moment(time) {
  const { date, minute, second, zone } = parts(time);
  return `${date === parts(now()).date ? "" : `${date} `}${minute}:${second} ${zone}`;
}

export function hourAndMinute(time) {
  return parts(time).minute;
}

export function span(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

export function ago(time) {
  return `${span((now() - new Date(time)) / 1000)} ago`;
}

/** A value for a datetime-local field. */
export function toField(time) {
  const { date, minute } = parts(time);
  return `${date}T${minute}`;
}

/** The instant that a datetime-local field names, in RFC 3339. */
export function fromField(value) {
  if (!value) return undefined;
  const wall = Date.parse(`${value}Z`);
  const offsetAt = (time) => Date.parse(`${toField(time)}Z`) - time;
  // Twice, because the first guess may lie across a change to or from summer time.
  return new Date(wall - offsetAt(wall - offsetAt(wall))).toISOString();
}
