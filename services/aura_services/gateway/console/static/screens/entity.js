// One entity: what is believed about it, how that changed, and what it is tied to.

import { asked } from "../core/address.js";
import { figure, saveTable } from "../core/downloads.js";
import { day, instant, outsideIds, place, said } from "../core/formats.js";
import { get, LARGEST_PAGE, post } from "../core/gateway.js";
import { pageOf, useGet } from "../core/loading.js";
import { predicates } from "../core/session.js";
import { html } from "../core/ui.js";
import { person, predicateName, reasonOf, t, term } from "../core/words.js";
import { BeliefCard, standingOf } from "../parts/belief-card.js";
import { Connections } from "../parts/connections.js";
import { ContradictionCard } from "../parts/contradiction-card.js";
import { Button, Field } from "../parts/controls.js";
import { Decision } from "../parts/dialogs.js";
import { HistoryChart } from "../parts/history-chart.js";
import { Heading, Link, Pager, Section, Table } from "../parts/layout.js";
import { Loaded } from "../parts/troubles.js";
import { UndoMerge } from "./names.js";

const VALUES = 100;
const HISTORIES = 30;
const DISPUTES = 10;

function rowOf(name, belief, side, claim) {
  const [evidence] = claim.evidence;
  const isFigure = claim.value !== null && !claim.negated && ["money", "number"].includes(claim.type);
  return [
    ...[name, predicateName(belief.predicate)],
    ...(isFigure ? [figure(claim.value.amount ?? claim.value), claim.value.currency] : [said(claim), ""]),
    [...standingOf(belief, side.flags), ...side.flags].map(term).join(", "),
    day(claim.holds_from ?? claim.valid_from, claim.valid_from_precision),
    claim.valid_to && day(claim.valid_to, claim.valid_to_precision),
    ...[claim.origin_label, evidence?.quote, evidence?.place && place(evidence.place)],
  ];
}

async function exportBeliefs({ id, name }) {
  const beliefs = [];
  let cursor = null;
  do {
    const page = await get("/entity", { subject: id, limit: LARGEST_PAGE, cursor });
    beliefs.push(...page.beliefs);
    cursor = page.next;
  } while (cursor);
  const rows = beliefs.flatMap((belief) =>
    [...belief.values, ...belief.denied].flatMap((side) =>
      side.claims.map((claim) => rowOf(name, belief, side, claim)),
    ),
  );
  const headers = [
    t("Name"),
    t("Term"),
    t("Value"),
    t("Currency"),
    t("State"),
    t("Holds from"),
    t("No longer holds from"),
    t("Who said it"),
    t("Quote"),
    t("Source"),
  ];
  saveTable("beliefs.csv", [headers, ...rows]);
}

function Histories({ subject }) {
  const part = pageOf(HISTORIES, "histories");
  return html`<${Loaded} from=${useGet("/history", { subject, known_at: null, ...part }, { keep: true })}>${(page) =>
    page.items.length > 0 &&
    html`<${Section} title=${t("History")}><${HistoryChart} histories=${page.items} /><${Pager} page=${page} part=${part} name="histories" /><//>`}<//>`;
}

function Disputes({ subject }) {
  const part = pageOf(DISPUTES, "disputes");
  return html`<${Loaded} from=${useGet("/contradictions", { subject, valid_at: null, ...part }, { keep: true })}>${(
    page,
  ) =>
    page.items.length > 0 &&
    html`<${Section} title=${t("Contradictions")}>
      ${page.items.map((each) => html`<${ContradictionCard} key=${each.id} found=${each} />`)}
      <${Pager} page=${page} part=${part} name="disputes" />
    <//>`}<//>`;
}

function Merges({ entity }) {
  const made = entity.merges.filter((each) => each.event === "entities.merged");
  const isUndone = (merge) =>
    entity.merges.some((each) => each.event !== merge.event && each.details.merge === merge.details.merge);
  const columns = [
    { title: t("When"), tight: true, cell: (each) => instant(each.recorded_at) },
    { title: t("Who"), cell: (each) => person(each.by) },
    { title: t("Reason"), cell: reasonOf },
    {
      title: "",
      tight: true,
      cell: (each) =>
        isUndone(each)
          ? term("undone")
          : html`<${UndoMerge} id=${each.details.merge} about=${entity.aliases.join(" = ")} />`,
    },
  ];
  return (
    made.length > 0 &&
    html`<${Section} title=${t("Merged names")}><${Table} columns=${columns} rows=${made} keyOf=${(each) => each.details.merge} /><//>`
  );
}

/** As in the vocabulary, so that a term is in the same place on every contract. */
function inOrder(beliefs) {
  const names = predicates().map((each) => each.name);
  const rank = ({ predicate }) => (names.includes(predicate) ? names.indexOf(predicate) : names.length);
  return beliefs.toSorted((a, b) => rank(a) - rank(b) || (a.mode !== "stated") - (b.mode !== "stated"));
}

function Details({ entity, part }) {
  const { id, name, aliases, beliefs } = entity;
  return html`
    <${Heading} title=${name} back="entities" note=${[outsideIds(entity), ...aliases.filter((each) => each !== name)].filter(Boolean).join(" · ")}>
      <${Decision} label=${t("Merge with…")} reason body=${html`<${Field} label=${t("A name or an id")} name="other" required />`} about=${name}
        act=${({ other, reason }) => post("/merges", { entities: [id, other], reason })} />
      <${Button} icon="download" onClick=${() => exportBeliefs(entity)}>${t("Export CSV")}<//>
      <${Link} to="dossier" with=${{ subject: id }} class="button primary">${t("Dossier")}<//>
    <//>
    <${Section} title=${t("What is known")}>
      ${
        beliefs.length
          ? html`<div class="grid">${inOrder(beliefs).map((each) => html`<${BeliefCard} key=${each.predicate + each.mode} belief=${each} />`)}</div>`
          : html`<p class="quiet">${t("No terms of its own are known on this date.")}</p>`
      }
      <${Pager} page=${{ items: beliefs.flatMap((each) => [...each.values, ...each.denied]), next: entity.next }} part=${part} name="beliefs" />
    <//>
    <${Disputes} subject=${id} /><${Histories} subject=${id} /><${Connections} centre=${entity} /><${Merges} entity=${entity} />`;
}

export function Entity() {
  const part = pageOf(VALUES, "beliefs");
  const entity = useGet("/entity", { subject: asked("subject"), ...part }, { keep: true });
  return html`<${Loaded} from=${entity}>${(found) => html`<${Details} entity=${found} part=${part} />`}<//>`;
}
