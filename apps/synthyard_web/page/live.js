// Keeping a view fresh while it is on the screen.

import { fill, problem } from "./dom.js";

const LEAST_GAP_MS = 200;
const offline = document.getElementById("offline");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Call `refresh` now and at intervals, never two at once, until the signal aborts.
 * Gives a function that asks for the next call to come soon.
 */
export function keepFresh(signal, outlet, everyMs, refresh) {
  let isWanted = false;
  let wake = () => {};
  let hasFailed = false;
  const soon = () => {
    isWanted = true;
    wake();
  };

  async function once() {
    try {
      await refresh();
      offline.hidden = true;
      if (hasFailed) fill(outlet);
      hasFailed = false;
    } catch (error) {
      if (signal.aborted) return;
      offline.hidden = !error.mayPass;
      if (error.mayPass) fill(offline, `${error.message} Trying again…`);
      else if (!hasFailed) fill(outlet, problem(error));
      hasFailed ||= !error.mayPass;
    }
  }

  (async () => {
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      isWanted = false;
      if (isFirst || !document.hidden) await once();
      await pause(LEAST_GAP_MS);
      if (!isWanted) await Promise.race([pause(everyMs), new Promise((resolve) => (wake = resolve))]);
    }
  })();
  document.addEventListener("visibilitychange", soon, { signal });
  return soon;
}
