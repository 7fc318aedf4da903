// Requests to the gateway.

import { asked, queryOf } from "./address.js";
import { language, session, token } from "./session.js";
import { createStore } from "./store.js";

export const LARGEST_PAGE = 1000;

/** Counts the times that the cortex is known to have changed. `own` marks a change that this tab made. */
export const changes = createStore({ count: 0, own: false });

/** The token that the gateway last refused. */
export const refusedToken = createStore(null);

export class Problem extends Error {
  constructor(status, body = {}) {
    super(body.detail);
    this.status = status;
    this.body = body;
  }
}

export function noteChange(position, own = true) {
  session.position = Math.max(session.position, position ?? 0);
  changes.set({ count: changes.value.count + 1, own });
}

export async function request(path, query = {}, options = {}) {
  const used = token.value;
  const headers = { Authorization: `Bearer ${used}`, "Accept-Language": language, ...options.headers };
  // A header cannot hold other letters, and fetch would fail as if the server were down.
  const response = /^[!-~]+$/.test(used)
    ? await fetch(`v1/${path}?${queryOf(query)}`, { ...options, headers }).catch(() => null)
    : new Response("{}", { status: 401 });
  if (!response) throw new Problem(0);
  if (response.status === 401) refusedToken.set(used);
  if (!response.ok) throw new Problem(response.status, await response.json().catch(() => ({})));
  return response;
}

/** A day means by the end of it, so that what began during the day is seen on it. */
export function times() {
  const byItsEnd = (moment, fraction) => (moment?.length === 10 ? `${moment}T23:59:59${fraction}` : moment);
  return { valid_at: byItsEnd(asked("valid"), ""), known_at: byItsEnd(asked("known"), ".999999") };
}

export const part = (name) => encodeURIComponent(name).replaceAll(".", "%2E");
export const own = (path, query, options) => request(`cortexes/${part(session.cortex)}${path}`, query, options);
export const read = (path, query, options) => own(path, { after: session.position, ...times(), ...query }, options);

/** JSON.parse would round a long number, and a person approves exactly what is shown. */
export function parseExactly(text) {
  return JSON.parse(text, (_, value, context) => {
    const isLong = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return isLong && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
  });
}

export const get = async (path, query, options) => parseExactly(await (await read(path, query, options)).text());

/** Every page of a list, as of one position. */
export async function getAll(path, query) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...query, limit: LARGEST_PAGE, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export async function write(method, path, body) {
  try {
    const written = await (await own(path, {}, { method, body: body && JSON.stringify(body) })).json();
    noteChange(written.position);
    return written;
  } catch (error) {
    if (error.status === 409) noteChange(); // someone else has been there first
    throw error;
  }
}

export const post = (path, body = {}) => write("POST", path, body);
