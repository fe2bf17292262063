// Zoom and pan, by wheel, drag, pinch and keys. The film never leaves its frame.

import { byId } from "./page.js";

const [stage, plate] = [byId("stage"), byId("plate")];
const MAX_ZOOM = 12;
const ARROWS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };
const view = { zoom: 1, x: 0, y: 0 };
const pointers = new Map();

const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

function within(shift, filmLength, stageLength) {
  const spare = Math.max(0, filmLength * view.zoom - stageLength) / 2;
  return clamp(shift, -spare, spare);
}

function pan(x, y) {
  view.x = within(view.x + x, plate.offsetWidth, stage.clientWidth);
  view.y = within(view.y + y, plate.offsetHeight, stage.clientHeight);
  plate.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`;
  stage.classList.toggle("zoomed", view.zoom > 1);
}

/** Zoom about a point, given from the stage's centre, which stays where it is. */
export function zoom(factor, x = 0, y = 0) {
  const before = view.zoom;
  view.zoom = clamp(before * factor, 1, MAX_ZOOM);
  const growth = view.zoom / before - 1;
  pan(growth * (view.x - x), growth * (view.y - y));
}

export const fitFilm = () => zoom(0);

function fromCentre({ clientX, clientY }) {
  const box = stage.getBoundingClientRect();
  return { x: clientX - box.left - box.width / 2, y: clientY - box.top - box.height / 2 };
}

/** The midpoint of the pointers that are down, and how far apart they are. */
function grip() {
  const [first, second = first] = pointers.values();
  return {
    x: (first.x + second.x) / 2,
    y: (first.y + second.y) / 2,
    span: Math.hypot(first.x - second.x, first.y - second.y),
  };
}

stage.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, fromCentre(event));
});
stage.addEventListener("pointermove", (event) => {
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, fromCentre(event));
  const after = grip();
  if (before.span) zoom(after.span / before.span, before.x, before.y);
  pan(after.x - before.x, after.y - before.y);
});
for (const type of ["pointerup", "pointercancel"])
  stage.addEventListener(type, (event) => pointers.delete(event.pointerId));
stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const { x, y } = fromCentre(event);
    // A touchpad sends many small steps, and its pinch comes as a wheel with Ctrl.
    zoom(Math.exp(clamp(-event.deltaY / (event.ctrlKey ? 100 : 500), -0.2, 0.2)), x, y);
  },
  { passive: false },
);
stage.addEventListener("keydown", (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  pan(...ARROWS[event.key]);
});
new ResizeObserver(() => pan(0, 0)).observe(stage);
