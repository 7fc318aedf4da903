// Who is signed in, and to which cortex.

import { createStore } from "./store.js";

const TOKEN = "aura.token";

export const language = localStorage.getItem("aura.language") ?? (navigator.language.startsWith("ru") ? "ru" : "en");

/** The server's own lists and limits. */
export const constants = await (await fetch(new URL("../constants.json", import.meta.url))).json();

/** A tab keeps its own token, so that it never decides under a name that it does not show. */
export const token = createStore(sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN));

/** `position` is the latest that this tab has written or heard of. Each read waits for it. */
export const session = { me: null, cortex: null, charter: null, overview: null, position: 0 };

export function signIn(given) {
  localStorage.setItem(TOKEN, given);
  sessionStorage.setItem(TOKEN, given);
  token.set(given);
}

export function signOut() {
  localStorage.removeItem(TOKEN);
  sessionStorage.clear();
  location.reload();
}

export function switchLanguage() {
  localStorage.setItem("aura.language", language === "ru" ? "en" : "ru");
  location.reload();
}

export const zone = () => session.charter?.settings.timezone ?? "UTC";

/** The declared predicates, as a list. */
export const predicates = () => Object.entries(session.charter.predicates).map(([name, each]) => ({ name, ...each }));

export const typeOf = (name) => predicates().find((each) => each.name.toLowerCase() === name.toLowerCase())?.type;

addEventListener("storage", (event) => {
  if (event.key === TOKEN && event.newValue === null) signOut();
});
