// One job: its state, its question, its document and its timeline.

import { download, get, path, post, readEvents } from "./api.js";
import { DocumentView } from "./document.js";
import { action, el, fill, problem, prose, redraw, text } from "./dom.js";
import { count, dollars, duration, isUnfinished, jobLink, moment, secondsBetween, statusPill } from "./format.js";
import { keepFresh } from "./live.js";
import { questionForm } from "./question.js";
import { Timeline } from "./timeline.js";

const EXPORTS = [["md", "Markdown"], ["docx", "Word"], ["html", "HTML"], ["json", "JSON"]];

export const jobView = ({ signal, jobId }) => new JobView(jobId, signal).elements;

class JobView {
  #outlet = el("div");
  #heading = el("div.heading");
  #controls = el("div.row");
  #notices = el("div.stack", { "aria-live": "polite" });
  #question = el("div", { "aria-live": "polite" });
  #figures = el("dl.figures");
  #children = el("div");
  #reading = el("div.stack");
  #side = el("div.side.stack");
  #body = el("div.job", { hidden: true }, this.#reading, this.#side);
  #stream = null;
  #hasAllEvents = false;
  #explainedCalls = 0;
  #documentKey = null;
  #id;
  #signal;
  #timeline;
  #soon;

  constructor(id, signal) {
    this.#id = id;
    this.#signal = signal;
    this.#timeline = new Timeline(id);
    this.#side.append(
      el("section.card", { "aria-label": "Spend" }, this.#figures),
      this.#children,
      el("section.card", {}, el("h2.label", {}, "Timeline"), this.#timeline.element));
    this.elements = el("div.stack", {},
      el("div.head.top", {}, this.#heading, this.#controls), this.#outlet, this.#notices, this.#question, this.#body);
    this.#soon = keepFresh(signal, this.#outlet, 2000, () => this.#refresh());
    // A browser has six connections for a server, so a hidden tab gives its own back.
    document.addEventListener("visibilitychange", () => document.hidden && this.#stream?.abort(), { signal });
    signal.addEventListener("abort", () => this.#stream?.abort());
  }

  async #refresh() {
    const job = await get(path`v1/jobs/${this.#id}`);
    if (this.#signal.aborted) return;
    document.title = `${job.question.slice(0, 60)} · Synthyard`;
    this.#follow(job);
    await this.#loadDocument(job).finally(() => this.#draw(job));
    const calls = this.#timeline.toolCalls;
    if (calls === this.#explainedCalls) return;
    this.#timeline.explain(await get(path`page/data/jobs/${this.#id}/calls`));
    this.#explainedCalls = calls;
  }

  #follow(job) {
    const state = `${job.status} ${job.finished_at}`;
    if (this.#stream || document.hidden || this.#hasAllEvents === state) return;
    this.#stream = new AbortController();
    const onEvents = (events) => {
      this.#timeline.add(events);
      this.#soon();
    };
    // A stream that breaks is taken up again, from its last event, at the next refresh.
    readEvents(path`v1/jobs/${this.#id}/events`, this.#timeline.lastId, this.#stream.signal, onEvents)
      .then(() => (this.#hasAllEvents = !isUnfinished(job) && state), () => {})
      .finally(() => (this.#stream = null));
  }

  async #loadDocument(job) {
    const key = job.status === "succeeded" && job.task !== "ingest" ? job.finished_at : null;
    if (key === this.#documentKey) return;
    const synthesis = key && await get(path`page/data/jobs/${this.#id}/document`);
    const view = synthesis && new DocumentView(synthesis, this.#signal);
    this.#documentKey = key;
    this.#side.querySelector(".passage")?.remove();
    fill(this.#reading, view?.element);
    if (view) this.#side.prepend(view.panel);
    this.#timeline.isLive = !view;
  }

  #draw(job) {
    const { status, partial, children, question_for_user: asked } = job;
    this.#body.hidden = false;
    this.#body.classList.toggle("written", Boolean(this.#documentKey));
    redraw(this.#heading, [status, partial, Boolean(asked)], () => heading(job));
    redraw(this.#controls, [status, partial, this.#documentKey], () => this.#buttons(job));
    redraw(this.#notices, [status, job.note, job.error, job.changed_sources], () => notices(job));
    redraw(this.#question, asked?.question_id ?? null, () => asked && questionForm(asked, this.#soon));
    redraw(this.#children, children, childList);
    fill(this.#figures, figures(job, this.#timeline.toolCalls));
  }

  #buttons(job) {
    const button = (label, work, more) => el("button", { onclick: action(this.#outlet, work), ...more }, label);
    const change = (verb) => () => post(path`v1/jobs/${this.#id}/${verb}`).then(this.#soon);
    const save = (format) => () => download(path`v1/jobs/${this.#id}/result`, { format }, `${this.#id}.${format}`);
    if (isUnfinished(job)) return button("Cancel", change("cancel"));
    if (["failed", "cancelled"].includes(job.status)) return button("Retry", change("retry"));
    const isLacking = job.children.some((child) => ["failed", "cancelled"].includes(child.status));
    return [
      isLacking && button("Retry failed children", change("retry")),
      this.#documentKey && el("div.joined", { role: "group", "aria-label": "Download" },
        EXPORTS.map(([format, name]) => button(name, save(format), { title: `Download as ${name}` }))),
    ];
  }
}

function heading(job) {
  const about = [
    job.corpus && ["corpus ", text(job.corpus)],
    (job.model ?? job.provider) && text(job.model ?? job.provider),
    job.batch && ["batch ", text(job.batch)],
    ...Object.entries(job.labels).map(([key, value]) => text(`${key}=${value}`)),
    job.parent_job_id && jobLink(job.parent_job_id, "part of a larger job"),
    job.supersedes && jobLink(job.supersedes, "earlier version"),
    moment(job.created_at),
    el("span.mono", {}, job.job_id),
  ];
  return [
    el("h1", { dir: "auto" }, job.question || "Ingest"),
    el("div.row.about", {}, statusPill(job), about.filter(Boolean).map((part) => el("span.soft", {}, part))),
  ];
}

function notices(job) {
  const warning = (...content) => el("div.notice.warn", {}, el("p", {}, content));
  const [message, ...fix] = job.error?.split("\n") ?? [];
  return [
    job.note && warning(prose(job.note)),
    job.error && (job.status === "failed" ? problem({ message, fix: fix.join("\n") }) : warning(prose(job.error))),
    job.changed_sources.length > 0 && warning("These sources have changed since: ", text(job.changed_sources.join(", "))),
  ];
}

function childList(children) {
  return children.length > 0 && el("section.card", {}, el("h2.label", {}, "Children"),
    el("ol.children", {}, children.map((child) => el("li", {}, jobLink(child.job_id, child.question.split("\n")[0]),
      el("div.row", {}, statusPill(child), el("span.soft", {}, dollars(child.cost_usd, child.cost_is_estimate)))))));
}

function figures(job, toolCalls) {
  const spent = (name) => Object.values(job.spend_by_model).reduce((sum, spend) => sum + spend[name], 0);
  const figure = (name, value, title) => el("div", { title }, el("dt", {}, name), el("dd", {}, value));
  const cached = spent("input_tokens") ? `${Math.round((100 * spent("cache_read_tokens")) / spent("input_tokens"))}%` : "–";
  return [
    figure("Cost", dollars(job.cost_usd, job.cost_is_estimate), "With its children"),
    figure("Tokens", count(job.tokens)),
    figure("Cache hits", cached, "The share of input tokens that were read from the cache"),
    figure("Tool calls", count(toolCalls)),
    figure("Attempts", count(job.attempts)),
    figure("Time", job.started_at ? duration(secondsBetween(job.started_at, job.finished_at ?? Date.now())) : "–"),
  ];
}
