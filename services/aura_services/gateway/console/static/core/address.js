// The page and its settings live in the address, so that a reload, a link and Back all keep them.

import { session, signIn } from "./session.js";
import { createStore } from "./store.js";

const HOME = "register";
const KEPT = ["cortex", "valid", "known"];

function read() {
  const link = /^#token=([\w-]+)$/.exec(location.hash);
  if (link) {
    history.replaceState(null, "", `#/${HOME}`);
    signIn(link[1]);
  }
  const [, page, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash);
  return { page: page || HOME, query: new URLSearchParams(query) };
}

export const route = createStore(read());
addEventListener("hashchange", () => route.set(read()));

export const asked = (name) => route.value.query.get(name);
export const askedAll = (name) => route.value.query.getAll(name);

/** Leaves out what is empty, and repeats the name for a list. */
export function queryOf(fields) {
  const pairs = Object.entries(fields).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs.filter(([, value]) => value || value === 0));
}

/** The cortex and both dates follow the user from page to page. */
export function address(page, fields = {}) {
  const query = queryOf({ ...Object.fromEntries(KEPT.map((name) => [name, asked(name)])), ...fields }).toString();
  return `#/${page}${query && `?${query}`}`;
}

/** This page with some settings changed. A list starts again from its first page, unless `page` is given. */
export function here(fields) {
  const { page, query } = route.value;
  const own = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  return address(page, { ...own, page: null, ...fields });
}

export const go = (to) => location.assign(to);
export const inThePast = () => route.value.query.has("known");

/** Nothing is changed while looking at what was known earlier. */
export const may = (right) => session.me.rights.includes(right) && !inThePast();
