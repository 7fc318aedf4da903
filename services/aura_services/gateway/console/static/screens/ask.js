// A question in words, and its answer with the quotes or the rows behind it.

import { asked } from "../core/address.js";
import { calendarDate, day } from "../core/formats.js";
import { get } from "../core/gateway.js";
import { useLoad } from "../core/loading.js";
import { html } from "../core/ui.js";
import { capitalized, predicateName, t, term } from "../core/words.js";
import { Quote, statement } from "../parts/claims.js";
import { ContradictionCard } from "../parts/contradiction-card.js";
import { SearchBox } from "../parts/controls.js";
import { DueTable } from "../parts/due-table.js";
import { Badge, Banner, Heading, Link, Table } from "../parts/layout.js";
import { RegisterTable } from "../parts/register-table.js";
import { conditionInWords } from "../parts/register-tools.js";
import { Loaded } from "../parts/troubles.js";

/** A model chose the query, so the person is shown it, and can go on from it. */
function Query({ query }) {
  const { source, columns, where, order_by, group_by, sum, since, until, valid_at: valid } = query;
  const words = [
    ...where.map(conditionInWords),
    group_by && t("Group by: {0}", predicateName(group_by)),
    ...sum.map((each) => t("{0}, in total", predicateName(each))),
    since && t("from {0}", calendarDate(since)),
    until && t("until {0}", calendarDate(until)),
    query.unpaid && t("Unpaid"),
  ];
  return html`<p class="row">
    <span class="quiet">${t("Understood as:")}</span>${words.filter(Boolean).map((each) => html`<span class="chip">${each}</span>`)}
    ${source === "register" && html`<${Link} to="register" with=${{ columns, where, order_by, group_by, sum, ...(valid && { valid }) }}>${t("Open in the register")}<//>`}
  </p>`;
}

function Changes({ changes }) {
  const columns = [
    { title: t("When"), tight: true, cell: (each) => day(each.recorded_at) },
    { title: t("What"), cell: (each) => html`<${Badge}>${term(each.kind)}<//>` },
    { title: t("Facts"), cell: (each) => each.claims.map((claim) => html`<div>${statement(claim)}</div>`) },
  ];
  return html`<${Table} columns=${columns} rows=${changes} keyOf=${(each) => `${each.id} ${each.position}`} />`;
}

function Answer({ reply }) {
  const stock = {
    disputed: !reply.query && t("The sources disagree. Each side is below."),
    no_evidence: !reply.query && t("There is no evidence for an answer. Try the exact name, or import the document."),
    unanswered: t("No model is set to answer this. These are the nearest quotes."),
  };
  const hasRows = reply.table?.items.length || reply.due.length || reply.changes.length;
  return html`<article class="card">
      <header class="row"><${Badge} name=${reply.status} /><span class="quiet">${t("as of {0}", day(reply.valid_at))}</span></header>
      <p class="answer">${stock[reply.status] || (hasRows ? reply.answer.split("\n")[0] : reply.answer)}</p>
      ${reply.query && html`<${Query} query=${reply.query} />`}
      ${reply.status !== "disputed" && reply.quotes.map((each) => html`<${Quote} evidence=${each} />`)}
    </article>
    ${reply.notices.length > 0 && html`<${Banner}>${reply.notices.map((each) => html`<p>${capitalized(each)}</p>`)}<//>`}
    ${!reply.notices.length && reply.unread > 0 && html`<${Banner} title=${t("Texts waiting for the model: {0}", reply.unread)} />`}
    ${reply.table?.items.length > 0 && html`<${RegisterTable} register=${reply.table} groupBy=${reply.query.group_by} />`}
    ${reply.due.length > 0 && html`<${DueTable} items=${reply.due} />`}
    ${reply.changes.length > 0 && html`<${Changes} changes=${reply.changes} />`}
    ${reply.contradictions.map((each) => html`<${CurrentContradiction} key=${each.id} found=${each} />`)}`;
}

/** The answer stays as it was given, but its contradictions can be decided here. */
function CurrentContradiction({ found }) {
  const { data } = useLoad(() => get(`/contradictions/${found.id}`), [found.id]);
  return html`<${ContradictionCard} found=${data ?? found} />`;
}

export function Ask() {
  const question = asked("q");
  const load = () => (question ? get("/ask", {}, { method: "POST", body: JSON.stringify({ question }) }) : null);
  const reply = useLoad(load, [question], { live: false });
  return html`
    <${Heading} title=${t("Ask")} note=${t("An answer comes with exact quotes or rows, or not at all.")} />
    <${SearchBox} label=${t("Which leases end next quarter?")} action=${t("Ask")} maxlength="4000" onRepeat=${reply.reload} />
    ${question && html`<${Loaded} from=${reply} label=${t("Thinking…")}>${(found) => html`<${Answer} reply=${found} />`}<//>`}`;
}
