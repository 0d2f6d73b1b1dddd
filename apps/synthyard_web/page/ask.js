// Drop files and ask.

import { get, getAll, post, Refusal } from "./api.js";
import { action, el, field, fill, select, text } from "./dom.js";
import { Dropzone } from "./dropzone.js";
import { counted, jobAddress } from "./format.js";
import { keepFresh } from "./live.js";

const NUMBERS = ["exploration_budget", "max_cost_usd", "max_words"];
const TEXTS = ["question", "task", "model", "provider", "persona", "user_instructions", "pool"];

export function askView({ signal }) {
  const outlet = el("div");
  const progress = el("span.soft", { role: "status" });
  const options = el("details.options");
  const corpus = select({ onchange: () => arrange() }, [["", "A new corpus"]]);
  const newName = el("input", { maxlength: 200, placeholder: freshName() });
  const newNameField = field("Its name", newName);
  const dropzone = new Dropzone(signal, () => arrange());
  const hint = el("p.soft.small");
  // A request whose reply was lost can be sent again without making a second job.
  const keys = new Map();
  let choices = null;

  function arrange() {
    newNameField.hidden = Boolean(corpus.value);
    const isAdding = corpus.value && dropzone.count;
    fill(hint, isAdding ? ["The files will be added to ", text(corpus.value), "."] : null);
  }

  async function loadOnce() {
    if (choices) return;
    const [loaded, corpora] = await Promise.all([get("page/data/choices"), getAll("v1/corpora")]);
    choices = loaded;
    corpus.append(...corpora.map(corpusOption));
    fill(options, el("summary", {}, "Options"), optionFields(choices));
  }

  async function uploadFiles() {
    const name = corpus.value || newName.value.trim() || newName.placeholder;
    const total = dropzone.count;
    const report = await dropzone.upload(name, choices.max_upload_mb * 1e6, (done) =>
      fill(progress, `Reading ${counted(total, "file")}…${done ? ` ${done} done.` : ""}`));
    if (report.snapshot_id !== null) {
      [...corpus.options].find((option) => option.value === name)?.remove();
      corpus.append(corpusOption({ name, documents: report.documents }));
      corpus.value = name;
      arrange();
    }
    return report;
  }

  async function submit() {
    await loadOnce();
    if (dropzone.count) {
      const report = await uploadFiles().finally(() => fill(progress));
      if (report.files.some((file) => file.reason)) return fill(outlet, leftOut(report));
    }
    const spec = specOf(new FormData(form), corpus.value);
    if (!spec.corpus && !spec.sources.length) {
      throw new Refusal({ error: "There is nothing to search yet.", fix: "Drop some files, or choose a corpus." });
    }
    const asked = JSON.stringify(spec);
    if (!keys.has(asked)) keys.set(asked, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    const job = await post("v1/jobs", spec, { "Idempotency-Key": keys.get(asked) });
    if (!signal.aborted) location.hash = jobAddress(job.job_id);
  }

  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const form = el("form.card.stack", { onsubmit: action(outlet, submit), onkeydown },
    field("Question", el("textarea.question", {
      name: "question", required: true, rows: 2, maxlength: 20000, dir: "auto",
      placeholder: "What should the document answer?",
    })),
    dropzone.element,
    el("div.fields", {}, field("Corpus", corpus), newNameField),
    hint, options, outlet,
    el("div.row", {}, el("button.primary", {}, "Ask"), progress));
  keepFresh(signal, outlet, 2000, loadOnce);
  return el("div.narrow", {},
    el("h1", {}, "Ask your documents"),
    el("p.lead", {}, "You get a synthesis in which each sentence can be traced to its passage."),
    form);
}

function freshName() {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return `files-${local.toISOString().slice(0, 19).replaceAll(":", "").replace("T", "-")}`;
}

function corpusOption({ name, documents }) {
  return el("option", { value: name }, `${name} (${counted(documents, "document")})`);
}

function optionFields({ model, providers, personas, sources }) {
  const number = (name, placeholder, more = { min: 1 }) => el("input", { name, placeholder, type: "number", ...more });
  const named = (name, first, values) => select({ name }, [["", first], ...values.map((value) => [value])]);
  const tick = (label, attributes) => el("label.tick", {}, el("input", { type: "checkbox", ...attributes }), label);
  return el("div.stack", {},
    el("div.fields", {},
      field("Model", el("input", { name: "model", placeholder: model ?? "None, or anthropic:NAME" })),
      field("Provider", named("provider", "The default", providers)),
      field("Agents", select({ name: "task" }, [["", "One"], ["super_synthesizer", "Several, combined"]])),
      field("Search limit", number("exploration_budget", "20, or 100 for several")),
      field("Cost limit, in USD", number("max_cost_usd", "None", { min: 0, step: "any" })),
      field("Word limit", number("max_words", "None")),
      personas.length > 0 && field("Persona", named("persona", "None", personas)),
      field("Pool", el("input", { name: "pool", placeholder: "default" }))),
    field("Instructions for the model", el("textarea", { name: "user_instructions", rows: 2, dir: "auto" })),
    tick("The agent may ask me questions", { name: "ask", checked: true }),
    sources.map((name) => tick(`Also search ${name}`, { name: "sources", value: name })));
}

function specOf(values, corpus) {
  const spec = { corpus: corpus || null, sources: values.getAll("sources"), ask: values.has("ask") };
  for (const name of [...TEXTS, ...NUMBERS]) {
    const value = values.get(name)?.trim();
    if (value) spec[name] = NUMBERS.includes(name) ? Number(value) : value;
  }
  return spec;
}

function leftOut(report) {
  const next = report.snapshot_id === null ? "Choose other files." : "Press Ask again to go on with what was read.";
  return el("div.notice.warn", { role: "alert" },
    el("p", {}, el("strong", {}, "Not everything could be read. "), next),
    el("ul", {}, report.files.filter((file) => file.reason).map((file) => el("li", {}, text(file.path), ": ", text(file.reason)))));
}
