// A study on the worklist, with all that the radiologist has done to it. It lives in this page's memory only.

/** Fires "change" whenever a study, or a list of them, has something new to show. */
export const studies = new EventTarget();
export const announce = () => studies.dispatchEvent(new Event("change"));

let made = 0;

export class Study {
  id = `study-${++made}`;
  /** Its number in the service's store, or 0. */
  storeId = 0;
  done = false;
  /** Each has a `name`, `isRead` where the draft comes from it, and `picture()`. A second frontal has its `ownReading`. */
  films = [];
  reading = null;
  /** Why there is no reading: a `reason`, and `refused` where trying again would not help. */
  failure = null;
  described = new Set();
  /** The radiologist's text, while it is not the model's. */
  edits = null;
  /** The reading whose draft those edits began from. */
  editedReading = null;
  reverted = null;
  copied = null;

  get firstFilm() {
    return this.films.find((film) => film.isRead) ?? this.films[0] ?? null;
  }

  /** Whether closing the page would lose work. */
  get hasUncopiedEdits() {
    return this.edits !== null && this.edits !== this.copied;
  }
}
