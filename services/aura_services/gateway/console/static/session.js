// Who is signed in, where and when they are looking, and requests to the gateway.

export const session = { token: null, cortex: null, me: null, zone: "UTC", position: 0, page: "inbox", query: new URLSearchParams() };

export class Problem extends Error {
  constructor(status, body) {
    super(body.detail);
    Object.assign(this, { status, body });
  }
}

/** A tab keeps its own token, so that it never decides under a name that it does not show. */
export function useToken(token) {
  localStorage.setItem("aura.token", token);
  Object.assign(session, { token, me: null, cortex: null });
}

addEventListener("storage", (event) => event.key === "aura.token" && event.newValue === null && location.reload());

export function readAddress() {
  const token = /^#token=([\w-]+)$/.exec(location.hash);
  if (token) {
    useToken(token[1]);
    history.replaceState(null, "", "#/inbox");
  }
  session.token ??= localStorage.getItem("aura.token");
  const [, page, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash);
  Object.assign(session, { page: page || "inbox", query: new URLSearchParams(query) });
}

const given = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value || value === 0));

/** The cortex and both dates follow the user from page to page. */
export function address(page, fields = {}) {
  const kept = Object.fromEntries(["cortex", "valid", "known"].map((name) => [name, session.query.get(name)]));
  const query = given({ ...kept, ...fields }).toString();
  return `#/${page}${query && `?${query}`}`;
}

export const here = (fields) => address(session.page, { ...Object.fromEntries(session.query), ...fields });
export const refresh = () => window.dispatchEvent(new Event("refresh"));
export const inThePast = () => session.query.has("known");
export const maySend = () => session.me.role !== "reader";
export const mayDecide = () => ["operator", "admin"].includes(session.me.role) && !inThePast();

function times() {
  const known = session.query.get("known");
  // "As known on" a day means by the end of it.
  return { valid_at: session.query.get("valid"), known_at: known?.length === 10 ? `${known}T23:59:59.999999` : known };
}

export async function request(path, query = {}, options = {}) {
  const headers = { Authorization: `Bearer ${session.token}`, ...options.headers };
  const response = await fetch(`v1/${path}?${given(query)}`, { ...options, headers }).catch((error) => {
    throw new Problem(0, { detail: error.message });
  });
  if (!response.ok) throw new Problem(response.status, await response.json().catch(() => ({ detail: response.statusText })));
  return response;
}

export const part = (name) => encodeURIComponent(name).replaceAll(".", "%2E");
export const own = (path, query, options) => request(`cortexes/${part(session.cortex)}${path}`, query, options);
export const read = (path, query, options) => own(path, { after: session.position, ...times(), ...query }, options);

// The API's own digits: JSON.parse would round a long number, and a person approves exactly what is shown.
const exactly = (_key, value, context) => (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && JSON.rawJSON ? JSON.rawJSON(context.source) : value);
export const get = async (path, query, options) => JSON.parse(await (await read(path, query, options)).text(), exactly);

export async function post(path, body = {}) {
  const written = await (await own(path, {}, { method: "POST", body: JSON.stringify(body) })).json();
  session.position = Math.max(session.position, written.position);
  return written;
}

const listeners = new Set();
let following = null;

/** Calls back with the names of new events, for as long as the element is on the page. */
export function onNews(element, listener) {
  listeners.add({ element, listener });
  return element;
}

export async function follow() {
  following?.abort();
  const { signal } = (following = new AbortController());
  let since = null, wait = 25;
  while (!signal.aborted) {
    try {
      const { next, items } = await (await own("/audit", { since, wait, commits: since === null ? 1 : 200 }, { signal })).json();
      for (const each of since === null || !items.length ? [] : listeners) {
        if (each.element.isConnected) each.listener(new Set(items.map((entry) => entry.name)));
        else listeners.delete(each);
      }
      since = Number(next ?? since ?? 0);
      wait = 25;
      document.body.classList.remove("offline");
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 401) return refresh();
      wait = 0;
      document.body.classList.add("offline");
    }
    await new Promise((resume) => setTimeout(resume, 700));
  }
}
