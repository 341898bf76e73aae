// Files on their way to a document, one at a time. One that fails waits for another try.

import { ApiError, expected } from "../shell/api.js";
import { language, say } from "../shell/language.js";
import { redraw } from "../shell/view.js";
import { toast } from "../shell/widgets.js";
import { account, pathOf } from "./store.js";

/** @type {Set<Upload>} */
export const uploads = new Set();

/** @type {Promise<unknown>} */
let line = Promise.resolve();

export class Upload {
  /** The part that has been sent, from 0 to 1. */
  progress = 0;
  failure = "";
  canRepeat = false;
  #stopping = new AbortController();
  /** @type {string | null} Once the bytes are there. Attaching one id twice adds one scan. */
  #fileId = null;

  /**
   * @param {import("./store.js").Person} person
   * @param {import("./store.js").Paper} paper
   * @param {File} file
   */
  constructor(person, paper, file) {
    this.place = { screen: "document", personId: person.id, id: paper.id };
    this.path = `${pathOf(person, paper)}/scans`;
    this.file = file;
  }

  start() {
    uploads.add(this);
    this.failure = "";
    line = line.then(() => this.#run()).catch(reportError);
  }

  drop() {
    uploads.delete(this);
    this.#stopping.abort();
  }

  async #run() {
    if (!uploads.has(this)) return;
    const { api, session } = account;
    try {
      this.#fileId ??= await this.#send();
      const body = { fileId: this.#fileId };
      account.keep(await api.write("POST", this.path, { body }), this.place.personId);
      await account.refresh();
      uploads.delete(this);
      toast(say("The scan is added", "Скан добавлен"), "good");
    } catch (caught) {
      const error = session.signal.aborted ? new ApiError(0) : caught;
      expected(error);
      this.canRepeat = error.status !== 422;
      this.failure = explain(error, this.file);
      if (error.status === 401) session.lockOut(error);
      if (error.status === 404) this.#fileId = null;
    }
    redraw();
  }

  async #send() {
    const { name, type, size } = this.file;
    const body = { fileName: name, contentType: type, size };
    /** @type {Api<"UploadView">} */
    const link = await account.api.write("POST", `${this.path}/uploads`, { body });
    await put(link, this.file, this.#stopping.signal, (part) => {
      this.progress = part;
      redraw();
    });
    this.progress = 1;
    redraw();
    return link.fileId;
  }
}

/**
 * `fetch` cannot tell how much it has sent.
 * @param {Api<"UploadView">} link
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(part: number) => void} onProgress
 */
function put({ method, url, headers }, file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    if (signal.aborted) return reject(new ApiError(0));
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries({ ...headers, "Accept-Language": language() })) {
      request.setRequestHeader(name, value);
    }
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(loaded / file.size);
    // A link that is refused, or a body that is cut, only calls for another try.
    request.onloadend = () =>
      request.status === 200 ? resolve(null) : reject(new ApiError(0, request.response));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/**
 * @param {ApiError} error
 * @param {File} file
 */
function explain(error, file) {
  if (!error.errors.some((each) => each.field === "size")) return error.message;
  return file.size
    ? say("The file is larger than 20 MB.", "Файл больше 20 МБ.")
    : say("The file is empty.", "Файл пустой.");
}
