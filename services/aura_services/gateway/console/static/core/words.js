// The console's two languages. English is the key, and the files in ru/ have the Russian.

import { constants, language } from "./session.js";

const russian = language === "ru" ? await (await fetch(new URL("../ru.json", import.meta.url))).json() : {};
document.documentElement.lang = language;

export const locale = language === "ru" ? "ru-RU" : "en-GB";

const translated = (key, otherwise) => (Object.hasOwn(russian, key) ? russian[key] : otherwise);

/** `t("Page {0}", 2)`. A number is written as the language writes it. */
export function t(text, ...values) {
  const written = values.map((each) => (typeof each === "number" ? each.toLocaleString(locale) : each));
  return translated(text, text).replace(/\{(\d)\}/g, (_, place) => written[place]);
}

/** A state, kind or flag as the API names it. */
export const term = (name) => t(name.replaceAll("_", " "));

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The built-in vocabulary is translated. Other predicates keep the names that their users gave them. */
export function predicateName(name) {
  const plain = capitalized(name.replaceAll("_", " "));
  const isBuiltIn = name === "amends" || Object.hasOwn(constants.vocabulary.predicates, name);
  return isBuiltIn ? translated(`predicate:${name}`, plain) : plain;
}

/** Who did something: a person by name, and AURA's own parts in words. */
export function person(name) {
  if (name === "model") return t("the model");
  return ["aura", "authorizer", "action-adapters", "tick-runner"].includes(name) ? "AURA" : name;
}
