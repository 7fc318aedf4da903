// What waits for a person, a tab for each kind.

import { asked, here, inThePast } from "../core/address.js";
import { isoDay } from "../core/formats.js";
import { part, post } from "../core/gateway.js";
import { pageOf, useGet, useSteadyList } from "../core/loading.js";
import { html, useRef } from "../core/ui.js";
import { capitalized, t } from "../core/words.js";
import { ActionCard, PauseBanner } from "../parts/action-card.js";
import { ClaimBody, SourceLink } from "../parts/claims.js";
import { ContradictionCard } from "../parts/contradiction-card.js";
import { Field } from "../parts/controls.js";
import { Decision } from "../parts/dialogs.js";
import { DueTable } from "../parts/due-table.js";
import { ItemCard } from "../parts/item-card.js";
import { Empty, Heading, Pager, Tabs } from "../parts/layout.js";
import { RefusalCard } from "../parts/refusal-card.js";
import { Loaded } from "../parts/troubles.js";
import { ActionFilters, askedActions } from "./actions.js";
import { Names } from "./names.js";

const CARDS = 20;
const DUE_WITHIN_DAYS = 30;

const Nothing = () =>
  inThePast()
    ? html`<${Empty} title=${t("Nothing waited then")} advice=${t("Choose another date above, or go back to now.")} />`
    : html`<${Empty} title=${t("Nothing waits for you here")} />`;

/** `use` is the hook that loads the page. */
function Cards({ path, query, card, total, use = useSteadyList }) {
  const slice = pageOf(CARDS);
  return html`<${Loaded} from=${use(path, { ...query, ...slice })}>${(page) => html`
    ${page.items.length ? page.items.map(card) : html`<${Nothing} />`}
    <${Pager} page=${page} part=${slice} total=${page.total ?? total} />`}<//>`;
}

const actionCard = (each) => html`<${ActionCard} key=${each.id} action=${each} />`;

const Approvals = () => html`
  <div class="row"><${ActionFilters} /></div>
  <${Cards} path="/actions" query=${{ ...askedActions(), state: "awaiting_approval" }} card=${actionCard} />`;

const Outcomes = () => html`<${Cards} path="/actions" query=${{ state: "unknown" }} card=${actionCard} />`;

const Contradictions = ({
  total,
}) => html`<${Cards} path="/contradictions" query=${{ state: "open", valid_at: null }} total=${total}
  card=${(each) => html`<${ContradictionCard} key=${each.id} found=${each} />`} />`;

const Proposals = () => html`<${Cards} path="/items" query=${{ state: "proposed" }}
  card=${(each) => html`<${ItemCard} key=${each.id} item=${each} />`} />`;

const Refusals = ({ total }) => html`<${Cards} path="/refusals" use=${useGet} total=${total}
  card=${(each) => html`<${RefusalCard} key=${each.id} refusal=${each} />`} />`;

const parkedCard = (signal) => html`<article class="card" key=${signal.id} data-place=${signal.id}>
  <p class="clamp">${signal.text}</p>
  <p class="quiet">${capitalized(signal.cause ?? "")}</p>
  <footer class="row">
    <${Decision} label=${t("Read it again")} class="small" act=${() => post(`/signals/${part(signal.id)}/retry`)} />
    <${SourceLink} signal=${signal.id} place=${signal.place} />
  </footer>
</article>`;

const Parked = ({ total }) =>
  html`<${Cards} path="/signals" query=${{ status: "parked" }} use=${useGet} total=${total} card=${parkedCard} />`;

function paymentCard({ id, claim, purpose, candidates }) {
  const tie = (subject) => post(`/payments/${id}/tie`, { subject });
  return html`<article class="card" key=${id} data-place=${id}>
    <${ClaimBody} claim=${claim} />
    <p>${purpose}</p>
    <footer class="row">
      ${candidates.map((each) => html`<${Decision} label=${t("It is for {0}", each.name)} class="small" about=${purpose} act=${() => tie(each.id)} />`)}
      <${Decision} label=${t("Name the contract")} class="small" about=${purpose} act=${({ subject }) => tie(subject)}
        body=${html`<${Field} label=${t("Its name or number")} name="subject" required />`} />
      <${Decision} label=${t("It is for no contract")} class="small" about=${purpose} act=${() => tie(null)} />
    </footer>
  </article>`;
}

const Untied = ({ total }) =>
  html`<${Cards} path="/payments/untied" use=${useGet} total=${total} card=${paymentCard} />`;

function Deadlines() {
  const slice = pageOf(50);
  const until = isoDay(Date.parse(asked("valid") ?? new Date()) + DUE_WITHIN_DAYS * 86_400_000);
  return html`<p class="quiet">${t("What is overdue, or falls due within {0} days.", DUE_WITHIN_DAYS)}</p>
    <${Loaded} from=${useGet("/due", { until, unpaid: "true", ...slice })}>${(page) => html`
      ${page.items.length ? html`<${DueTable} items=${page.items} />` : html`<${Nothing} />`}
      <${Pager} page=${page} part=${slice} />`}<//>`;
}

/** The rarer kinds have a tab only while something of theirs waits. */
function tabsOf(overview) {
  return [
    { id: "approvals", title: t("Approvals"), count: overview.approvals, List: Approvals },
    { id: "contradictions", title: t("Contradictions"), count: overview.contradictions, List: Contradictions },
    { id: "outcomes", title: t("Unknown outcomes"), count: overview.unknown_outcomes, List: Outcomes, isRare: true },
    { id: "proposals", title: t("Proposals"), count: overview.proposals, List: Proposals },
    { id: "payments", title: t("Untied payments"), count: overview.untied_payments, List: Untied, isRare: true },
    { id: "parked", title: t("Unread texts"), count: overview.status.parked, List: Parked, isRare: true },
    { id: "refusals", title: t("Refused readings"), count: overview.status.refused, List: Refusals, isRare: true },
    { id: "names", title: t("Similar names"), List: Names },
    { id: "deadlines", title: t("Deadlines"), List: Deadlines },
  ];
}

function Lists({ overview }) {
  const tabs = tabsOf(overview);
  const first = useRef((tabs.find((each) => each.count) ?? tabs[0]).id);
  const current = tabs.find((each) => each.id === asked("tab")) ?? tabs.find((each) => each.id === first.current);
  const shown = tabs
    .filter((each) => each.count || !each.isRare || each === current)
    .map((each) => ({ ...each, href: here({ tab: each.id, q: null, operation: null }) }));
  return html`<div class="ruled"><${Tabs} tabs=${shown} current=${current.id} label=${t("Inbox")} /></div>
    <${current.List} total=${current.count} />`;
}

export const Inbox = () => html`
  <${Heading} title=${t("Inbox")} note=${t("What waits for a person's decision.")} />
  <${PauseBanner} />
  <${Loaded} from=${useGet("/overview", {}, { keep: true })}>${(overview) => html`<${Lists} overview=${overview} />`}<//>`;
