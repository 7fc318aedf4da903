// What is believed on one predicate: each value, and each claim that gives it.

import { may } from "../core/address.js";
import { said } from "../core/formats.js";
import { post } from "../core/gateway.js";
import { html, useState } from "../core/ui.js";
import { predicateName, t } from "../core/words.js";
import { EntityLink, Grounds, Traces } from "./claims.js";
import { Button } from "./controls.js";
import { correct, retract } from "./corrections.js";
import { Badge, Badges } from "./layout.js";

const SHOWN_AT_FIRST = 3;
const SHOWN_MORE = 20;

/** The first few, and a button that counts the rest. */
function Some({ of, children }) {
  const [count, setCount] = useState(SHOWN_AT_FIRST);
  return html`${of.slice(0, count).map(children)}
    ${of.length > count && html`<${Button} class="link" onClick=${() => setCount(count + SHOWN_MORE)}>${t("Show more: {0}", of.length - count)}<//>`}`;
}

const Source = ({ claim, others }) => html`<div class="source">
  <${Grounds} claim=${claim} />
  <div class="row small-links">
    ${
      may("decide") &&
      html`
      ${claim.flags.includes("unconfirmed") && html`<${Button} class="link" onClick=${() => post(`/claims/${claim.id}/confirm`)}>${t("Confirm")}<//>`}
      <${Button} class="link" onClick=${() => correct(claim, { others })}>${t("Correct")}<//>
      <${Button} class="link" onClick=${() => retract(claim, { others })}>${t("Retract")}<//>`
    }
    <${Traces} id=${claim.id} />
  </div>
</div>`;

const Value = ({ side: { claims, entity, flags } }) => html`<div class="value">
  <p class="row">
    <span class="figure">${entity ? html`<${EntityLink} id=${entity} name=${said(claims[0])} />` : said(claims[0])}</span>
    <${Badges} names=${flags} />
  </p>
  <${Some} of=${claims}>${(claim) => html`<${Source} key=${claim.id} claim=${claim} others=${claims.filter((each) => each !== claim)} />`}<//>
</div>`;

/** A promise is not called held, nor is a value in doubt. */
export function standingOf(belief, flags = belief.values.flatMap((side) => side.flags)) {
  const words = [belief.status === "disputed" && "disputed", belief.mode !== "stated" && belief.mode].filter(Boolean);
  return words.length || flags.length ? words : [belief.status];
}

export const BeliefCard = ({ belief }) => html`<article class="card belief">
  <header class="row"><h3 class="grow">${predicateName(belief.predicate)}</h3>${standingOf(belief).map((name) => html`<${Badge} name=${name} />`)}</header>
  <${Some} of=${[...belief.values, ...belief.denied]}>${(side) => html`<${Value} key=${side.claims[0].id} side=${side} />`}<//>
</article>`;
