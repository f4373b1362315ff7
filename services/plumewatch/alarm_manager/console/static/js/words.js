// The API's values as an operator reads them.

export const LABELS = {
  wildfire: "Wildfire",
  planned_burn: "Planned burn",
  chimney: "Chimney",
  cloud_or_fog: "Cloud or fog",
  other: "Other",
};

export const STATES = {
  open: "Unacknowledged",
  acknowledged: "Acknowledged",
  resolved: "Resolved",
  dismissed: "Dismissed",
  hidden: "Hidden",
  merged: "Merged",
};

export function stateOf(alarm) {
  return alarm.state.replace("ALARM_STATE_", "").toLowerCase();
}

export function labelOf({ label }) {
  return LABELS[label.replace("LABEL_", "").toLowerCase()] ?? "";
}

/** not_analysed becomes Not analysed. */
export function plain(name) {
  return name[0].toUpperCase() + name.slice(1).toLowerCase().replaceAll("_", " ");
}

export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function viewName(id) {
  return id ? id.replace(/\/main$/, "") : "aerial image";
}

export function alarmName(alarm) {
  return `#${alarm.number} ${alarm.kind === "KIND_FIRE" ? "Flame" : "Smoke"}`;
}

export function seenFrom(alarm) {
  const others = new Set(alarm.plumes.map((plume) => plume.view)).size - 1;
  return viewName(alarm.view) + (others > 0 ? ` and ${others} more` : "");
}

export function distance(metres) {
  return metres < 995 ? `${Math.round(metres / 10) * 10} m` : `${(metres / 1000).toFixed(1)} km`;
}

export function bearingText({ azimuth_deg, error_deg }) {
  const azimuth = ((Math.round(azimuth_deg * 10) % 3600) / 10).toFixed(1).padStart(5, "0");
  return `${azimuth}° ± ${error_deg.toFixed(1)}°`;
}

export function decimalDegrees({ latitude, longitude }) {
  return `${latitude.toFixed(5)}, ${longitude.toFixed(5)}`;
}

/** Degrees and decimal minutes, as aircraft take them. */
export function degreesAndMinutes({ latitude, longitude }) {
  const one = (degrees, [plus, minus]) => {
    const thousandths = Math.round(Math.abs(degrees) * 60_000);
    const minutes = ((thousandths % 60_000) / 1000).toFixed(3).padStart(6, "0");
    return `${Math.floor(thousandths / 60_000)}° ${minutes}′ ${degrees < 0 ? minus : plus}`;
  };
  return `${one(latitude, "NS")}, ${one(longitude, "EW")}`;
}

/** Reads either of those two forms. Null for anything else. */
export function parsePoint(text) {
  const angle = String.raw`([+-]?\d+(?:\.\d+)?)(?:[°\s]+(\d+(?:\.\d+)?)\s*['′’])?[°\s]*`;
  const pattern = new RegExp(`^${angle}([NS])?[,;\\s]+${angle}([EW])?$`);
  const found = pattern.exec(text.trim().toUpperCase().replaceAll("−", "-"));
  if (!found) return null;
  const read = (degrees, minutes = 0, side) => {
    const isNegative = degrees.startsWith("-");
    if (minutes >= 60 || (isNegative && (side === "N" || side === "E"))) return NaN;
    return (
      (Math.abs(degrees) + minutes / 60) * (isNegative || side === "S" || side === "W" ? -1 : 1)
    );
  };
  const [latitude, longitude] = [read(...found.slice(1, 4)), read(...found.slice(4))];
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : null;
}
