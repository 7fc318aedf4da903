// One text beside the facts read from it. Each fact is confirmed, corrected or dropped, by keyboard or by mouse.

import { address, asked, go, may } from "../core/address.js";
import { saveOriginal } from "../core/downloads.js";
import { calendarDate, day, place } from "../core/formats.js";
import { get, getAll, part, post } from "../core/gateway.js";
import { pageOf, useLoad } from "../core/loading.js";
import { html, useLayoutEffect, useRef, useState } from "../core/ui.js";
import { capitalized, t } from "../core/words.js";
import { EntityLink } from "../parts/claims.js";
import { Button } from "../parts/controls.js";
import { Decision } from "../parts/dialogs.js";
import { addFact, commandsFor, Facts } from "../parts/facts.js";
import { Badge, Banner, Empty, Heading, Link, Pager } from "../parts/layout.js";
import { Paper } from "../parts/paper.js";
import { ReadingBanner } from "../parts/reading.js";
import { proposed, RefusalCard } from "../parts/refusal-card.js";
import { tell } from "../parts/toasts.js";
import { Loaded, Trouble } from "../parts/troubles.js";

const FACTS = 200;
const SOUGHT = "sought"; // the words that a link pointed to
const MOVES = { J: 1, ArrowDown: 1, K: -1, ArrowUp: -1 };

const isOpen = (fact) => fact.state === "unconfirmed";

function soughtSpan() {
  const [start, end] = [Number(asked("start")), Number(asked("end"))];
  return end > start ? { start, end } : null;
}

function firstToShow(facts) {
  const sought = soughtSpan();
  if (!sought) return (facts.find(isOpen) ?? facts[0])?.claim.id;
  const isQuoted = ({ start, end }) => start === sought.start && end === sought.end;
  return facts.find((each) => each.claim.evidence.some(isQuoted))?.claim.id ?? SOUGHT;
}

function marksOf(facts) {
  const quoted = facts.flatMap(({ claim, state }) =>
    claim.evidence
      .filter((each) => each.start !== null)
      .map(({ start, end }, n) => ({ id: claim.id, start, end, style: state, isAside: n > 0 })),
  );
  return firstToShow(facts) === SOUGHT ? [...quoted, { id: SOUGHT, ...soughtSpan() }] : quoted;
}

/** The one after this among those to check, so that a document can be passed over. */
async function openNext(id) {
  const waiting = (await get("/documents", { unchecked: "true", limit: FACTS })).items;
  const next = waiting[waiting.findIndex((each) => each.id === id) + 1];
  go(next ? address("source", { id: next.id }) : address("documents", { tab: "unchecked" }));
}

/** By the key's place, so that the Russian layout works too. */
function useKeys(handle) {
  const latest = useRef();
  latest.current = handle;
  useLayoutEffect(() => {
    function onKey(event) {
      const isTyping = document.querySelector("dialog[open]") || event.target.closest("input, select, textarea");
      const scrollsText = event.code.startsWith("Arrow") && event.target.closest(".pane.sheet");
      if (isTyping || scrollsText || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
      const key = event.code.replace("Key", "");
      const run = latest.current(key);
      if (!run || (event.repeat && !MOVES[key])) return;
      event.preventDefault();
      Promise.resolve(run()).catch((error) => tell(html`<${Trouble} error=${error} />`, true));
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

function Top({ review: { signal, subject } }) {
  const at = signal.place;
  const title = signal.document?.subject.name ?? (at ? place(at) : t("Source"));
  const note = html`${signal.origin_label && `${signal.origin_label} · `}${signal.document?.date ? calendarDate(signal.document.date) : day(signal.occurred_at)}
    ${subject && html` · ${t("about")} <${EntityLink} name=${subject} />`}
    ${at?.file && html` · <${Link} to="file" with=${{ id: at.file }}>${t("its file")}<//>`}
    ${" · "}<${Link} to="impact" with=${{ id: signal.id }}>${t("Impact")}<//>`;
  return html`<${Heading} title=${title} note=${note} back="documents">
    ${at?.file && html`<${Button} icon="download" onClick=${() => saveOriginal(at.file, at.name)}>${t("The original")}<//>`}
    ${
      signal.text &&
      html`<${Decision} label=${t("Read it again")} act=${() => post(`/signals/${part(signal.id)}/retry`)}
      about=${t("The model reads it anew. What people have confirmed or corrected stays.")} />`
    }
    <${Button} onClick=${() => openNext(signal.id)}>${t("Next to check")}<kbd aria-hidden="true">N</kbd><//>
  <//>`;
}

const Warnings = ({ signal }) => html`
  ${signal.status === "waiting" && html`<${ReadingBanner} />`}
  ${signal.status === "parked" && html`<${Banner} tone="bad" title=${t("The model could not read this text.")}><p>${capitalized(signal.cause)}</p><//>`}
  ${signal.metadata?.unaccepted_changes && html`<${Banner} title=${t("The document holds unaccepted tracked changes. It is shown as if they were accepted.")} />`}`;

function Workbench({ review, slice }) {
  const { signal, facts, refusals } = review;
  const [current, setCurrent] = useState(() => firstToShow(facts));
  const [selected, setSelected] = useState(null);
  const index = facts.findIndex((each) => each.claim.id === current);
  const mayAdd = may("decide") && signal.text;
  const add = (given = selected ?? {}) => addFact(review, given);
  function run(command) {
    const next = [...facts.slice(index + 1), ...facts.slice(0, index)].find(isOpen);
    if (command.settles && next) setCurrent(next.claim.id);
    return command.run();
  }
  useKeys((key) => {
    if (MOVES[key]) return () => setCurrent(facts[index + MOVES[key]]?.claim.id ?? current);
    if (key === "A") return mayAdd && (() => add());
    if (key === "N") return () => openNext(signal.id);
    const command = index >= 0 && commandsFor(facts[index]).find((each) => each.key === key);
    return command && (() => run(command));
  });
  const left = facts.filter(isOpen).length;
  const mend = (refusal) =>
    add({ quote: proposed(refusal, "quote"), ...selected, predicate: proposed(refusal, "predicate"), value: "" });
  return html`<${Top} review=${review} /><${Warnings} signal=${signal} />
    <div class="workbench">
      ${
        signal.text
          ? html`<${Paper} text=${signal.text} marks=${marksOf(facts)} current=${current} onPick=${setCurrent} onSelect=${setSelected} />`
          : html`<${Empty} title=${signal.status === "erased" ? t("Its content was erased.") : t("A structured record")} />`
      }
      <div class="findings">
        <header class="row">
          <h2>${t("Facts")}</h2>
          ${left > 0 && html`<${Badge} tone="warn">${t("to check: {0}", left)}<//>`}
          ${!left && !review.next && facts.some((each) => each.state !== "stated") && html`<${Badge} tone="good">${t("checked")}<//>`}
          <span class="grow" />
          ${
            mayAdd &&
            html`<${Button} icon="plus" class=${selected ? "small primary" : "small"} onMouseDown=${(event) => event.preventDefault()} onClick=${() => add()}>
            ${selected ? t("Add from the selection") : t("Add a fact")}<kbd aria-hidden="true">A</kbd>
          <//>`
          }
        </header>
        <div class="pane stack">
          ${
            facts.length
              ? html`<${Facts} review=${review} current=${current} onPick=${setCurrent} onRun=${run} />`
              : html`<${Empty} title=${t("No facts have been read from it")} advice=${mayAdd && t("Select words in the text to add one.")} />`
          }
          <${Pager} page=${{ ...review, items: facts }} part=${slice} />
          ${refusals.map(
            (each) => html`<${RefusalCard} key=${each.id} refusal=${each}>
              ${mayAdd ? html`<${Button} class="small" onClick=${() => mend(each)}>${t("Enter it by hand")}<//>` : ""}
            <//>`,
          )}
        </div>
        <p class="keys"><kbd>↑</kbd><kbd>↓</kbd> ${t("move between facts")}${mayAdd && ` · ${t("select words in the text to add a fact")}`}</p>
      </div>
    </div>`;
}

export function Review() {
  const id = asked("id");
  const slice = pageOf(FACTS);
  async function load() {
    const [review, refusals] = await Promise.all([
      get(`/documents/${part(id)}`, slice),
      getAll("/refusals", { signal: id }),
    ]);
    return { ...review, refusals };
  }
  return html`<${Loaded} from=${useLoad(load, [id, slice])}>${(review) => html`<${Workbench} review=${review} slice=${slice} />`}<//>`;
}
