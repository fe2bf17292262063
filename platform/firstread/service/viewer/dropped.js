// Studies from files that were dropped on the page or chosen in its dialog.

import { ask, upload } from "./api.js";
import { setup } from "./setup.js";
import { Study, announce } from "./study.js";

const READ_AT_ONCE = 2;
const STORED_AS = "Firstread-Study";
const all = [];
const queue = [];
let readers = 0;

const megabytes = (bytes) => `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`;

function refuse(reason) {
  throw Object.assign(new Error(reason), { answer: { status: "refused" } });
}

class DroppedStudy extends Study {
  ids = {};
  #file;
  #loading = null;

  constructor(file, time) {
    super();
    this.time = time;
    this.#file = file;
    this.films = [{ name: file.name, isRead: false, picture: async () => (await this.#send("v1/preview")).blob() }];
  }

  get title() {
    return this.ids.accession_number || this.#file.name;
  }

  get summary() {
    return this.reading;
  }

  get filmCount() {
    return this.films.length;
  }

  matches(search) {
    return [this.title, ...this.films.map((film) => film.name)].some((text) => text.toLowerCase().includes(search));
  }

  load() {
    return (this.#loading ??= this.#read());
  }

  async readWith(fields, signal) {
    return (await this.#send("v1/read", { heat_maps: true, ...fields }, signal)).json();
  }

  async setDone(done) {
    if (this.storeId) await ask(`v1/worklist/${this.storeId}/done`, { done });
    this.done = done;
    announce();
  }

  async #send(path, fields, signal) {
    // A service that turns an upload away midway may cut the connection before its reason arrives.
    const [size, limit] = [this.#file.size, setup.limits.image_bytes];
    if (size > limit) refuse(`This file has ${megabytes(size)}, and the limit is ${megabytes(limit)}.`);
    await this.#file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => refuse("The file has been moved or changed. Open it again."));
    return upload(path, { image: this.#file, ...fields }, signal);
  }

  async #read() {
    if (this.failure) {
      this.failure = null;
      announce();
    }
    try {
      const response = await this.#send("v1/read", { heat_maps: true });
      this.storeId = Number(response.headers.get(STORED_AS));
      this.reading = await response.json();
      this.ids = this.reading.ids ?? {};
      this.films[0].isRead = true;
    } catch ({ message, answer, headers }) {
      this.storeId = Number(headers?.get(STORED_AS));
      this.failure = { reason: message, refused: answer?.status === "refused" };
      this.ids = answer?.ids ?? {};
      if (!this.failure.refused) this.#loading = null;
    }
    joinFilms(this.ids.study_uid);
    announce();
  }
}

/** A film that was refused, such as a lateral, joins the film of its study that was read. */
function joinFilms(uid) {
  const related = all.filter((study) => uid && study.ids.study_uid === uid && !study.joined);
  const read = related.find((study) => study.reading);
  for (const study of related.filter((each) => read && each.failure?.refused)) {
    read.films.push(Object.assign(study.films[0], { reason: study.failure.reason }));
    study.joined = read;
  }
}

async function readQueue() {
  if (readers === READ_AT_ONCE) return;
  readers++;
  while (queue.length) await queue.shift().load();
  readers--;
}

function enqueue(waiting) {
  for (const study of waiting) {
    queue.push(study);
    readQueue();
  }
}

export const droppedStudies = () => all.filter((study) => !study.joined);

/** Lists the files and starts to read them. Gives the first one's study. */
export function addFiles(files) {
  const now = new Date();
  const added = files.map((file) => new DroppedStudy(file, now));
  all.push(...added);
  enqueue(added);
  return added[0];
}

export const retryDropped = () => enqueue(all.filter((study) => study.failure && !study.failure.refused));

async function filesUnder(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [folder, files] = [entry.createReader(), []];
  const nextEntries = () => new Promise((resolve, reject) => folder.readEntries(resolve, reject));
  for (let entries = await nextEntries(); entries.length; entries = await nextEntries()) {
    const images = entries.filter(({ name }) => !name.startsWith(".") && name !== "DICOMDIR");
    files.push(...(await Promise.all(images.map(filesUnder))).flat());
  }
  return files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

/** The files of a drop, with those inside its folders. */
export async function filesOf(transfer) {
  const found = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : item.getAsFile();
    });
  return (await Promise.all(found)).flat();
}
