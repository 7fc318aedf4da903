// Both times in one picture: valid time runs across, and recorded time runs down.

import { asked, here } from "../core/address.js";
import { day, exactClock, instant, isoDay, period, valueFor } from "../core/formats.js";
import { html, useLayoutEffect, useRef, useState } from "../core/ui.js";
import { predicateName, t, term } from "../core/words.js";
import { Button } from "./controls.js";
import { Tabs } from "./layout.js";

const HUES = 5;
const ERAS_AT_FIRST = 6;

/** Whether a moment has come by the chosen one. A day means by its end, as it does in every read. */
function hasCome(moment, chosen) {
  if (chosen?.length === 10) return isoDay(moment) <= chosen;
  return Date.parse(moment) <= (chosen ? Date.parse(chosen) : Date.now());
}

function Chart({ history: { predicate, eras: all, truncated } }) {
  const [isWhole, setWhole] = useState(false);
  const box = useRef();
  const chosen = asked("known") ? all.findLast((era) => hasCome(era.recorded_at, asked("known"))) : all.at(-1);
  const eras = isWhole ? all : all.slice(Math.max(0, Math.min(all.length - ERAS_AT_FIRST, all.indexOf(chosen))));
  const bands = eras.flatMap((era) => era.bands);
  const edges = [
    ...new Set(
      bands
        .flatMap((band) => [band.from, band.to])
        .filter(Boolean)
        .map(Date.parse),
    ),
  ].sort((a, b) => a - b);
  const column = (moment) => (moment ? edges.indexOf(Date.parse(moment)) : edges.length) + 2;
  const valuesOf = (band) => [
    ...band.values.map((each) => valueFor(predicate, each)),
    ...band.denied.map((each) => `${t("not")} ${valueFor(predicate, each)}`),
  ];
  const hues = [...new Set(bands.map((band) => valuesOf(band).join()))];
  useLayoutEffect(() => {
    const current = box.current.querySelector(".band[aria-current]");
    if (current) box.current.scrollLeft = current.offsetLeft - box.current.clientWidth / 2;
  }, [predicate]);
  function shown(band, era, row) {
    const isCurrent =
      era === chosen && hasCome(band.from, asked("valid")) && !(band.to && hasCome(band.to, asked("valid")));
    const isDisputed = band.status === "disputed";
    const label = valuesOf(band).join(isDisputed ? " ≠ " : ", ");
    return html`<a class="band ${isDisputed ? "disputed" : `hue${hues.indexOf(valuesOf(band).join()) % HUES}`}"
      href=${here({ valid: band.from, known: era === all.at(-1) ? null : era.recorded_at })}
      style=${{ gridArea: `${row} / ${column(band.from)} / auto / ${column(band.to)}` }} aria-current=${isCurrent ? "true" : null}
      title=${`${label}: ${period(band.from, band.to)}. ${t("Known from {0}", instant(era.recorded_at))}`}>
      <span>${label}${isDisputed && html`<small>${term("disputed")}</small>`}</span>
    </a>`;
  }
  return html`
    <div class="chart" ref=${box}><div class="times" style=${{ gridTemplateColumns: `7rem repeat(${edges.length}, minmax(8rem, 1fr))` }}>
      <div class="when corner"><span>${t("true from →")}</span><span>${t("known from ↓")}</span></div>
      ${edges.map((edge, n) => html`<div class="edge" style=${{ gridArea: `1 / ${n + 2}` }}>${day(edge)}</div>`)}
      ${eras.map(
        (
          era,
          n,
        ) => html`<div class="when" style=${{ gridArea: `${n + 2} / 1` }}>${day(era.recorded_at)}<small>${exactClock(era.recorded_at)}</small></div>
          ${era.bands.map((band) => shown(band, era, n + 2))}`,
      )}
    </div></div>
    <p class="row quiet">
      ${t("Choose a block to see everything as it was true, and known, then.")}
      ${eras.length < all.length && html`<${Button} class="link" onClick=${() => setWhole(true)}>${t("Show what was known earlier")}<//>`}
      ${truncated && eras.length === all.length && html`<span>${t("Only a part of a long history is shown. The dates above reach all of it.")}</span>`}
    </p>`;
}

export function HistoryChart({ histories }) {
  const idOf = (each) => (each.mode === "stated" ? each.predicate : `${each.predicate} ${each.mode}`);
  const titleOf = (each) => predicateName(each.predicate) + (each.mode === "stated" ? "" : ` (${term(each.mode)})`);
  const weight = ({ eras }) =>
    eras.length +
    (eras.at(-1)?.bands.length ?? 0) +
    100 * eras.some((era) => era.bands.some((band) => band.status === "disputed"));
  const shown =
    histories.find((each) => idOf(each) === asked("predicate")) ??
    histories.toSorted((a, b) => weight(b) - weight(a))[0];
  const tabs = histories.map((each) => ({ id: idOf(each), title: titleOf(each) }));
  return html`<div class="card">
    <${Tabs} tabs=${tabs} current=${idOf(shown)} name="predicate" label=${t("Term")} style="pills" />
    <${Chart} key=${idOf(shown)} history=${shown} />
  </div>`;
}
