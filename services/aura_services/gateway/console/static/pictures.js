// The picture of both times, and the graph.

import { h, svg } from "./dom.js";
import { address, here, session } from "./session.js";
import { amount, clock, day, instant, period, t, term } from "./words.js";

const MOST_NEIGHBOURS = 14;
const HUES = 5;

const label = (band) => [...band.values.map(amount), ...band.denied.map((each) => `${t("not")} ${amount(each)}`)].join(band.status === "disputed" ? " ≠ " : ", ");

/** The era that the chosen "known on" falls in. */
function chosenEra(eras) {
  const known = session.query.get("known");
  if (!known) return eras.at(-1);
  const dayOf = new Intl.DateTimeFormat("sv-SE", { timeZone: session.zone });
  return eras.findLast((era) => (known.length > 10 ? Date.parse(era.recorded_at) <= Date.parse(known) : dayOf.format(new Date(era.recorded_at)) <= known));
}

/** Valid time runs across, a column between each two dates at which anything changed; recorded time runs down. */
function picture({ eras, truncated }) {
  const edges = [...new Set(eras.flatMap((era) => era.bands.flatMap((band) => [band.from, band.to])).filter(Boolean).map(Date.parse))].sort((a, b) => a - b);
  const column = (moment) => (moment ? edges.indexOf(Date.parse(moment)) : edges.length) + 2;
  const values = [...new Set(eras.flatMap((era) => era.bands.filter((band) => band.status === "held").map(label)))];
  const valid = session.query.get("valid"), moment = valid ? Date.parse(valid) + (valid.length > 10 ? 0 : 43_200_000) : Date.now(), chosen = chosenEra(eras);
  const rows = eras.map((era, n) => [
    h(".when", { style: `grid-area: ${n + 2} / 1` }, day(era.recorded_at), h("small", clock(era.recorded_at))),
    era.bands.map((band) => h(`a.band.${band.status === "disputed" ? "disputed" : `hue${values.indexOf(label(band)) % HUES}`}`, {
      href: here({ valid: band.from, known: era === eras.at(-1) ? null : era.recorded_at }),
      style: `grid-area: ${n + 2} / ${column(band.from)} / auto / ${column(band.to)}`,
      title: `${label(band)}: ${term(band.status)}, ${period(band.from, band.to)}. ${t("Known from {0}", instant(era.recorded_at))}`,
      "aria-current": era === chosen && Date.parse(band.from) <= moment && (!band.to || moment < Date.parse(band.to)) && "true",
    }, h("span", label(band)), band.status === "disputed" && h("small", term("disputed")))),
  ]);
  return [
    h(".scroll", h(".times", { style: `grid-template-columns: 6rem repeat(${edges.length}, minmax(var(--column), 1fr))` },
      h(".corner", h("span", t("true from →")), h("span", t("known from ↓"))),
      edges.map((edge, n) => h(".edge", { style: `grid-area: 1 / ${n + 2}` }, day(edge))), rows)),
    h("p.quiet", t("Choose a block to see everything as it was true, and known, then."), truncated && ` ${t("Only a part of a long history is shown.")}`),
  ];
}

export function bothTimes(histories) {
  const key = (each) => (each.mode === "stated" ? each.predicate : `${each.predicate} (${term(each.mode)})`);
  const eventful = (each) => each.eras.length + 100 * each.eras.some((era) => era.bands.some((band) => band.status === "disputed"));
  const shown = histories.find((each) => key(each) === session.query.get("predicate")) ?? histories.toSorted((a, b) => eventful(b) - eventful(a))[0];
  return h(".card", h("nav.tabs", { "aria-label": t("Predicate") }, histories.map((each) => h("a", { href: here({ predicate: key(each) }), "aria-current": each === shown && "true" }, key(each)))), picture(shown));
}

export function graph({ entities, edges }, centre) {
  const all = entities.filter((each) => each.id !== centre.id), others = all.slice(0, MOST_NEIGHBOURS);
  const perSide = Math.ceil(others.length / 2), height = Math.max(perSide * 56 + 24, 96), middle = height / 2;
  const short = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
  const node = (entity, x, y) => svg("a", { href: address("entity", { subject: entity.id }), class: entity === centre ? "node centre" : "node" },
    svg("title", entity.name), svg("rect", { x: x - 95, y: y - 18, width: 190, height: 36, rx: 18 }), svg("text", { x, y: y + 5 }, short(entity.name, 23)));
  const drawn = others.map((other, n) => {
    const side = n % 2 ? -1 : 1, x = 450 + side * 345, y = middle + (Math.floor(n / 2) - (perSide - 1) / 2) * 56;
    const own = edges.filter((edge) => [edge.source, edge.target].includes(other.id) && [edge.source, edge.target].includes(centre.id));
    const arrow = (edge) => ((edge.source === centre.id) === side > 0 ? `${edge.predicate} →` : `← ${edge.predicate}`);
    return [
      svg("path", { d: `M${450 + side * 95} ${middle}C${450 + side * 130} ${middle} ${450 + side * 110} ${y} ${450 + side * 150} ${y}H${x - side * 95}`, class: own.some((edge) => edge.status === "disputed") && "disputed" }),
      svg("text", { x: x - side * 155, y: y - 7, class: "relation" }, short(own.map(arrow).join(", "), 18)), node(other, x, y)];
  });
  const name = (id) => entities.find((each) => each.id === id)?.name;
  const listed = h(".narrow", edges.map((edge) => h("p", [edge.source, edge.target].map((id) => (id === centre.id ? centre.name : h("a", { href: address("entity", { subject: id }) }, name(id)))).toSpliced(1, 0, h("span.quiet", ` ${edge.predicate} → `)))));
  return h(".card.scroll", listed, svg("svg", { class: "graph", viewBox: `0 0 900 ${height}`, role: "group", "aria-label": t("Connections") }, drawn, node(centre, 450, middle)),
    all.length > others.length && h(".row", all.slice(MOST_NEIGHBOURS).map((each) => h("a", { href: address("entity", { subject: each.id }) }, each.name))));
}
