// Studies that the service's DICOM node has received. Accession numbers travel in bodies, never in addresses.

import { ask, call, upload } from "./api.js";
import { say } from "./page.js";
import { Study, announce } from "./study.js";

const PAGE = 100;
const MAX_ROWS = 1000;
const ROLES = { frontal: "Frontal", lateral: "Lateral", other: "Not read", waiting: "Waiting" };
const known = new Map();
let listed = [];
let total = 0;
let limit = PAGE;
let underway = new AbortController();

/** A film that was there before stays the same object, and so keeps its picture and its zoom. */
function filmOf(image, images, earlier) {
  const { id, role, leading, reading } = image;
  const alike = images.filter((each) => each.role === role);
  const picture = async () => (await call(`v1/images/${id}/picture`)).blob();
  return Object.assign(earlier.find((film) => film.id === id) ?? { id, picture }, {
    name: alike.length > 1 ? `${ROLES[role]} ${alike.indexOf(image) + 1}` : ROLES[role],
    isRead: leading && role === "frontal",
    ownReading: !leading && role === "frontal" ? reading : null,
    reason: role === "other" ? reading.reason : null,
  });
}

class StoredStudy extends Study {
  #revision = null;
  #loadedRevision = null;
  #loading = null;

  constructor(storeId) {
    super();
    this.storeId = storeId;
  }

  update(row) {
    this.title = row.title;
    this.time = new Date(row.received);
    this.filmCount = row.film_count;
    this.summary = row.summary ?? null;
    this.done = row.done;
    this.failure = row.reason ? { reason: row.reason, refused: true } : null;
    this.#revision = row.revision;
  }

  matches(search) {
    return this.title.toLowerCase().includes(search);
  }

  /** Fetches the reading and the list of films, unless they are those of the latest revision. */
  async load() {
    if (this.#loadedRevision === this.#revision) return;
    await (this.#loading ??= this.#fetch());
  }

  async readWith(fields, signal) {
    return (await upload(`v1/images/${this.films.find((film) => film.isRead).id}/describe`, fields, signal)).json();
  }

  /** The service refuses if the study has changed since it was shown. */
  async setDone(done) {
    await ask(`v1/worklist/${this.storeId}/done`, { done, revision: this.#loadedRevision ?? this.#revision });
    underway.abort();
    this.done = done;
    announce();
  }

  async #fetch() {
    try {
      const { row, reading, images } = await ask(`v1/worklist/${this.storeId}`);
      this.update(row);
      this.#loadedRevision = row.revision;
      this.reading = reading;
      this.described.clear();
      this.films = images.map((image) => filmOf(image, images, this.films));
    } catch (error) {
      this.failure = { reason: error.message, refused: false };
    }
    this.#loading = null;
    announce();
  }
}

/** In the service's order, and then those that must not drop out of reach: the open one, and any with edits. */
export function storedStudies(open) {
  const kept = [...known.values()].filter((study) => study === open || study.hasUncopiedEdits);
  return [...new Set([...listed, ...kept])];
}

export const unlistedCount = () => total - listed.length;
export const isLongest = () => limit >= MAX_ROWS;

export function lengthenList() {
  limit += PAGE;
}

export async function refreshStored(query, openStudy) {
  underway.abort();
  const { signal } = (underway = new AbortController());
  try {
    const answer = await ask("v1/worklist", { ...query, limit }, signal);
    total = answer.total;
    listed = answer.studies.map((row) => {
      if (!known.has(row.id)) known.set(row.id, new StoredStudy(row.id));
      known.get(row.id).update(row);
      return known.get(row.id);
    });
    for (const [id, study] of known) {
      if (study.edits === null && study !== openStudy() && !listed.includes(study)) known.delete(id);
    }
    say("list-problem", "");
    announce();
  } catch (error) {
    if (!signal.aborted) say("list-problem", `The list is not up to date. ${error.message}`);
  }
}
