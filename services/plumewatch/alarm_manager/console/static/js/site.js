// What the server says of the site and of whoever is signed in.

import { get } from "./api.js";

export const site = await get("/console");

/** The site file may have changed while the server was away. */
export async function reloadSite() {
  Object.assign(site, await get("/console"));
}

/** Only to choose which controls to show: the server does the enforcing. */
export function may(permission) {
  return site.permissions.includes(permission);
}

/** The towers that have a place on the map, by name. */
export function towers() {
  return new Map(site.views.filter((view) => view.place).map((view) => [view.tower, view.place]));
}
