// What falls due, a row for each day.

import { day, value } from "../core/formats.js";
import { html } from "../core/ui.js";
import { t } from "../core/words.js";
import { EntityLink } from "./claims.js";
import { CloseItem } from "./item-card.js";
import { Badges, Link, Table } from "./layout.js";
import { Sums } from "./register-table.js";

const amount = (said) => (said && said.amount !== "0" ? value(said, "money") : "—");

export function DueTable({ items }) {
  const sums = [
    { title: t("Amount"), numeric: true, cell: (each) => html`<${Sums} amounts=${each.amounts} />` },
    { title: t("Paid"), numeric: true, cell: (each) => amount(each.paid) },
    { title: t("Outstanding"), numeric: true, cell: (each) => html`<strong>${amount(each.outstanding)}</strong>` },
  ];
  const columns = [
    { title: t("Due"), tight: true, cell: (each) => day(each.due) },
    {
      title: t("What"),
      cell: (each) =>
        each.entity
          ? html`<${EntityLink} id=${each.entity} name=${each.text} />`
          : html`<${Link} to="why" with=${{ id: each.obligation ?? each.id }}>${each.text}<//>`,
    },
    { title: t("Who owes"), cell: (each) => each.details?.debtor },
    ...(items.some((each) => each.obligation) ? sums : []),
    {
      title: t("State"),
      cell: (each) =>
        html`<div class="row"><${Badges} names=${[each.status === "closed" ? each.outcome : each.status, ...each.flags]} /></div>`,
    },
    { title: "", tight: true, cell: (each) => each.state === "open" && html`<${CloseItem} item=${each} />` },
  ];
  return html`<${Table} columns=${columns} rows=${items} />`;
}
