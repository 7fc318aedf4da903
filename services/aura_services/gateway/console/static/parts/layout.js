// The pieces that every screen is laid out with.

import { address, here } from "../core/address.js";
import { number } from "../core/formats.js";
import { classes, html, useEffect, useRef } from "../core/ui.js";
import { t, term } from "../core/words.js";
import { Icon } from "./icons.js";

const TONES = {
  good: "held succeeded resolved answered interpreted achieved fulfilled confirmed paid read following approved authorized merged",
  warn: "disputed awaiting_approval unknown proposed waiting stale premise_disputed superseded unconfirmed partial unfinished amount_disputed amount_unconfirmed amount_unknown end_disputed date_disputed date_unconfirmed",
  bad: "failed denied rejected parked overdue retracted erased expired premise_retracted premise_erased premise_superseded paused breached",
  info: "corrected started promised planned",
};

const toneOf = (name) => Object.keys(TONES).find((tone) => TONES[tone].split(" ").includes(name));

/** Either a `name` from the API, or any words in a `tone`. */
export const Badge = ({ name, tone, children }) =>
  html`<span class=${classes("badge", tone ?? toneOf(name))}>${children ?? term(name)}</span>`;

export const Badges = ({ names }) => [...new Set(names)].map((name) => html`<${Badge} key=${name} name=${name} />`);

export const Link = ({ to, with: fields, children, ...rest }) =>
  html`<a href=${address(to, fields)} ...${rest}>${children}</a>`;

export const Count = ({ of }) => of > 0 && html`<span class="count">${number(of)}</span>`;

export function Heading({ title, note, back, children }) {
  const heading = useRef();
  useEffect(() => {
    document.title = `${title} · AURA Cortex`;
    if (!document.activeElement?.closest("main, .topbar, dialog")) heading.current.focus({ preventScroll: true });
  }, [title]);
  const goBack = () => (history.length > 1 ? history.back() : location.assign(address(back)));
  return html`<header class="heading">
    ${back && html`<button type="button" class="square" aria-label=${t("Back")} onClick=${goBack}><${Icon} name="back" /></button>`}
    <div class="grow"><h1 ref=${heading} tabindex="-1">${title}</h1>${note && html`<p class="quiet">${note}</p>`}</div>
    <div class="row">${children}</div>
  </header>`;
}

export const Section = ({ title, count, tools, children }) => html`<section>
  <header class="row"><h2>${title}</h2><${Count} of=${count} /><span class="grow" />${tools}</header>
  ${children}
</section>`;

export const Empty = ({ title, advice, children }) =>
  html`<div class="empty"><strong>${title}</strong>${advice && html`<p>${advice}</p>`}${children}</div>`;

export const Banner = ({ tone = "warn", title, tools, children }) => html`<div class="banner ${tone}" role="status">
  <div class="grow">${title && html`<strong>${title}</strong>`}${children}</div>${tools}
</div>`;

/** Each tab is `{ id, title, count, href }`. Without `href`, it sets `name` in the address. */
export const Tabs = ({
  tabs,
  current,
  name = "tab",
  label,
  style = "tabs",
}) => html`<nav class=${style} aria-label=${label}>
  ${tabs.map(
    ({
      id,
      title,
      count,
      href,
    }) => html`<a key=${id} href=${href ?? here({ [name]: id })} aria-current=${id === current ? "true" : null}>
      ${title}<${Count} of=${count} />
    </a>`,
  )}
</nav>`;

/** Each column is `{ title, cell(row), numeric }`. */
export const Table = ({ columns, rows, keyOf = (row) => row.id }) => html`<div class="sheet"><table>
  <thead><tr>${columns.map(
    (each) =>
      html`<th scope="col" class=${classes(each.numeric && "numeric")} aria-sort=${each.sort}>${each.title}</th>`,
  )}</tr></thead>
  <tbody>${rows.map(
    (row) =>
      html`<tr key=${keyOf(row)} data-place=${keyOf(row)}>${columns.map(
        (each) => html`<td class=${classes(each.numeric && "numeric", each.tight && "tight")}>${each.cell(row)}</td>`,
      )}</tr>`,
  )}</tbody>
</table></div>`;

/** `part` is the limit and offset that `page` was read with. */
export function Pager({ page, part: { limit, offset }, total = page.total, name = "page" }) {
  if (!offset && !page.next) return null;
  const current = offset / limit + 1;
  const last = offset + (page.listed ?? page.items.length);
  const range = last > offset ? `${number(offset + 1)}–${number(last)}` : "0";
  const step = (to, label, icon, isOpen) =>
    isOpen
      ? html`<a class="button square" href=${here({ [name]: to })} aria-label=${label}><${Icon} name=${icon} /></a>`
      : html`<button type="button" class="square" disabled aria-label=${label}><${Icon} name=${icon} /></button>`;
  return html`<nav class="pager" aria-label=${t("Pages")}>
    <span>${typeof total === "number" ? t("{0} of {1}", range, total) : range}</span>
    ${step(current - 1, t("Previous page"), "back", current > 1)}${step(current + 1, t("Next page"), "forward", page.next)}
  </nav>`;
}
