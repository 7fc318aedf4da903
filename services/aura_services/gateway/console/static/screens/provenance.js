// From a decision down to the quote in its source, and from a source up to what was built on it.

import { asked } from "../core/address.js";
import { day, period, place } from "../core/formats.js";
import { part } from "../core/gateway.js";
import { useGet } from "../core/loading.js";
import { classes, html } from "../core/ui.js";
import { t, term } from "../core/words.js";
import { Arguments, Steps } from "../parts/action-card.js";
import { ClaimBody, Marked, SourceLink, statement, Traces } from "../parts/claims.js";
import { Badge, Badges, Heading, Link } from "../parts/layout.js";
import { Loaded } from "../parts/troubles.js";

const AROUND = 160;

/** What each link is called on the way down, and on the way up. */
const RELATIONS = {
  rests_on: [t("rests on"), t("is a premise of")],
  evidence: [t("is quoted from"), t("is the evidence of")],
  side: [t("has the side"), t("is a side of")],
  disputed_in: [t("is disputed in"), t("disputes")],
  proposed_in: [t("was proposed in"), t("led to the proposal")],
  read: [t("had in view"), t("was read in")],
  outcome_of: [t("is the outcome of"), t("led to")],
  led_to: [t("led to"), t("is the outcome of")],
  replaces: [t("replaces"), t("is replaced by")],
  replaced_by: [t("is replaced by"), t("replaces")],
  settled_by: [t("was settled by"), t("settles")],
};

/** A node has only the beginning of a long text. */
function Excerpt({ id, evidence }) {
  const { data } = useGet(`/signals/${part(id)}`, {}, { live: false });
  return data?.text
    ? html`<${Marked} text=${data.text} spans=${[[evidence.start, evidence.end]]} around=${AROUND} />`
    : evidence.quote;
}

function SignalBody({ node, evidence }) {
  const { origin_label: origin, occurred_at: at, place: own } = node.details;
  const isQuoted = evidence && evidence.start !== null;
  return html`
    ${node.text && html`<p class=${classes("excerpt", !isQuoted && "clamp")}>${isQuoted ? html`<${Excerpt} id=${node.id} evidence=${evidence} />` : node.text}</p>`}
    <p class="quiet">${origin && `${t("said by {0} on {1}", origin, day(at))} · `}<${SourceLink} signal=${node.id} place=${own} ...${evidence} /></p>`;
}

function Body({ node, evidence }) {
  const { kind, details, text } = node;
  if (kind === "signal") return html`<${SignalBody} node=${node} evidence=${evidence} />`;
  if (kind === "claim" && details.subject) {
    return html`<${ClaimBody} claim=${{ ...details, evidence: [], flags: [], retracted: false }} /><${Steps} steps=${details.remarks} />`;
  }
  if (kind === "action") {
    return html`<p><strong><${Link} to="action" with=${{ id: node.id }}>${details.operation}<//></strong> <${Badge} name=${details.state} /> ${details.reason}</p>
      <${Arguments} given=${details.arguments} /><${Steps} steps=${details.steps} />`;
  }
  if (kind === "contradiction") {
    return html`<p><${Badge} name=${details.state === "open" ? "disputed" : details.state} /> ${period(details.from, details.to)}</p><${Steps} steps=${details.decisions} />`;
  }
  return html`<p>${text}</p><${Steps} steps=${details.steps} />`;
}

function titleOf({ kind, details, text }) {
  if (kind === "claim" && details.subject) return statement(details);
  if (kind === "signal") return details.place ? place(details.place) : details.origin_label;
  if (kind === "contradiction") return period(details.from, details.to);
  return details.operation ?? text;
}

/** Every link is drawn. Where two paths meet, the second gives the thing's name and points to the first. */
function Chain({ found, down }) {
  const nodes = new Map(found.nodes.map((node) => [node.id, node]));
  const [near, far] = down ? ["dependent", "premise"] : ["premise", "dependent"];
  const onward = Map.groupBy(found.links, (each) => each[near]);
  const seen = new Set();
  function branch(node, relation, above) {
    const isRepeat = seen.has(node.id);
    seen.add(node.id);
    const evidence =
      down && relation === "evidence" ? above.details.evidence?.find((each) => each.signal === node.id) : null;
    const label = relation && html`<p class="relation">${RELATIONS[relation]?.[down ? 0 : 1] ?? term(relation)}</p>`;
    if (isRepeat && !evidence) {
      const show = () =>
        document.querySelector(`[data-place="${CSS.escape(node.id)}"]`).scrollIntoView({ block: "center" });
      return html`<li>${label}<p class="repeat">${term(node.kind)}: <strong>${titleOf(node)}</strong> <button type="button" class="link" onClick=${show}>${t("shown above")}</button></p></li>`;
    }
    const next = isRepeat
      ? []
      : (onward.get(node.id) ?? []).toSorted((a, b) => (b.relation === "evidence") - (a.relation === "evidence"));
    return html`<li>${label}
      <article class="card" data-place=${node.id}>
        <header class="row"><h4>${term(node.kind)}</h4><${Badges} names=${node.flags} /><span class="grow" />${above && html`<${Traces} id=${node.id} />`}</header>
        <${Body} node=${node} evidence=${evidence} />
      </article>
      ${next.length > 0 && html`<ul>${next.map((each) => branch(nodes.get(each[far]), each.relation, node))}</ul>`}
    </li>`;
  }
  return html`<ul class="chain">${branch(nodes.get(found.id))}</ul>
    ${!found.links.length && html`<p class="quiet">${down ? t("It rests on nothing else.") : t("Nothing rests on it yet.")}</p>`}
    ${found.truncated && html`<p class="banner warn">${t("The chain goes on. Open one of its links to follow it.")}</p>`}`;
}

export const Why = () => html`
  <${Heading} title=${t("Why")} back="inbox" note=${t("What this rests on, down to the words in the source.")}>
    <${Link} to="impact" with=${{ id: asked("id") }} class="button">${t("Impact")}<//>
  <//>
  <${Loaded} from=${useGet(`/why/${part(asked("id"))}`)}>${(found) => html`<${Chain} found=${found} down />`}<//>`;

export const Impact = () => html`
  <${Heading} title=${t("Impact")} back="inbox" note=${t("All that was built on this.")}>
    <${Link} to="why" with=${{ id: asked("id") }} class="button">${t("Why")}<//>
  <//>
  <${Loaded} from=${useGet(`/impact/${part(asked("id"))}`)}>${(found) => html`<${Chain} found=${found} />`}<//>`;
