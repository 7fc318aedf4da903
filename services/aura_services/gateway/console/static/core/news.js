// Follows the audit trail, so that screens keep up with colleagues and with the model.

import { noteChange, own } from "./gateway.js";
import { session } from "./session.js";
import { createStore } from "./store.js";

const WAIT_SECONDS = 25;
const PAUSE_MS = 500;
const COMMITS_AT_ONCE = 200;

export const connected = createStore(true);

/** The audit entries that came last. */
export const news = createStore([]);

/** Returns the function that stops it. */
export function followNews() {
  const stopper = new AbortController();
  follow(stopper.signal);
  return () => stopper.abort();
}

async function follow(signal) {
  let since = session.overview.status.position;
  while (!signal.aborted) {
    try {
      const wait = connected.value ? WAIT_SECONDS : 0;
      const { next, items } = await (await own("/audit", { since, wait, commits: COMMITS_AT_ONCE }, { signal })).json();
      since = Number(next ?? since);
      if (!connected.value || items.some((each) => each.name !== "chain.sealed")) {
        noteChange(since, false);
        news.set(items);
      }
      connected.set(true);
    } catch {
      if (!signal.aborted) connected.set(false);
    }
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  }
}
