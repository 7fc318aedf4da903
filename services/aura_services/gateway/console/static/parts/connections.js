// The entities that one is tied to: a picture while they are few, and otherwise pages of a table.

import { address } from "../core/address.js";
import { pageOf, useGet } from "../core/loading.js";
import { classes, html } from "../core/ui.js";
import { predicateName, t } from "../core/words.js";
import { EntityLink } from "./claims.js";
import { Badge, Pager, Section, Table } from "./layout.js";
import { Loaded } from "./troubles.js";

const ROWS = 50;
const MAX_DRAWN = 12;
const [WIDTH, ROW_HEIGHT, HALF_NODE] = [960, 56, 105];

const short = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const Node = ({
  entity,
  x,
  y,
  isCentre,
}) => html`<a href=${address("entity", { subject: entity.id })} class=${classes("node", isCentre && "centre")}>
  <title>${entity.name}</title>
  <rect x=${x - HALF_NODE} y=${y - 18} width=${2 * HALF_NODE} height="36" rx="18" /><text x=${x} y=${y + 5}>${short(entity.name, 26)}</text>
</a>`;

function Picture({ centre, others, edges }) {
  const perSide = Math.ceil(others.length / 2);
  const [x0, y0] = [WIDTH / 2, (perSide * ROW_HEIGHT + 24) / 2];
  function spoke(other, n) {
    const side = n % 2 ? -1 : 1;
    const x = x0 + side * (x0 - HALF_NODE - 2);
    const y = y0 + (Math.floor(n / 2) - (perSide - 1) / 2) * ROW_HEIGHT;
    const own = edges.filter((edge) => edge.source === other.id || edge.target === other.id);
    const pointsRight = (own[0].source === centre.id) === side > 0;
    const names = short(own.map((edge) => predicateName(edge.predicate)).join(", "), 17);
    const [from, bend] = [x0 + side * HALF_NODE, side * 20];
    return html`
      <path d=${`M${from} ${y0}C${from + bend} ${y0} ${from + bend / 2} ${y} ${from + 2 * bend} ${y}H${x - side * HALF_NODE}`}
        class=${classes(own.some((edge) => edge.status === "disputed") && "disputed")} />
      <text x=${x - side * (HALF_NODE + 66)} y=${y - 7} class="relation">${pointsRight ? `${names} →` : `← ${names}`}</text>
      <${Node} entity=${other} x=${x} y=${y} />`;
  }
  return html`<div class="card chart"><svg class="graph" viewBox="0 0 ${WIDTH} ${2 * y0}" role="group" aria-label=${t("Connections")}>
    ${others.map(spoke)}<${Node} entity=${centre} x=${x0} y=${y0} isCentre />
  </svg></div>`;
}

export function Connections({ centre }) {
  const part = pageOf(ROWS, "connections");
  function shown({ entities, edges, next }) {
    if (!edges.length) return null;
    const named = (id) =>
      id === centre.id
        ? centre.name
        : html`<${EntityLink} id=${id} name=${entities.find((each) => each.id === id).name} />`;
    const others = entities.filter(
      ({ id }) => id !== centre.id && edges.some((edge) => edge.source === id || edge.target === id),
    );
    const columns = [
      { title: t("Name"), cell: (edge) => named(edge.source) },
      {
        title: t("Term"),
        cell: (edge) =>
          html`${predicateName(edge.predicate)} ${edge.status === "disputed" && html`<${Badge} name="disputed" />`}`,
      },
      { title: t("Value"), cell: (edge) => named(edge.target) },
    ];
    const isFew = !next && !part.offset && others.length > 0 && others.length <= MAX_DRAWN;
    return html`<${Section} title=${t("Connections")}>
      ${
        isFew
          ? html`<${Picture} centre=${centre} others=${others} edges=${edges} />`
          : html`<${Table} columns=${columns} rows=${edges} keyOf=${(edge) => [edge.source, edge.predicate, edge.target].join()} />`
      }
      <${Pager} page=${{ items: edges, next }} part=${part} name="connections" />
    <//>`;
  }
  return html`<${Loaded} from=${useGet("/graph", { subject: centre.id, ...part }, { keep: true })}>${shown}<//>`;
}
