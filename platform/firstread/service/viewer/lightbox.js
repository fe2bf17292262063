// The film, and the controls for looking at it.

import { byId } from "./page.js";
import { fitFilm } from "./viewport.js";

const [stage, plate, image] = ["stage", "plate", "film"].map(byId);
const PICTURES_KEPT = 6;
const pictures = new Map();
let shown = null;

const pressed = (id) => byId(id).ariaPressed === "true";

function applyControls() {
  const [brightness, contrast] = [byId("brightness").value, byId("contrast").value];
  image.style.filter = `invert(${+pressed("invert")}) brightness(${brightness}) contrast(${contrast})`;
  stage.classList.toggle("bare", !pressed("overlay"));
}

function reset() {
  byId("brightness").value = byId("contrast").value = 1;
  byId("invert").ariaPressed = "false";
  applyControls();
  fitFilm();
}

/** The last few are kept, so that stepping between films does not wait. */
export function pictureOf(film) {
  const picture = pictures.get(film) ?? film.picture();
  pictures.delete(film);
  pictures.set(film, picture);
  if (pictures.size > PICTURES_KEPT) pictures.delete(pictures.keys().next().value);
  picture.catch(() => pictures.delete(film));
  return picture;
}

/** The last film goes at once, and never arrives late. Throws where this one cannot be shown. */
export async function showPicture(film) {
  shown = film;
  plate.hidden = byId("welcome").hidden = true;
  URL.revokeObjectURL(image.src);
  image.removeAttribute("src");
  reset();
  const picture = film && (await pictureOf(film));
  if (picture && shown === film) image.src = URL.createObjectURL(picture);
}

image.addEventListener("load", () => {
  plate.style.setProperty("--aspect", image.naturalWidth / image.naturalHeight);
  plate.hidden = false;
});
for (const id of ["brightness", "contrast"]) byId(id).addEventListener("input", applyControls);
for (const id of ["invert", "overlay"]) {
  byId(id).addEventListener("click", () => {
    byId(id).ariaPressed = String(!pressed(id));
    applyControls();
  });
}
byId("reset").addEventListener("click", reset);
