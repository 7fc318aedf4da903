// The register's rows, or its groups.

import { number, sums, value } from "../core/formats.js";
import { constants } from "../core/session.js";
import { classes, html } from "../core/ui.js";
import { predicateName, t, term } from "../core/words.js";
import { EntityLink } from "./claims.js";
import { Badge, Badges, Table } from "./layout.js";

export const isNumeric = (type) => type === "money" || type === "number";

export const Sums = ({ amounts }) => (amounts.length ? sums(amounts).map((each) => html`<div>${each}</div>`) : "—");

/** What a total leaves out, or takes on trust. */
export function doubtsOf(group) {
  const counts = [
    [group.disputed, t("disputed, and left out: {0}", group.disputed)],
    [group.unknown, t("with no value: {0}", group.unknown)],
    [group.unconfirmed, t("unconfirmed: {0}", group.unconfirmed)],
    [group.doubtful, t("matched by a disputed value: {0}", group.doubtful)],
  ];
  return counts.filter(([count]) => count).map(([, words]) => words);
}

function Cell({ cell, type }) {
  if (!cell.values.length && !cell.denied.length) return html`<span class="quiet">—</span>`;
  const shown = (side, isDenied) => html`<div title=${side.claims[0]?.evidence[0]?.quote}>
    ${isDenied && `${t("not")} `}
    ${side.entity ? html`<${EntityLink} id=${side.entity} name=${value(side.value)} />` : value(side.value, type)}
  </div>`;
  const flags = cell.values.flatMap((side) => side.flags).filter((flag) => flag !== "unconfirmed");
  return html`<div class=${classes("cell", cell.status, cell.unconfirmed && "unconfirmed", type)}>
    ${cell.values.map((side) => shown(side, false))}${cell.denied.map((side) => shown(side, true))}
    ${cell.unconfirmed && html`<span class="unseen">${term("unconfirmed")}</span>`}
    <${Badges} names=${cell.status === "disputed" ? ["disputed", ...flags] : flags} />
  </div>`;
}

/** `sorting` is `{ order, hrefFor(order) }`, where the headers sort. */
function headed(name, title, sorting) {
  if (!sorting) return { title };
  const sort = { [name]: "ascending", [`-${name}`]: "descending" }[sorting.order];
  return { sort, title: html`<a href=${sorting.hrefFor(sort === "ascending" ? `-${name}` : name)}>${title}</a>` };
}

function Rows({ register, sorting }) {
  const columns = register.columns.map(({ name, type }) => ({
    ...headed(name, predicateName(name), sorting),
    numeric: isNumeric(type),
    cell: (row) => html`<${Cell} cell=${row.cells[name]} type=${type} />`,
  }));
  const own = {
    ...headed(constants.register.subject, t("Name"), sorting),
    cell: (row) => html`<strong><${EntityLink} id=${row.entity} name=${row.subject} /></strong>`,
  };
  return html`<${Table} columns=${[own, ...columns]} rows=${register.items} keyOf=${(row) => row.entity} />`;
}

function Groups({ register, groupBy, sorting }) {
  const type = register.columns.find((each) => each.name === groupBy)?.type;
  function key(group) {
    if (!groupBy) return t("Total");
    if (group.key_status !== "held") return html`<${Badge} name=${group.key_status} />`;
    return group.entity ? html`<${EntityLink} id=${group.entity} name=${group.key} />` : value(group.key, type);
  }
  const columns = [
    {
      ...headed("key", groupBy ? predicateName(groupBy) : "", sorting),
      cell: (group) => html`<strong>${key(group)}</strong>`,
    },
    { ...headed("count", t("Rows"), sorting), numeric: true, cell: (group) => number(group.count) },
    ...Object.keys(register.items[0].sums).map((name) => ({
      ...headed(name, predicateName(name), sorting),
      numeric: true,
      cell: (group) => html`<${Sums} amounts=${group.sums[name]} />`,
    })),
    { title: t("Notes"), cell: (group) => html`<span class="quiet">${doubtsOf(group).join(" · ")}</span>` },
  ];
  const keyOf = (group) => JSON.stringify([group.entity ?? group.key, group.key_status]);
  return html`<${Table} columns=${columns} rows=${register.items} keyOf=${keyOf} />`;
}

export const RegisterTable = (props) => html`<${"cells" in props.register.items[0] ? Rows : Groups} ...${props} />`;
