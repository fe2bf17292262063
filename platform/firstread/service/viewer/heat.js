// A finding's heat map and its peak, over the film.

import { byId } from "./page.js";

const [heat, peak, legend] = ["heat", "peak", "heat-legend"].map(byId);
const context = heat.getContext("2d", { willReadFrequently: true });

export function clearHeat() {
  context.clearRect(0, 0, heat.width, heat.height);
  peak.hidden = legend.hidden = true;
}

/** The coarse grid, smoothly enlarged to the canvas, as pixels whose red runs from its least value to its greatest. */
function enlarge(grid) {
  const values = grid.flat();
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const small = new OffscreenCanvas(grid[0].length, grid.length);
  const pixels = new ImageData(small.width, small.height);
  values.forEach((value, index) =>
    pixels.data.set([(255 * (value - least)) / (most - least || 1), 0, 0, 255], 4 * index),
  );
  small.getContext("2d").putImageData(pixels, 0, 0);
  context.imageSmoothingQuality = "high";
  context.drawImage(small, 0, 0, heat.width, heat.height);
  return context.getImageData(0, 0, heat.width, heat.height);
}

/** Every map has a brightest spot, so only a finding that is a concern gets the `warm` colours. */
export function showHeat(score, [width, height], warm, caption) {
  clearHeat();
  if (!score.heat_map) return;
  const pixels = enlarge(score.heat_map);
  for (let index = 0; index < pixels.data.length; index += 4) {
    const level = pixels.data[index] / 255;
    const colour = warm ? [255, 60 + 160 * level ** 2, 20] : [60, 130 + 80 * level, 255];
    pixels.data.set([...colour, 150 * Math.max(0, level - 0.1)], index);
  }
  context.putImageData(pixels, 0, 0);
  peak.style.left = `${(100 * (score.peak[0] + 0.5)) / width}%`;
  peak.style.top = `${(100 * (score.peak[1] + 0.5)) / height}%`;
  legend.textContent = caption;
  peak.hidden = legend.hidden = false;
}
