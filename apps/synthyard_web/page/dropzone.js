// Choosing files, and sending them to a corpus.

import { path, post, Refusal } from "./api.js";
import { el, fill, text } from "./dom.js";
import { counted, size } from "./format.js";

const LISTED = 50;
const FILES_PER_REQUEST = 200;
// Room for each file's header in the request.
const BYTES_AROUND_A_FILE = 4000;

export class Dropzone {
  #files = new Map();
  #list = el("ul.files", { "aria-label": "Chosen files" });
  #onChange;

  constructor(signal, onChange) {
    this.#onChange = onChange;
    const input = el("input.unseen", {
      type: "file",
      multiple: true,
      onchange: () => {
        this.#add([...input.files].map((file) => [file.name, file]));
        input.value = "";
      },
    });
    const target = el("label.drop", {}, input,
      el("strong", {}, "Drop files or folders here, or ", el("u", {}, "choose files")),
      el("span.soft", {}, "PDF, Word, PowerPoint, Excel, EPUB, HTML, Markdown, text, CSV or JSONL"));
    this.element = el("div", {}, target, this.#list);
    // On the whole window, or a drop that misses would open the file and lose the form.
    const onDrag = (name, handle) => addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target.classList.toggle("over", name === "dragover");
      handle?.(event);
    }, { signal });
    onDrag("dragover");
    onDrag("dragleave");
    onDrag("drop", async (event) => this.#add(await droppedFiles(event.dataTransfer)));
  }

  get count() {
    return this.#files.size;
  }

  /** Gives the server's last report, with the files of all the requests. */
  async upload(corpus, limitBytes, onProgress) {
    let report = { files: [] };
    for (const batch of inBatches(this.#files, limitBytes)) {
      onProgress(report.files.length);
      const form = new FormData();
      for (const [name, file] of batch) form.append("files", file, name);
      const next = await post(path`v1/corpora/${corpus}/files`, form);
      report = { ...next, files: [...report.files, ...next.files] };
    }
    this.#files.clear();
    this.#draw();
    return report;
  }

  #add(named) {
    for (const [name, file] of named) this.#files.set(this.#freeName(name, file), file);
    this.#draw();
  }

  #freeName(name, file) {
    const isSame = (other) => other.size === file.size && other.lastModified === file.lastModified;
    let free = name;
    for (let n = 2; this.#files.has(free) && !isSame(this.#files.get(free)); n++) {
      free = name.replace(/(\.[^./]*)?$/, ` (${n})$1`);
    }
    return free;
  }

  #draw() {
    const remove = (name) => {
      this.#files.delete(name);
      this.#draw();
      this.element.querySelector("input").focus();
    };
    const rows = [...this.#files].slice(0, LISTED).map(([name, file]) =>
      el("li", {}, text(name), el("span.soft", {}, size(file.size)),
        el("button.quiet", { type: "button", "aria-label": `Remove ${name}`, onclick: () => remove(name) }, "×")));
    fill(this.#list, rows, this.count > LISTED && el("li.soft", {}, `and ${counted(this.count - LISTED, "more file")}`));
    this.#onChange();
  }
}

function inBatches(files, limitBytes) {
  const batches = [];
  let room = 0;
  for (const [name, file] of files) {
    const needed = file.size + BYTES_AROUND_A_FILE;
    if (needed > limitBytes) {
      const fix = "Remove it, use `synthyard ingest`, or raise the server's setting max_upload_mb.";
      throw new Refusal({ error: `${name} is larger than the limit of ${size(limitBytes)}.`, fix });
    }
    if (needed > room || batches.at(-1).length === FILES_PER_REQUEST) {
      batches.push([]);
      room = limitBytes;
    }
    batches.at(-1).push([name, file]);
    room -= needed;
  }
  return batches;
}

async function droppedFiles(transfer) {
  const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesBelow(entry) : [[file.name, file]];
  });
  return (await Promise.all(found)).flat();
}

async function filesBelow(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const readMore = () => new Promise(reader.readEntries.bind(reader));
  const found = [];
  for (let entries = await readMore(); entries.length; entries = await readMore()) {
    for (const below of entries.filter(({ name }) => !name.startsWith("."))) {
      found.push(...(await filesBelow(below)));
    }
  }
  return found;
}
