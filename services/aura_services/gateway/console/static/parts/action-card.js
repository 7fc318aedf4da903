// One action: what would run, on what grounds, how it stands, and what a person can do about it.

import { instant, timeLeft } from "../core/formats.js";
import { get, Problem, parseExactly, post } from "../core/gateway.js";
import { useLoad } from "../core/loading.js";
import { news } from "../core/news.js";
import { session } from "../core/session.js";
import { classes, html } from "../core/ui.js";
import { capitalized, person, reasonOf, t, term } from "../core/words.js";
import { ClaimBody } from "./claims.js";
import { TextArea } from "./controls.js";
import { Decision } from "./dialogs.js";
import { Badge, Badges, Link } from "./layout.js";
import { tell } from "./toasts.js";
import { Loaded } from "./troubles.js";

const BAD_ENDINGS = ["denied", "failed", "stale", "expired", "unknown"];

/** Those approved in this tab. Their approver hears of a bad ending on whichever screen. */
const approvedHere = new Map();

news.subscribe((entries) => {
  for (const { name, items } of entries) {
    const state = name.replace("action.", "");
    for (const { id } of BAD_ENDINGS.includes(state) ? items.filter((each) => approvedHere.has(each.id)) : []) {
      const words = t("{0}, which you approved: {1}.", approvedHere.get(id), term(state));
      tell(html`<p>${words} <${Link} to="action" with=${{ id }}>${t("Open")}<//></p>`, true);
      approvedHere.delete(id);
    }
  }
});

/** Signs that reorder or hide text are spelled out. */
const visible = (text) =>
  text.replace(
    /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu,
    (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`,
  );

/** As JSON, so that "100" is not taken for 100. A line break is shown, and also made. */
export const Arguments = ({ given }) =>
  html`<dl class="arguments">${Object.entries(given ?? {}).map(
    ([name, each]) => html`<dt>${visible(JSON.stringify(name).slice(1, -1))}</dt>
    <dd>${visible(JSON.stringify(each, null, 2)).replace(/\\./g, (pair) => (pair === "\\n" ? "\\n\n" : pair))}</dd>`,
  )}</dl>`;

export const Steps = ({ steps = [] }) =>
  steps.length > 0 &&
  html`<ol class="steps">${steps.map(
    (each) => html`<li><strong>${capitalized(term(each.event.split(".")[1]))}</strong>
      ${` · ${[person(each.by), instant(each.recorded_at), reasonOf(each)].filter(Boolean).join(" · ")}`}</li>`,
  )}</ol>`;

/** Between a person's approval and the policy's last word, the API still says that it awaits approval. */
export const stateOf = (action) =>
  action.state === "awaiting_approval" && !action.decisions.includes("approve") ? "approved" : action.state;

function Premises({ action }) {
  const erasedIsNull = (error) => (error.status === 404 ? null : Promise.reject(error));
  const load = () => Promise.all(action.premises.map((id) => get(`/claims/${id}`).catch(erasedIsNull)));
  const inputs = [action.premises, action.troubled_premises, action.premises_confirmed];
  const premises = useLoad(load, inputs, { live: false, keep: true });
  if (!action.premises.length) return html`<p class="quiet">${t("It cites no premise.")}</p>`;
  const shown = (claim) => {
    const flags = action.troubled_premises[claim.id];
    return html`<div class=${classes("premise", flags && "troubled")}><${ClaimBody} claim=${claim} flags=${flags} /></div>`;
  };
  return html`<${Loaded} from=${premises}>${(claims) => claims.map((each) => (each ? shown(each) : html`<${Badge} name="erased" />`))}<//>`;
}

function edited(given, data) {
  const pairs = Object.entries(given).map(([name, before], n) => {
    const text = data.get(`argument${n}`);
    // A text area changes line endings, so a text that is otherwise the same is kept as it was.
    if (typeof before === "string") return [name, before.replace(/\r\n?/g, "\n") === text ? before : text];
    try {
      return [name, parseExactly(text)];
    } catch {
      throw new Problem(422, { detail: t("{0}: write it as JSON, like the value that it had.", name) });
    }
  });
  return Object.fromEntries(pairs);
}

function Decisions({ action }) {
  const { id, operation, arguments: given } = action;
  const send = (step, body) => post(`/actions/${id}/${step}`, body);
  const approve = () => {
    approvedHere.set(id, operation);
    return send("approve", { digest: action.digest });
  };
  const fields = Object.entries(given ?? {}).map(([name, each], n) => {
    const text = typeof each === "string" ? each : JSON.stringify(each, null, 2);
    const rows = Math.min(8, text.split("\n").length + Math.floor(text.length / 60));
    return html`<${TextArea} label=${name} name=${`argument${n}`} rows=${rows} initial=${text} />`;
  });
  const buttons = {
    approve: html`<${Decision} label=${t("Approve")} class="primary" submit=${t("Approve")} done=${t("Approved.")} act=${approve}
      about=${t("{0} will run with exactly these arguments.", operation)}
      body=${html`<${Arguments} given=${given} /><p class="row"><${Badges} names=${action.flags} /></p>`} />`,
    reject: html`<${Decision} label=${t("Reject")} about=${action.reason} reason act=${(body) => send("reject", body)} />`,
    revise:
      fields.length > 0 &&
      html`<${Decision} label=${t("Edit")} body=${fields} reason submit=${t("Propose")}
      about=${t("This one is rejected, and your version is proposed in your name. If it needs approval, a colleague must give it.")}
      act=${({ reason }, data) => send("revise", { reason, arguments: edited(given, data) })} />`,
    withdraw: html`<${Decision} label=${t("Withdraw")} about=${t("It has not started, and will not run.")} reason danger
      act=${(body) => send("reject", body)} />`,
    settle: Object.entries({ succeeded: t("It happened"), failed: t("It did not happen") }).map(
      ([outcome, label]) =>
        html`<${Decision} label=${label} reason act=${(body) => send("settle", { ...body, outcome })} />`,
    ),
  };
  return action.decisions.map((name) => buttons[name]);
}

function Expiry({ at }) {
  const seconds = (Date.parse(at) - Date.now()) / 1000;
  const left = seconds > 0 ? ` (${t("{0} left", timeLeft(seconds))})` : "";
  return html`<span class=${seconds < 3600 ? "expiry soon" : "expiry"}>${t("expires {0}", instant(at))}${left}</span>`;
}

export function ActionCard({ action }) {
  const state = stateOf(action);
  const isHeld = state === "authorized" && session.charter.effects_paused;
  return html`<article class=${classes("card", !action.decisions.length && "settled")} data-place=${action.id}>
    <header class="row">
      <h3>${action.operation}</h3><${Badge} name=${state} /><${Badges} names=${action.flags} />
      <span class="quiet grow">${t("proposed by {0}", person(action.proposed_by))}</span>
      ${action.expires_at && html`<${Expiry} at=${action.expires_at} />`}
    </header>
    <p>${action.reason ?? t("Its content was erased.")}</p>
    <div class="sides">
      <div class="stack tight"><h4>${t("Exact arguments")}</h4><${Arguments} given=${action.arguments} /></div>
      <div class="stack tight"><h4>${t("Premises")}</h4><${Premises} action=${action} /></div>
    </div>
    <${Steps} steps=${action.steps.filter((each) => each.event !== "action.awaiting_approval")} />
    ${isHeld && html`<p class="quiet">${t("It runs when effects are resumed.")}</p>`}
    ${state === "unknown" && html`<p class="quiet">${t("It may have happened. Check with the receiver, then say what came of it.")}</p>`}
    <footer class="row">
      <${Decisions} action=${action} />
      ${action.replaced_by && html`<${Link} to="action" with=${{ id: action.replaced_by }}>${t("Open the new proposal")}<//>`}
      <span class="grow" /><${Link} to="why" with=${{ id: action.id }}>${t("Why")}<//>
    </footer>
  </article>`;
}

export function PauseBanner() {
  const reason = session.charter.effects_paused;
  return (
    reason &&
    html`<div class="banner warn" role="status">
      <div class="grow"><strong>${t("Effects are paused: approved actions wait.")}</strong><p>${reason}</p></div>
      <${Link} to="actions" with=${{ state: "authorized" }}>${t("See those that wait")}<//>
      <${Decision} label=${t("Resume")} about=${t("Every approved action will run.")} act=${() => post("/resume")} />
    </div>`
  );
}
