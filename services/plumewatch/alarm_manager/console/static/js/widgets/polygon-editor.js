// A view's frame with its polygons, on which another can be drawn by pointer or by keyboard.

import { draw, h, svg } from "../dom.js";
import { polygonLayer } from "./frame.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const UNIT = { width: 1, height: 1 };

export class PolygonEditor {
  /** From 0 to 1 across and down the frame. */
  corners = [];
  element = h("div.editor", {
    onclick: (event) => this.#clicked(event),
    onkeydown: (event) => this.#pressed(event),
  });
  #url;
  #polygons = {};
  #cursor = null;

  /** `polygons` holds lists of anything that has a `polygon`, by the class to draw them in. */
  show(url, polygons) {
    // The picture holds still under someone who is drawing.
    if (!this.#cursor || !this.#url) this.#url = url;
    this.#polygons = polygons;
    this.#draw();
  }

  setDrawing(isDrawing) {
    [this.corners, this.#cursor] = [[], isDrawing ? { x: 0.5, y: 0.5 } : null];
    this.element.classList.toggle("picking", isDrawing);
    this.element.tabIndex = isDrawing ? 0 : -1;
    if (isDrawing) this.element.focus();
    this.#draw();
  }

  undo() {
    this.corners.pop();
    this.#draw();
  }

  #clicked({ clientX, clientY }) {
    if (!this.#cursor) return;
    const { left, top, width, height } = this.element.getBoundingClientRect();
    this.#moveTo((clientX - left) / width, (clientY - top) / height);
    this.#addCorner();
  }

  #pressed(event) {
    if (!this.#cursor) return;
    const [arrow, step] = [ARROWS[event.key], event.shiftKey ? 0.05 : 0.01];
    if (arrow) this.#moveTo(this.#cursor.x + step * arrow[0], this.#cursor.y + step * arrow[1]);
    else if (event.key === "Enter" || event.key === " ") this.#addCorner();
    else if (event.key === "Backspace") this.undo();
    else return;
    event.preventDefault();
  }

  #moveTo(x, y) {
    const inside = (share) => Math.round(Math.min(Math.max(share, 0), 1) * 10_000) / 10_000;
    this.#cursor = { x: inside(x), y: inside(y) };
    this.#draw();
  }

  #addCorner() {
    const { x, y } = this.#cursor;
    // People close a polygon with a double click, or on its first corner. Neither adds one.
    const isRepeat = this.corners.some((corner) => Math.hypot(corner.x - x, corner.y - y) < 0.008);
    if (this.#url && !isRepeat) this.corners.push(this.#cursor);
    this.#draw();
  }

  #draw() {
    if (!this.#url) return draw(this.element, h("p.blank", "This view has sent no frame yet."));
    const cursor = this.#cursor;
    draw(
      this.element,
      h("img", { src: this.#url, alt: "The view's last frame" }),
      svg(
        "svg",
        { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
        Object.entries(this.#polygons).map(([kind, list]) =>
          list.map(({ polygon }) => polygonLayer(kind, polygon, UNIT)),
        ),
        cursor && [
          svg("path.cross", { d: `M${cursor.x},0V1M0,${cursor.y}H1` }),
          polygonLayer("draft", this.corners, UNIT),
          svg("path.dots", { d: this.corners.map(({ x, y }) => `M${x},${y}h0`).join("") }),
        ],
      ),
    );
  }
}
