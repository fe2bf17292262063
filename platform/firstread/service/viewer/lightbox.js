// The film, its heat map, and the controls for looking at them.

import { byId } from "./page.js";

const [stage, plate, film, heat, peak, legend] = ["stage", "plate", "film", "heat", "peak", "heat-legend"].map(byId);
const view = { zoom: 1, x: 0, y: 0 };
const pressed = (id) => byId(id).ariaPressed === "true";

function apply() {
  plate.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`;
  const [brightness, contrast] = [byId("brightness").value, byId("contrast").value];
  film.style.filter = `invert(${+pressed("invert")}) brightness(${brightness}) contrast(${contrast})`;
  stage.classList.toggle("bare", !pressed("overlay"));
}

function reset() {
  Object.assign(view, { zoom: 1, x: 0, y: 0 });
  byId("brightness").value = byId("contrast").value = 1;
  byId("invert").ariaPressed = "false";
  apply();
}

function pan(x, y) {
  Object.assign(view, { x: view.x + x, y: view.y + y });
  apply();
}

/** Zoom about a point, given from the stage's centre, which stays where it is. */
export function zoom(factor, x = 0, y = 0) {
  const change = Math.min(12, Math.max(1, view.zoom * factor)) / view.zoom;
  view.zoom *= change;
  pan((change - 1) * (view.x - x), (change - 1) * (view.y - y));
}

export function clearFilm(name) {
  plate.hidden = byId("welcome").hidden = true;
  URL.revokeObjectURL(film.src);
  film.removeAttribute("src");
  byId("film-name").textContent = name;
  clearHeat();
  reset();
}

export function showFilm(picture) {
  film.src = URL.createObjectURL(picture);
}

function clearHeat() {
  heat.getContext("2d").clearRect(0, 0, heat.width, heat.height);
  peak.hidden = legend.hidden = true;
}

/** The coarse grid, smoothly enlarged to the canvas, as pixels whose red runs from its least value to its greatest. */
function enlarge(grid) {
  const values = grid.flat();
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const small = new OffscreenCanvas(grid[0].length, grid.length);
  const pixels = new ImageData(small.width, small.height);
  values.forEach((value, index) => pixels.data.set([(255 * (value - least)) / (most - least || 1), 0, 0, 255], 4 * index));
  small.getContext("2d").putImageData(pixels, 0, 0);
  const context = heat.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(small, 0, 0, heat.width, heat.height);
  return context.getImageData(0, 0, heat.width, heat.height);
}

export function showHeat(score, [width, height], caption) {
  clearHeat();
  if (!score.heat_map) return;
  const pixels = enlarge(score.heat_map);
  // Every map has a brightest spot, so only a finding that was called gets the warm colours.
  const called = ["present", "indeterminate"].includes(score.call);
  for (let index = 0; index < pixels.data.length; index += 4) {
    const level = pixels.data[index] / 255;
    const colour = called ? [255, 60 + 160 * level ** 2, 20] : [60, 130 + 80 * level, 255];
    pixels.data.set([...colour, 150 * Math.max(0, level - 0.1)], index);
  }
  heat.getContext("2d").putImageData(pixels, 0, 0);
  peak.style.left = `${(100 * (score.peak[0] + 0.5)) / width}%`;
  peak.style.top = `${(100 * (score.peak[1] + 0.5)) / height}%`;
  legend.textContent = caption;
  peak.hidden = legend.hidden = false;
}

film.addEventListener("load", () => {
  plate.style.setProperty("--aspect", film.naturalWidth / film.naturalHeight);
  plate.hidden = false;
});
for (const id of ["brightness", "contrast"]) byId(id).addEventListener("input", apply);
for (const id of ["invert", "overlay"]) {
  byId(id).addEventListener("click", () => {
    byId(id).ariaPressed = String(!pressed(id));
    apply();
  });
}
byId("reset").addEventListener("click", reset);

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const box = stage.getBoundingClientRect();
  const [x, y] = [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
  zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, x, y);
}, { passive: false });
stage.addEventListener("pointerdown", (event) => stage.setPointerCapture(event.pointerId));
stage.addEventListener("pointermove", (event) => {
  if (stage.hasPointerCapture(event.pointerId)) pan(event.movementX, event.movementY);
});
stage.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
  if (!step) return;
  event.preventDefault();
  pan(...step);
});
