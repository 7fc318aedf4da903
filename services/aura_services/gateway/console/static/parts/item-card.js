// One item of working state: a goal, an obligation, a question, or a model's proposal.

import { calendarDate, day, number, outsideIds, value } from "../core/formats.js";
import { part, post } from "../core/gateway.js";
import { classes, html } from "../core/ui.js";
import { capitalized, person, predicateName, t, term } from "../core/words.js";
import { Steps } from "./action-card.js";
import { EntityLink } from "./claims.js";
import { DateField, Select } from "./controls.js";
import { Decision } from "./dialogs.js";
import { Badge, Badges, Link } from "./layout.js";

export const EntitySides = ({ entities }) =>
  html`<div class="sides">${entities.map(
    (each) => html`<div class="side" key=${each.id}>
    <h3><${EntityLink} ...${each} /></h3>
    <p class="quiet">${[outsideIds(each), ...each.aliases.filter((alias) => alias !== each.name)].filter(Boolean).join(" · ") || t("No outside id")}</p>
  </div>`,
  )}</div>`;

export function CloseItem({ item, label = t("Close it") }) {
  const options = item.endings.map((each) => [each, capitalized(term(each))]);
  return html`<${Decision} label=${label} class="small" about=${item.text} reason
    body=${html`<${Select} label=${t("Outcome")} name="outcome" options=${options} />`}
    act=${(body) => post(`/items/${part(item.id)}/close`, body)} />`;
}

function Accept({ item }) {
  const schedule = item.details?.schedule;
  const body =
    schedule?.repeat && html`<${DateField} label=${t("Count from")} name="from" initial=${schedule.from} required />`;
  const label = item.kind === "merge" ? t("Merge them") : t("Accept");
  return html`<${Decision} label=${label} class="small primary" about=${item.text} body=${body}
    act=${(fields) => post(`/items/${item.id}/accept`, fields)} />`;
}

/** A deadline that is counted from a believed date. */
function countedDay({ predicate, before, after }) {
  const from = predicateName(predicate).toLowerCase();
  if (before) return t("due: {0}, less {1}", from, value(before, "duration"));
  return after ? t("due: {0}, plus {1}", from, value(after, "duration")) : t("due: {0}", from);
}

function termsOf({ details }) {
  const { repeat, from, until, amount, amount_from: source, day: once, due_from: counted } = details?.schedule ?? {};
  return [
    details?.debtor && `${details.debtor} → ${details.creditor}`,
    amount && value(amount[1] ? { amount: String(amount[0]), currency: amount[1] } : String(amount[0]), "money"),
    source && t("amount: {0}", predicateName(source.predicate).toLowerCase()),
    once && t("due {0}", calendarDate(once)),
    counted && countedDay(counted),
    repeat && t("repeats from {0}", calendarDate(from)),
    until && t("until {0}", calendarDate(until)),
  ].filter(Boolean);
}

export const ItemCard = ({
  item,
}) => html`<article class=${classes("card", item.state === "closed" && "settled")} data-place=${item.id}>
  <header class="row">
    <h3 class="grow">${item.text ?? t("Its content was erased.")}</h3>
    ${item.probability !== null && html`<strong>${number(item.probability, { style: "percent" })}</strong>`}
    <${Badges} names=${[item.kind, item.state === "proposed" && "proposed", item.outcome, item.overdue && "overdue", ...item.flags].filter(Boolean)} />
    ${item.due && html`<${Badge} tone="info">${t("due {0}", day(item.due))}<//>`}
  </header>
  ${item.entities.length > 0 && html`<${EntitySides} entities=${item.entities} />`}
  <${Steps} steps=${item.steps} />
  <footer class="row">
    <span class="quiet grow">${[...termsOf(item), t("added by {0}", person(item.by))].join(" · ")}</span>
    <${Link} to="why" with=${{ id: item.id }}>${t("Why")}<//>
    ${item.state === "proposed" && html`<${Accept} item=${item} />`}
    ${item.state !== "closed" && html`<${CloseItem} item=${item} label=${item.state === "proposed" ? t("Decline") : undefined} />`}
  </footer>
</article>`;
