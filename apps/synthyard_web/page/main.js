// Shows the view that the address names.

import { keepToken } from "./api.js";
import { askView } from "./ask.js";
import { el, field, fill, problem } from "./dom.js";
import { jobView } from "./job.js";
import { jobsView } from "./jobs.js";
import { launchesView } from "./launches.js";
import { poolsView } from "./pools.js";

const VIEWS = new Map([["ask", askView], ["jobs", jobsView], ["pools", poolsView], ["launches", launchesView]]);
const main = document.querySelector("main");
let showing = new AbortController();

function show() {
  const [place, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, jobId] = place.split("/");
  const section = VIEWS.has(name) ? name : "ask";
  const query = Object.fromEntries(new URLSearchParams(search));
  showing.abort();
  showing = new AbortController();
  for (const link of document.querySelectorAll(".bar nav a")) {
    const isHere = link.hash === `#/${section}`;
    link.ariaCurrent = isHere ? "page" : null;
    if (isHere) document.title = `${link.textContent} · Synthyard`;
  }
  const view = section === "jobs" && jobId ? jobView : VIEWS.get(section);
  fill(main, view({ signal: showing.signal, query, jobId }));
}

function navigate() {
  // A filter changes the address, and the keyboard should stay on it.
  const filter = main.contains(document.activeElement) ? document.activeElement.id : "";
  show();
  (document.getElementById(filter) ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function askForToken({ detail: wasWrong }) {
  showing.abort();
  const input = el("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "current-password" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(input.value.trim());
    navigate();
  };
  fill(main, el("form.card.stack.narrow", { onsubmit },
    el("h1", {}, "This yard needs a token"),
    el("p.soft", {}, "Give the server's SYNTHYARD_API_TOKEN. It is kept until you close this tab."),
    wasWrong && problem({ message: "That token is wrong." }),
    field("Token", input),
    el("div", {}, el("button.primary", {}, "Open"))));
  input.focus();
}

addEventListener("hashchange", navigate);
addEventListener("tokenneeded", askForToken);
show();
