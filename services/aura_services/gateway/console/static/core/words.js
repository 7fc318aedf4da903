// The console's two languages. English is the key, and the files in ru/ have the Russian.

import { constants, language } from "./session.js";

const russian = language === "ru" ? await (await fetch(new URL("../ru.json", import.meta.url))).json() : {};
document.documentElement.lang = language;

export const locale = language === "ru" ? "ru-RU" : "en-GB";

/** `t("Page {0}", 2)`. A number is written as the language writes it. */
export function t(text, ...values) {
  const written = values.map((each) => (typeof each === "number" ? each.toLocaleString(locale) : each));
  return (Object.hasOwn(russian, text) ? russian[text] : text).replace(/\{(\d)\}/g, (_, place) => written[place]);
}

/** A state, kind or flag as the API names it. */
export const term = (name) => t(name.replaceAll("_", " "));

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The built-in vocabulary is translated. Other predicates keep the names that their users gave them. */
export function predicateName(name) {
  const names = constants.predicateNames[language];
  return capitalized(Object.hasOwn(names, name) ? names[name] : name.replaceAll("_", " "));
}

/** Who did something: a person by name, and AURA's own parts in words. */
export function person(name) {
  if (name === "model") return t("the model");
  return ["aura", "authorizer", "action-adapters", "tick-runner"].includes(name) ? "AURA" : name;
}

/** When a proposal is accepted or a note replaced, the reason that AURA records names an id. */
export function reasonOf({ reason, by, event }) {
  if (event === "entities.merged" && by === "aura") return t("Two spellings of one name.");
  if (/^accepted itm_\w+$/.test(reason)) return t("The model's proposal was accepted.");
  return /^(merged as mrg|replaced by itm)_\w+$/.test(reason) ? null : reason;
}

/** A cause may begin with the path of a field, as in "claims[0].value: …". `labelOf` gives that field's name on screen. */
export function withLabel(cause, labelOf) {
  const [path, field] = /^(?:\w+(?:\[\d+\])?\.)*(\w+): /.exec(cause) ?? [];
  const label = field && labelOf(field);
  return label ? `${label}: ${cause.slice(path.length)}` : cause;
}
