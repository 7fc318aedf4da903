// Every action that was proposed, and one of them in full.

import { asked } from "../core/address.js";
import { saveTable } from "../core/downloads.js";
import { instant } from "../core/formats.js";
import { getAll, part, post } from "../core/gateway.js";
import { pageOf, useGet } from "../core/loading.js";
import { constants, session } from "../core/session.js";
import { html } from "../core/ui.js";
import { capitalized, person, t, term } from "../core/words.js";
import { ActionCard, PauseBanner, stateOf } from "../parts/action-card.js";
import { Button, Filter, SearchBox } from "../parts/controls.js";
import { Decision } from "../parts/dialogs.js";
import { Badges, Empty, Heading, Link, Pager, Table } from "../parts/layout.js";
import { Loaded } from "../parts/troubles.js";

const ROWS = 50;

export const askedActions = () => ({ operation: asked("operation"), q: asked("q") });

export function ActionFilters() {
  const operations = Object.keys(session.charter.operations).map((name) => [name, name]);
  return html`<${SearchBox} label=${t("Words in the reason or arguments")} />
    <${Filter} name="operation" label=${t("Operation")} options=${[["", t("Any operation")], ...operations]} />`;
}

const lastStep = (action) => (action.steps.length ? instant(action.steps.at(-1).recorded_at) : "");

async function exportActions(query) {
  const headers = [t("Operation"), t("State"), t("Reason"), t("Exact arguments"), t("Proposed by"), t("Last step")];
  const row = (each) => [
    each.operation,
    term(stateOf(each)),
    each.reason,
    JSON.stringify(each.arguments),
    person(each.proposed_by),
    lastStep(each),
  ];
  saveTable("actions.csv", [headers, ...(await getAll("/actions", query)).map(row)]);
}

export function Actions() {
  const query = { ...askedActions(), state: asked("state"), latest_first: "true" };
  const slice = pageOf(ROWS);
  const states = constants.actionStates.map((each) => [each, capitalized(term(each))]);
  const columns = [
    {
      title: t("Operation"),
      cell: (each) => html`<strong><${Link} to="action" with=${{ id: each.id }}>${each.operation}<//></strong>`,
    },
    {
      title: t("State"),
      cell: (each) => html`<div class="row"><${Badges} names=${[stateOf(each), ...each.flags]} /></div>`,
    },
    { title: t("Reason"), cell: (each) => each.reason },
    { title: t("Proposed by"), cell: (each) => person(each.proposed_by) },
    { title: t("Last step"), tight: true, cell: lastStep },
    { title: "", tight: true, cell: (each) => html`<${Link} to="why" with=${{ id: each.id }}>${t("Why")}<//>` },
  ];
  const nothing = html`<${Empty} title=${t("No actions")} advice=${t("They appear once an engineer has declared an operation and an agent proposes it.")} />`;
  return html`
    <${Heading} title=${t("Actions")} note=${t("Every effect that was proposed, the latest first.")}>
      ${
        !session.charter.effects_paused &&
        html`<${Decision} label=${t("Pause all effects")} reason act=${(body) => post("/pause", body)}
        about=${t("No action starts until someone resumes them. Approving goes on.")} />`
      }
      <${Button} icon="download" onClick=${() => exportActions(query)}>${t("Export CSV")}<//>
    <//>
    <${PauseBanner} />
    <div class="row"><${ActionFilters} /><${Filter} name="state" label=${t("State")} options=${[["", t("Any state")], ...states]} /></div>
    <${Loaded} from=${useGet("/actions", { ...query, ...slice }, { keep: true })}>${(page) => html`
      ${page.items.length ? html`<${Table} columns=${columns} rows=${page.items} />` : nothing}
      <${Pager} page=${page} part=${slice} />`}<//>`;
}

export const Action = () => html`
  <${Heading} title=${t("Action")} back="actions" /><${PauseBanner} />
  <${Loaded} from=${useGet(`/actions/${part(asked("id"))}`)}>${(action) => html`<${ActionCard} action=${action} />`}<//>`;
