// What surrounds every screen: the menu, the two dates, and the state of the reading.

import { address, asked, go, here, inThePast, route } from "../core/address.js";
import { exactClock, isoDay } from "../core/formats.js";
import { connected } from "../core/news.js";
import { language, session, signOut, switchLanguage } from "../core/session.js";
import { useStore } from "../core/store.js";
import { classes, html, useLayoutEffect, useRef } from "../core/ui.js";
import { isUnderWay, uploads } from "../core/uploads.js";
import { t, term } from "../core/words.js";
import { Options } from "./controls.js";
import { Icon } from "./icons.js";
import { Banner, Count, Link } from "./layout.js";
import { readingState } from "./reading.js";

const UNDER = {
  entity: "entities",
  dossier: "entities",
  source: "documents",
  file: "files",
  import: "files",
  action: "actions",
};

export const Brand = () => html`<div class="brand"><img src="console/icon.svg" alt="" />AURA Cortex</div>`;

export const LanguageButton = () =>
  html`<button type="button" class="link" onClick=${switchLanguage}>${language === "ru" ? "English" : "Русский"}</button>`;

function menu() {
  const { approvals, contradictions, unknown_outcomes, proposals, untied_payments, documents, status } =
    session.overview;
  const waiting = approvals + contradictions + unknown_outcomes + proposals + untied_payments + status.parked;
  return [
    [
      ["register", t("Register")],
      ["due", t("Payments")],
      ["inbox", t("Inbox"), waiting],
      ["documents", t("Review"), documents],
      ["files", t("Files")],
    ],
    [
      ["search", t("Search")],
      ["ask", t("Ask")],
      ["entities", t("Entities")],
    ],
    [
      ["actions", t("Actions")],
      ["mind", t("Mind")],
      ["settings", t("Settings")],
    ],
  ];
}

function Side() {
  const { me, cortex } = session;
  const current = UNDER[route.value.page] ?? route.value.page;
  const entry = ([
    page,
    title,
    count,
  ]) => html`<${Link} key=${page} to=${page} aria-current=${page === current ? "page" : null}>
    <${Icon} name=${page} /><span class="grow">${title}</span><${Count} of=${count} />
  <//>`;
  return html`<aside>
    <${Brand} />
    <nav aria-label=${t("Menu")}>${menu().map((group) => html`<div>${group.map(entry)}</div>`)}</nav>
    <div class="account">
      ${
        me.cortexes.length > 1 &&
        html`<select aria-label=${t("Cortex")} value=${cortex}
        onChange=${(event) => go(address("register", { cortex: event.target.value }))}>
        <${Options} options=${me.cortexes.map((name) => [name, name])} />
      </select>`
      }
      <p>${me.name}${me.name !== me.role && html`<small>${term(me.role)}</small>`}</p>
      <div class="row"><${LanguageButton} /><button type="button" class="link" onClick=${signOut}>${t("Sign out")}</button></div>
    </div>
  </aside>`;
}

function DateControl({ name, label }) {
  const chosen = asked(name) ?? "";
  const exact = chosen.length > 10 && Date.parse(chosen);
  const shown = exact ? isoDay(exact) : chosen;
  const input = useRef();
  // A year is typed a digit at a time, so the field is set only when the address changes.
  useLayoutEffect(() => {
    if (input.current.value !== shown) input.current.value = shown;
  }, [shown]);
  const onChange = ({ target }) => target.validity.valid && go(here({ [name]: target.value }));
  return html`<label>${label}
    <span class=${classes(!chosen && "unset")} data-word=${t("today")}>
      <input ref=${input} type="date" min="1000-01-01" max="9998-12-31" onChange=${onChange} />
    </span>
    ${exact && exactClock(exact) !== "00:00:00" ? html`<small>${exactClock(exact)}</small>` : null}
  </label>`;
}

function Activity() {
  const sending = useStore(uploads).filter(isUnderWay).length;
  const reading = readingState();
  return html`
    ${sending > 0 && html`<${Link} to="files" class="badge info">${t("Files not yet sent: {0}", sending)}<//>`}
    ${reading && html`<${Link} to="files" class="badge ${reading.tone}">${reading.title} · ${reading.brief}<//>`}`;
}

export function Frame({ children }) {
  const isTravelling = inThePast() || asked("valid");
  const isConnected = useStore(connected);
  return html`
    <button type="button" class="skip" onClick=${() => document.querySelector("h1")?.focus()}>${t("Skip to the content")}</button>
    <${Side} />
    <div class="page">
      <div class=${classes("topbar", isTravelling && "travelling")}>
        <${DateControl} name="valid" label=${t("True on")} /><${DateControl} name="known" label=${t("As known on")} />
        ${isTravelling && html`<a href=${here({ valid: null, known: null })}>${t("Back to now")}</a>`}
        ${inThePast() && html`<span class="quiet">${t("Decisions are made only in the present.")}</span>`}
        <span class="grow" /><${Activity} />
      </div>
      <main class="stack">
        ${!isConnected && html`<${Banner} tone="bad" title=${t("Not connected. What you see may be out of date; trying again.")} />`}
        ${children}
      </main>
    </div>`;
}
