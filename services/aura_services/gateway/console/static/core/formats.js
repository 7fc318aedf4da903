// Dates, amounts and places, as the person's language writes them, in the cortex's zone.

import { language, typeOf, zone } from "./session.js";
import { locale, t, term } from "./words.js";

const DAY = language === "ru" ? { day: "2-digit", month: "2-digit" } : { day: "numeric", month: "short" };
const PRECISIONS = { month: { month: "short" }, year: {} };
const formats = new Map();

/** Making a format takes far longer than using one. */
function formatOf(Kind, options, tongue = locale) {
  const key = JSON.stringify([Kind.name, options, tongue]);
  if (!formats.has(key)) formats.set(key, new Kind(tongue, options));
  return formats.get(key);
}

const dated = (moment, options, tongue) =>
  formatOf(Intl.DateTimeFormat, { timeZone: zone(), ...options }, tongue).format(new Date(moment));

export const day = (moment, precision) => dated(moment, { year: "numeric", ...(PRECISIONS[precision] ?? DAY) });
export const clock = (moment) => dated(moment, { timeStyle: "short" });
export const exactClock = (moment) => dated(moment, { timeStyle: "medium" });
export const instant = (moment) => `${day(moment)}, ${clock(moment)}`;
export const isoDay = (moment) => dated(moment, { dateStyle: "short" }, "sv-SE");

/** A day, month or year that belongs to no zone: 2026-03-20, 2026-03 or 2026. */
export function calendarDate(text) {
  if (!/^\d{4}(-\d\d){0,2}$/.test(text)) return /^\d{4}-\d\d-\d\dT/.test(text) ? instant(text) : text;
  const parts = { 4: PRECISIONS.year, 7: PRECISIONS.month, 10: DAY }[text.length];
  return dated(text, { timeZone: "UTC", year: "numeric", ...parts }).replace(/\s?г\.$/, "");
}

export const period = (from, to) => (to ? t("from {0} until {1}", day(from), day(to)) : t("from {0}", day(from)));

export function periodOf(claim) {
  const from = day(claim.holds_from ?? claim.valid_from, claim.valid_from_precision);
  if (!claim.valid_to) return t("from {0}", from);
  return t("from {0} until {1}", from, day(claim.valid_to, claim.valid_to_precision));
}

/** Given as a string, a decimal is not rounded. */
export const number = (digits, options) =>
  formatOf(Intl.NumberFormat, { maximumFractionDigits: 20, ...options }).format(digits);

export function money({ amount, currency }) {
  if (!/^[A-Z]{3}$/.test(currency)) return `${number(amount)} ${currency}`;
  return number(amount, { style: "currency", currency, minimumFractionDigits: amount.includes(".") ? 2 : 0 });
}

function duration(text) {
  const [, count, business, unit] = /^(\d+) (business )?(hour|day|week|month|year)s?$/.exec(text) ?? [];
  if (!count) return text;
  if (business) return language === "en" ? text : t("{0} business days", count);
  return number(count, { style: "unit", unit, unitDisplay: "long" });
}

export function value(said, type) {
  if (said === null) return t("none");
  if (typeof said === "boolean") return said ? t("yes") : t("no");
  if (typeof said === "object") return said.name ?? money(said);
  if (type === "date") return calendarDate(said);
  if (type === "duration") return duration(said);
  const [, amount, currency] = /^(-?\d+(?:\.\d+)?)(?: ([A-Z]{3}))?$/.exec(said) ?? [];
  if (!amount || !["number", "money"].includes(type)) return String(said);
  return currency ? money({ amount, currency }) : number(amount);
}

export const valueFor = (predicate, said) => value(said, typeOf(predicate));
export const said = (claim) => `${claim.negated ? `${t("not")} ` : ""}${value(claim.value, claim.type)}`;

/** One amount for each currency. */
export const sums = (amounts) => amounts.map((each) => value(each, "money"));

export function size(bytes) {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log10(bytes || 1) / 3)));
  const unit = ["byte", "kilobyte", "megabyte", "gigabyte"][power];
  return number(Math.max(0.1, bytes / 1000 ** power), { style: "unit", unit, maximumFractionDigits: 1 });
}

export function timeLeft(seconds) {
  const units = { day: 86_400, hour: 3600, minute: 60 };
  const unit = Object.keys(units).find((each) => seconds >= 2 * units[each]) ?? "minute";
  return number(Math.max(1, Math.round(seconds / units[unit])), { style: "unit", unit, unitDisplay: "long" });
}

/** Where in its file. */
export function spot(at) {
  const within = ["sheet", "page", "row", "message", "line"].filter((key) => (at[key] ?? null) !== null);
  return [at.part, ...within.map((key) => `${term(key)} ${at[key]}`), at.ocr && "OCR"].filter(Boolean).join(", ");
}

export const place = (at) => [at.name, spot(at)].filter(Boolean).join(", ");

/** Tax ids and the like. Those that AURA makes for itself tell a person nothing. */
export function outsideIds(entity) {
  const own = Object.entries(entity.ids).filter(([scheme]) => scheme !== "aura_parties");
  const written = ([scheme, ids]) =>
    scheme === "aura_date"
      ? t("dated {0}", ids.map(calendarDate).join(", "))
      : `${term(scheme.toUpperCase())} ${ids.join(", ")}`;
  return own.map(written).join(" · ");
}
