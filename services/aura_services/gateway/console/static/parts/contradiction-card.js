// One contradiction: every claim of every side, and what was decided.

import { instant, period, periodOf, said } from "../core/formats.js";
import { post } from "../core/gateway.js";
import { classes, html } from "../core/ui.js";
import { person, predicateName, t } from "../core/words.js";
import { byline, EntityLink, Grounds, statement } from "./claims.js";
import { Decision } from "./dialogs.js";
import { Badge, Badges, Link } from "./layout.js";

const MAX_SIDES_NAMED = 1000; // in one request; any others stay open

/** Claims that say the same stand together. The server decides which of them a choice upholds. */
const sidesOf = ({ sides, report }) => [
  ...Map.groupBy(sides, (claim) => (report ? statement(claim) : said(claim)).toLowerCase()).values(),
];

const Listed = ({ title, claims }) =>
  html`<div><h4>${title}</h4><ul>${claims.map(
    (each) => html`<li><strong>${said(each)}</strong>, ${periodOf(each)}, ${byline(each)}</li>`,
  )}</ul></div>`;

function Choice({ found, side }) {
  const body = html`<${Listed} title=${t("Upheld")} claims=${side} />
    <${Listed} title=${t("Overruled")} claims=${found.sides.filter((each) => !side.includes(each))} />
    <p class="quiet">${t("A side that arrives after this stays open.")}</p>`;
  const sides = found.claims.slice(0, MAX_SIDES_NAMED);
  return html`<${Decision} label=${t("This one is right")} about=${statement(side[0])} body=${body} reason
    act=${({ reason }) => post(`/contradictions/${found.id}/resolve`, { reason, sides, claim: side[0].id })} />`;
}

function Side({ found, side }) {
  const { resolution, report, state } = found;
  const hasWon = side.some((each) => each.id === resolution?.details.claim);
  return html`<div class=${classes("side", resolution && (hasWon ? "won" : "lost"))}>
    <p class="row">
      <span class="figure">${report ? statement(side[0]) : said(side[0])}</span>
      ${hasWon && html`<${Badge} tone="good">${t("upheld")}<//>`}
      <${Badges} names=${side.flatMap((each) => [...each.flags, ...(each.retracted ? ["retracted"] : [])])} />
    </p>
    ${side.map((claim) => html`<${Grounds} key=${claim.id} claim=${claim} />`)}
    ${state === "open" && html`<footer><${Choice} found=${found} side=${side} /></footer>`}
  </div>`;
}

export function ContradictionCard({ found }) {
  const [first] = found.sides;
  const isSuperseded = found.resolution?.event === "claim.asserted";
  return html`<article class=${classes("card", found.state !== "open" && "settled")} data-place=${found.id}>
    <header class="row">
      <h3>${first && html`<${EntityLink} name=${first.subject} /> · ${predicateName(first.predicate)}`}</h3>
      <${Badge} name=${found.state === "open" ? "disputed" : found.state} />
      <span class="quiet grow">${period(found.from, found.to)}</span>
      <${Link} to="why" with=${{ id: found.id }}>${t("Why")}<//>
    </header>
    ${found.report && html`<p>${found.report.reason}</p>`}
    <div class="sides">${sidesOf(found).map((side) => html`<${Side} key=${side[0].id} found=${found} side=${side} />`)}</div>
    ${found.decisions.map(
      (each) =>
        html`<p class="verdict"><strong>${t("Decided by {0} on {1}:", person(each.by), instant(each.recorded_at))}</strong> ${each.reason}</p>`,
    )}
    ${found.state === "open" && found.decisions.length > 0 && html`<p class="quiet">${t("These sides were not part of that decision.")}</p>`}
    ${isSuperseded && html`<p class="verdict">${t("Settled by a later statement on {0}.", instant(found.closed_at))}</p>`}
    ${found.state === "lapsed" && html`<p class="verdict">${t("The sides stopped disagreeing on {0}.", instant(found.closed_at))}</p>`}
  </article>`;
}
