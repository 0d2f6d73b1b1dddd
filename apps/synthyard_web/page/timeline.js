// A job's events, and its children's, in words.

import { el, fill, text } from "./dom.js";
import { count, counted, dollars, duration, secondsBetween, statusName, statusTone } from "./format.js";

const SHOWN_AT_FIRST = 400;
const COMMON_FIELDS = ["event", "timestamp", "level", "job_id", "event_id", "parent_job_id", "attempt", "worker_id"];
const LEVEL_TONES = { warning: "warn", error: "bad", critical: "bad" };

function launched(event) {
  const prompt = event.system_prompt_applied
    ? `system prompt of ${counted(event.system_prompt_len, "character")}`
    : "no system prompt";
  const verb = event.resumed ? "resumed" : "launched";
  return { title: `${event.task_name === "judge" ? "Judge" : "Agent"} ${verb}`, details: [event.provider_id, event.model, prompt] };
}

function modelCalled(event) {
  const tokens = `${count(event.input_tokens ?? 0)} in, ${count(event.output_tokens ?? 0)} out`;
  const cached = event.cache_read_tokens > 0 && `${count(event.cache_read_tokens)} cached`;
  return { title: "Model call", tone: "model", details: [tokens, cached, dollars(event.cost_usd, event.estimated)] };
}

function toolCalled(event, call) {
  const { outcome, facts } = call ?? event;
  const asked = Object.values(call?.arguments ?? {}).find((value) => typeof value === "string");
  const isUsual = ["ok", "answered"].includes(outcome);
  const answer = call?.answer && `answer: ${call.answer}`;
  return {
    title: el("code", {}, event.tool),
    tone: isUsual ? "busy" : "warn",
    details: [asked && `“${asked}”`, answer, facts > 0 && counted(facts, "fact"), !isUsual && outcome],
  };
}

const WORDS = new Map(Object.entries({
  "job.enqueued": (event) => ({ title: "Enqueued", details: [`pool ${event.pool}`] }),
  "job.started": (event) => ({ title: `Attempt ${event.attempt} started`, details: [`worker ${event.worker_id}`] }),
  "job.waiting": (event) => event.waiting_for === "answer"
    ? { title: "Waiting for an answer", tone: "warn" }
    : { title: `Waiting for ${event.waiting_for}` },
  "job.finished": (event) => ({
    title: statusName(event.status), tone: statusTone(event.status), details: [event.partial && "partial", event.error_kind],
  }),
  "question.answered": () => ({ title: "Answered" }),
  "question.expired": () => ({ title: "No answer came in time", tone: "warn" }),
  "agent.launch": launched,
  "model.call": modelCalled,
  "tool.call": toolCalled,
}));

function otherwise(event) {
  const own = Object.entries(event).filter(([name, value]) => !COMMON_FIELDS.includes(name) && value !== null);
  return { title: event.event, details: own.map(([name, value]) => `${name.replaceAll("_", " ")}: ${value}`) };
}

export class Timeline {
  element = el("div.timeline", { tabindex: 0, role: "group", "aria-label": "Events" });
  #list = el("ol");
  #earlier = el("button", { hidden: true, onclick: () => this.#showAll() });
  #events = [];
  #rows = new Map();
  #calls = [];
  #childNumbers = new Map();
  #most = SHOWN_AT_FIRST;
  #isLive = true;
  #jobId;

  constructor(jobId) {
    this.#jobId = jobId;
    this.element.append(this.#earlier, this.#list);
  }

  get lastId() {
    return this.#events.at(-1)?.event_id ?? 0;
  }

  get toolCalls() {
    return this.#events.filter(({ event }) => event === "tool.call").length;
  }

  /** A live timeline keeps its newest event in view. A finished one is read from its start. */
  set isLive(isLive) {
    this.#isLive = isLive;
    if (!isLive) this.element.scrollTop = 0;
  }

  add(events) {
    this.#events = this.#events.concat(events);
    for (const { job_id: id } of events) {
      if (id !== this.#jobId && !this.#childNumbers.has(id)) this.#childNumbers.set(id, this.#childNumbers.size + 1);
    }
    this.#draw();
  }

  /** Events hold no text, so what each tool was asked comes from the job's trace. */
  explain(calls) {
    this.#calls = calls;
    this.#draw();
  }

  #showAll() {
    this.#most = Infinity;
    this.#draw();
    this.element.focus();
  }

  #draw() {
    const box = this.element;
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
    const unmatched = Map.groupBy(this.#calls, (call) => `${call.job_id} ${call.tool}`);
    const withCalls = this.#events.map((event) =>
      [event, event.event === "tool.call" ? unmatched.get(`${event.job_id} ${event.tool}`)?.shift() : null]);
    const hidden = Math.max(withCalls.length - this.#most, 0);
    fill(this.#earlier, `Show ${counted(hidden, "earlier event")}`).hidden = !hidden;
    fill(this.#list, withCalls.slice(hidden).map(([event, call]) => {
      const key = `${event.event_id} ${Boolean(call)}`;
      if (!this.#rows.has(key)) this.#rows.set(key, this.#row(event, call));
      return this.#rows.get(key);
    }));
    if (isAtEnd && this.#isLive) box.scrollTop = box.scrollHeight;
  }

  #row(event, call) {
    const { title, tone, details = [] } = (WORDS.get(event.event) ?? otherwise)(event, call);
    const child = this.#childNumbers.get(event.job_id);
    const since = duration(secondsBetween(this.#events[0].timestamp, event.timestamp));
    return el(`li.${tone ?? LEVEL_TONES[event.level] ?? "idle"}`, {},
      el("time", { datetime: event.timestamp, title: new Date(event.timestamp).toLocaleString() }, since),
      el("div", {},
        el("strong", {}, title), child && el("span.tag", {}, `Child ${child}`),
        el("div.soft", {}, details.filter(Boolean).map((detail, n) => [n > 0 && " · ", text(detail)]))));
  }
}
