// The console's languages, and how it writes dates and values. English is the key; ru.json has the Russian.

import { session } from "./session.js";

export const language = localStorage.getItem("aura.language") ?? (navigator.language.startsWith("ru") ? "ru" : "en");
const russian = language === "ru" ? await (await fetch(new URL("ru.json", import.meta.url))).json() : {};
const locale = language === "ru" ? "ru-RU" : "en-GB";
document.documentElement.lang = language;

export const t = (text, ...values) => (Object.hasOwn(russian, text) ? russian[text] : text).replace(/\{(\d)\}/g, (_, n) => values[n]);

/** A state, kind or flag as the API names it. */
export const term = (name) => t(name.replaceAll("_", " "));

const formatted = (moment, options, tongue = locale) => new Intl.DateTimeFormat(tongue, { timeZone: session.zone, ...options }).format(new Date(moment));
export const day = (moment) => formatted(moment, { day: "2-digit", month: language === "ru" ? "2-digit" : "short", year: "numeric" });
export const clock = (moment) => formatted(moment, { timeStyle: "medium" });
export const instant = (moment) => `${day(moment)}, ${clock(moment)}`;
export const isoDay = (moment) => formatted(moment, { dateStyle: "short" }, "sv-SE");
export const period = (from, to) => (to ? t("from {0} until {1}", day(from), day(to)) : t("from {0}", day(from)));

/** Digits are grouped as text, since a float would round them. */
export function amount(text) {
  const found = /^(-?\d+)(?:\.(\d+))? ([A-Z]{3})$/.exec(text);
  if (!found) return text;
  const [group, point] = language === "ru" ? ["\u00a0", ","] : [",", "."];
  const fraction = found[2] ? point + found[2].padEnd(2, "0") : "";
  return `${found[1].replace(/\B(?=(\d{3})+$)/g, group)}${fraction}\u00a0${found[3]}`;
}

export function value(said) {
  if (said === null) return t("none");
  if (typeof said === "boolean") return said ? t("yes") : t("no");
  return typeof said === "object" ? amount(`${said.amount} ${said.currency}`) : said;
}

export function place(at) {
  const within = ["sheet", "page", "row", "message", "line"].filter((key) => at[key] !== null && at[key] !== undefined);
  return [at.part ? `${at.name} › ${at.part}` : at.name, ...within.map((key) => `${term(key)} ${at[key]}`)].join(", ");
}
