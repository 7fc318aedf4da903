// A table's mapping, as the person edits it: what each column is for. It has the fields of a mapping file.

import { predicates } from "../core/session.js";
import { predicateName } from "../core/words.js";

export const DATE_ROLES = ["valid_from", "last_day", "valid_to"];

const same = (a, b) => a?.toLowerCase() === b?.toLowerCase();
const keyOf = (object, header) => Object.keys(object ?? {}).find((each) => same(each, header));
const without = (object, isGone) => Object.fromEntries(Object.entries(object ?? {}).filter((each) => !isGone(each)));

/** The declared predicate that a header names, in so many words. */
function likelyPredicate(header) {
  const words = (each) => [each.name, predicateName(each.name), ...(each.phrases ?? [])];
  return predicates().find((each) => words(each).some((word) => same(word, header)))?.name ?? header.toLowerCase();
}

export const columnOf = (map, header) => map?.columns?.[keyOf(map.columns, header)];

/** One of "subject", "inn", a date's role, "skip", or "=" and a predicate. */
export function roleOf(map, header) {
  const framing = ["subject", ...DATE_ROLES].find((role) => same(map?.[role], header));
  if (framing || !map) return framing ?? "skip";
  if (same(map.ids?.inn, header)) return "inn";
  const column = columnOf(map, header);
  if (column || !Object.keys(map.columns ?? {}).length) return `=${column?.predicate ?? header.toLowerCase()}`;
  return "skip";
}

/** A mapping that names no columns reads them all, so they are spelled out before one is changed. */
function spelledOut(map, headers) {
  const read = headers.filter((each) => each && roleOf(map, each).startsWith("="));
  return { ...map, columns: Object.fromEntries(read.map((each) => [each, columnOf(map, each) ?? {}])) };
}

export function firstMap(headers, subject) {
  const others = headers.filter((each) => each && each !== subject);
  return { subject, columns: Object.fromEntries(others.map((each) => [each, { predicate: likelyPredicate(each) }])) };
}

export function withRole(before, headers, header, role) {
  const { columns, ids, ...fields } = spelledOut(before, headers);
  const isEnd = (name) => name === "last_day" || name === "valid_to";
  const map = {
    ...without(
      fields,
      ([name, each]) => DATE_ROLES.includes(name) && (same(each, header) || (isEnd(name) && isEnd(role))),
    ),
    ids: without(ids, ([, each]) => same(each, header)),
    columns: without(columns, ([each]) => each === header),
  };
  if (role.startsWith("=")) map.columns[header] = { predicate: role.slice(1) };
  else if (role === "inn") map.ids.inn = header;
  else if (role !== "skip") map[role] = header;
  return map;
}

export function withColumn(before, headers, header, changes) {
  const map = spelledOut(before, headers);
  map.columns[header] = without({ ...map.columns[header], ...changes }, ([, each]) => !each);
  return map;
}

/** The text of a mapping file in which each map fits only its own sheet. */
export function mappingText(tables) {
  const literal = (name) => name.replace(/[*?[]/g, "[$&]");
  const table = tables
    .filter(({ map }) => map)
    .map(({ map, place }) => ({ ...map, files: "*", sheet: place.sheet ? literal(place.sheet) : "*" }));
  return table.length ? JSON.stringify({ table }) : null;
}
