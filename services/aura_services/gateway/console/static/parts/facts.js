// The facts read from one text, and what a person can do with each.

import { may } from "../core/address.js";
import { isoDay, periodOf, said } from "../core/formats.js";
import { part, post } from "../core/gateway.js";
import { predicates } from "../core/session.js";
import { classes, html, useEffect, useRef } from "../core/ui.js";
import { person, predicateName, t, term } from "../core/words.js";
import { byline, clauseName, EntityLink, Traces } from "./claims.js";
import { Button, DateField, Field, Select, TextArea } from "./controls.js";
import { correct, retract } from "./corrections.js";
import { openDialog } from "./dialogs.js";
import { Badge, Badges } from "./layout.js";
import { predicateOptions } from "./register-tools.js";

const MAX_SUGGESTED_VALUE = 80;

/** Each is `{ key, label, run }`, with its letter on the keyboard. `settles` marks the one that needs no dialog. */
export function commandsFor({ claim, state, correction }) {
  if (!may("decide")) return [];
  const standing = correction ?? claim;
  if (state === "dropped") {
    return [
      {
        key: "R",
        label: t("Restore"),
        run: () => post(`/claims/${claim.id}/reinstate`, { reason: t("Dropped by mistake.") }),
      },
    ];
  }
  return [
    state === "unconfirmed" && {
      key: "C",
      label: t("Confirm"),
      settles: true,
      run: () => post(`/claims/${claim.id}/confirm`),
    },
    { key: "E", label: t("Correct"), run: () => correct(standing, { reason: t("Checked against the document.") }) },
    correction
      ? {
          key: "R",
          label: t("Undo the correction"),
          run: () => retract(correction, { title: t("Undo the correction") }),
        }
      : {
          key: "D",
          label: t("Drop"),
          run: () => retract(claim, { title: t("Drop"), reason: t("The document does not say this.") }),
        },
  ].filter(Boolean);
}

export function addFact({ signal, subject }, { quote = "", start, predicate, value } = {}) {
  const choices = predicateOptions();
  const body = html`
    ${
      predicates().length
        ? html`<${Select} label=${t("Term")} name="predicate" required options=${[["", ""], ...choices]} initial=${predicate} />`
        : html`<${Field} label=${t("Term")} name="predicate" required />`
    }
    <${Field} label=${t("Value")} name="value" required initial=${value ?? (quote.length > MAX_SUGGESTED_VALUE ? "" : quote)} />
    <${Field} label=${t("About whom or what")} name="subject" required initial=${subject} />
    <${TextArea} label=${t("Quote")} name="quote" required initial=${quote} hint=${t("The exact words in the text.")} />
    <div class="pair">
      <${DateField} label=${t("Holds from")} name="valid_from" hint=${t("If empty, from the document's date.")} />
      <${DateField} label=${t("No longer holds from")} name="valid_to" />
    </div>`;
  function act(fields) {
    const given = Object.fromEntries(Object.entries(fields).filter(([, each]) => each));
    const isAsSelected = fields.quote === quote.replace(/\r\n?/g, "\n");
    return post(`/documents/${part(signal.id)}/facts`, isAsSelected ? { ...given, quote, start } : given);
  }
  openDialog({ title: t("Add a fact"), body, submit: t("Add"), done: t("Added."), act });
}

function standingOf({ state, correction, decision }) {
  if (correction) return byline(correction);
  if (!decision) return null;
  return state === "dropped" ? t("dropped by {0}", person(decision.by)) : t("confirmed by {0}", person(decision.by));
}

/** Most facts hold from their document's date. Any other period is part of what a person checks. */
const isDated = (claim) => claim.valid_to !== null || isoDay(claim.valid_from) !== isoDay(claim.stated_at);

function Fact({ fact, isCurrent, onPick, onRun }) {
  const { claim, state, correction } = fact;
  const element = useRef();
  useEffect(() => {
    if (isCurrent) element.current.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  const standing = correction ?? claim;
  const clause = claim.evidence[0]?.clause;
  const notes = [
    !isDated(standing) && periodOf(standing),
    clause && clauseName(clause),
    standing.mode !== "stated" && term(standing.mode),
    standingOf(fact),
  ];
  return html`<li ref=${element} class=${classes("fact", state)} aria-current=${isCurrent ? "true" : null} onClick=${onPick} onFocusIn=${onPick}>
    <div class="row">
      <span class="term">${predicateName(claim.predicate)}</span>
      <span class="grow said">${correction && said(correction) !== said(claim) && html`<del>${said(claim)}</del> `}<strong>${said(standing)}</strong>
        ${isDated(standing) && html`<span class="quiet period">${periodOf(standing)}</span>`}
      </span>
      ${state !== "stated" && html`<${Badge} name=${state} />`}
    </div>
    ${
      isCurrent &&
      html`<small>${notes.filter(Boolean).join(" · ")}</small>
      <footer class="row">
        ${commandsFor(fact).map(
          (
            each,
          ) => html`<${Button} key=${each.key} class=${classes("small", each.settles && "primary")} onClick=${() => onRun(each)}>
            ${each.label}<kbd aria-hidden="true">${each.key}</kbd>
          <//>`,
        )}
        <${Badges} names=${standing.flags.filter((each) => each !== "unconfirmed")} />
        <${Traces} id=${standing.id} />
      </footer>`
    }
  </li>`;
}

/** Unless all are about the document's subject, each run of facts is headed by what it is about. */
export function Facts({ review: { facts, subject }, current, onPick, onRun }) {
  const isHeaded = facts.some(({ claim }) => claim.subject !== subject);
  const shown = (fact, n) => [
    isHeaded &&
      fact.claim.subject !== facts[n - 1]?.claim.subject &&
      html`<li key=${`about ${fact.claim.id}`} class="about"><${EntityLink} name=${fact.claim.subject} /></li>`,
    html`<${Fact} key=${fact.claim.id} fact=${fact} isCurrent=${fact.claim.id === current} onPick=${() => onPick(fact.claim.id)} onRun=${onRun} />`,
  ];
  return html`<ul class="facts sheet">${facts.flatMap(shown).filter(Boolean)}</ul>`;
}
