// What the server says of the site and of whoever is signed in.

import { get } from "./api.js";

export const site = await firstAnswer();

/** Nobody may be there to reload a wall screen. */
async function firstAnswer() {
  for (;;) {
    try {
      return await get("/console");
    } catch {
      await new Promise((retry) => setTimeout(retry, 2000));
    }
  }
}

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
