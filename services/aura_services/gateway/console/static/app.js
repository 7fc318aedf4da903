// The frame: sign-in, navigation, the two dates, and drawing the page that the address names.

import { fill, h } from "./dom.js";
import { dossier, entities, entity } from "./entity.js";
import { ask, search } from "./finding.js";
import { importing } from "./importing.js";
import { actions, inbox } from "./inbox.js";
import { mind } from "./mind.js";
import { button, empty, link, trouble } from "./parts.js";
import { impact, sourceText, why } from "./provenance.js";
import { address, follow, here, inThePast, maySend, own, Problem, readAddress, refresh, request, session, useToken } from "./session.js";
import { clock, isoDay, language, t, term } from "./words.js";

const PAGES = { inbox, entities, entity, dossier, actions, mind, search, ask, import: importing, why, impact, source: sourceText };
const MENU = { inbox: t("Inbox"), entities: t("Entities"), actions: t("Actions"), mind: t("Mind"), search: t("Search"), ask: t("Ask"), import: t("Import") };
const UNDER = { entity: "entities", dossier: "entities" };

const side = h("aside"), dates = h(".dates"), main = h("main"), toast = h(".toast", { role: "status" });
const brand = () => h(".brand", h("img", { src: "console/icon.svg", alt: "" }), "AURA Cortex");
let drawings = 0;

function otherLanguage() {
  const other = language === "ru" ? "en" : "ru";
  return button(other === "ru" ? "Русский" : "English", () => (localStorage.setItem("aura.language", other), location.reload()), ".text");
}

function signIn(error) {
  const submit = (event) => {
    event.preventDefault();
    useToken(event.target.token.value.trim().replace(/^.*#token=/, ""));
    refresh();
  };
  session.me = session.cortex = null;
  fill(document.body, h("main.sign-in", h("form.card", { onsubmit: submit }, brand(), h("h1", t("Sign in")),
    h("p.quiet", t("Open the link that your administrator gave you, or paste it here. The command aura up prints one.")),
    error && h("p.trouble", { role: "alert" }, t("This link is unknown or was revoked. Ask for a new one.")),
    h("label", t("Link or token"), h("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
    h(".row.end", otherLanguage(), h("button.primary", t("Sign in"))))));
}

function drawSide() {
  const current = UNDER[session.page] ?? session.page;
  const choose = (event) => (location.hash = address("inbox", { cortex: event.target.value }));
  fill(side, brand(),
    h("nav", Object.entries(MENU).filter(([page]) => page !== "import" || maySend()).map(([page, title]) => h("a", { href: address(page), "aria-current": page === current && "page" }, title))),
    h(".account",
      session.me.cortexes.length > 1 && h("select", { "aria-label": t("Cortex"), onchange: choose }, session.me.cortexes.map((name) => h("option", { selected: name === session.cortex }, name))),
      h("p", session.me.name, session.me.name !== session.me.role && h("small", term(session.me.role))),
      h(".row", otherLanguage(), button(t("Sign out"), () => (localStorage.removeItem("aura.token"), location.reload()), ".text"))));
}

function drawDates() {
  const control = (name, title) => {
    const chosen = session.query.get(name) ?? "", exact = chosen.length > 10 && Date.parse(chosen);
    // A year is typed a digit at a time.
    const onchange = ({ target }) => target.validity.valid && (location.hash = here({ [name]: target.value }));
    const typing = document.activeElement?.name === name && document.activeElement.value === chosen;
    const input = typing ? document.activeElement : h("input", { type: "date", name, min: "1000-01-01", max: "9998-12-31", value: exact ? isoDay(exact) : chosen, onchange });
    return typing ? input.parentElement : h("label", title, input, exact && clock(exact) !== "00:00:00" ? h("small", clock(exact)) : null);
  };
  const travelling = inThePast() || session.query.has("valid");
  const wanted = [control("valid", t("True on")), control("known", t("As known on")),
    travelling ? h("a", { href: here({ valid: null, known: null }) }, t("Back to now")) : h("span.quiet", t("Now")),
    inThePast() ? h("span.quiet", t("Decisions are made only in the present.")) : h("span")];
  for (const [n, each] of wanted.entries()) {
    if (!dates.children[n]) dates.append(each);
    else if (dates.children[n] !== each) dates.children[n].replaceWith(each);
  }
  dates.classList.toggle("travelling", travelling);
}

async function enter() {
  session.me ??= await (await request("me")).json();
  const { cortexes } = session.me, cortex = session.query.get("cortex") ?? (cortexes.includes("default") ? "default" : cortexes[0]);
  if (!cortex) throw new Problem(403, { detail: t("This link opens no cortex.") });
  if (cortex === session.cortex) return;
  Object.assign(session, { cortex, position: 0 });
  try {
    session.zone = (await (await own("")).json()).settings.timezone;
  } catch (error) {
    session.cortex = null;
    throw error;
  }
  follow();
}

/** On a narrow screen, a wide picture opens at the part that matters. */
function centre(box) {
  const wanted = box.querySelector(".band[aria-current]")?.getBoundingClientRect(), { left, width } = box.getBoundingClientRect();
  if (wanted) box.scrollLeft += wanted.left - left - Math.max(0, (width - wanted.width) / 2) - (box.querySelector(".when")?.offsetWidth ?? 0) / 2;
}

async function draw(moved) {
  readAddress();
  if (!session.token) return signIn();
  const drawing = ++drawings;
  let content;
  main.setAttribute("aria-busy", "true");
  try {
    await enter();
    content = Object.hasOwn(PAGES, session.page) ? await PAGES[session.page](session.query) : empty(t("There is no such page"), "", link("inbox", {}, t("Inbox")));
  } catch (error) {
    if (error.status === 401) return signIn(error);
    content = [trouble(error), button(t("Try again"), refresh)];
  }
  if (drawing !== drawings) return;
  if (!main.isConnected) fill(document.body, button(t("Skip to the content"), () => main.querySelector("h1")?.focus(), ".skip"), side, h(".page", dates, h("p.trouble.lost", { role: "status" }, t("Not connected. What you see may be out of date; trying again.")), main), toast);
  if (session.me) drawSide();
  drawDates();
  const lostFocus = main.contains(document.activeElement) || document.activeElement === document.body;
  const onTab = document.activeElement?.matches(".tabs a");
  fill(main, content).removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1")?.textContent ?? ""} · AURA Cortex`;
  if (moved && !onTab && !dates.contains(document.activeElement)) scrollTo(0, 0);
  if (lostFocus) (main.querySelector(onTab ? ".tabs [aria-current]" : "[autofocus]") ?? main.querySelector("h1"))?.focus({ preventScroll: true });
  main.querySelectorAll(".scroll").forEach(centre);
  main.querySelector("mark.sought")?.scrollIntoView({ block: "center" });
}

addEventListener("hashchange", () => draw(true));
addEventListener("refresh", () => draw(false));
draw(true);
