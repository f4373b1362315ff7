// A picture with things drawn over it, in the picture's own pixels.

import { svg } from "../dom.js";

export function frame({ url, width, height, label }, ...layers) {
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label };
  return svg("svg.frame", attributes, url && stretched(url, width, height), layers);
}

/** `kind` is smoke or fire, and `url` a black and white picture. */
export function maskLayer(kind, url, { width, height }) {
  return svg(
    "g",
    { key: kind },
    svg("mask", { id: `${kind}-mask` }, stretched(url, width, height)),
    svg("rect.mask", { class: kind, width, height, mask: `url(#${kind}-mask)` }),
  );
}

/** It stands off a little, so that its line does not cover a plume of a few pixels. */
export function boxLayer({ x1, y1, x2, y2 }, { width }) {
  const gap = width / 150;
  return svg("rect.box", {
    x: x1 - gap,
    y: y1 - gap,
    width: x2 - x1 + 2 * gap,
    height: y2 - y1 + 2 * gap,
  });
}

/** Corners run from 0 to 1. */
export function polygonLayer(kind, corners, { width, height }) {
  const points = corners.map(({ x, y }) => `${x * width},${y * height}`).join(" ");
  return svg("polygon", { class: kind, points });
}

function stretched(href, width, height) {
  return svg("image", { href, width, height, preserveAspectRatio: "none" });
}
