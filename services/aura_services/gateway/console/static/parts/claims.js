// A claim, with who said it and in which words.

import { day, periodOf, place, said } from "../core/formats.js";
import { html } from "../core/ui.js";
import { predicateName, t } from "../core/words.js";
import { Badge, Badges, Link } from "./layout.js";

export const statement = (claim) => `${claim.subject} · ${predicateName(claim.predicate)}: ${said(claim)}`;

export const byline = (claim) =>
  claim.correction_by
    ? t("corrected by {0} on {1}", claim.correction_by, day(claim.said_at))
    : t("said by {0} on {1}", claim.origin_label, day(claim.said_at));

export const clauseName = (clause) => (/^\d/.test(clause) ? t("clause {0}", clause) : clause);

export const EntityLink = ({ id, name }) => html`<${Link} to="entity" with=${{ subject: id ?? name }}>${name}<//>`;

export const Traces = ({ id }) =>
  html`<span class="traces"><${Link} to="why" with=${{ id }}>${t("Why")}<//><${Link} to="impact" with=${{ id }}>${t("Impact")}<//></span>`;

export const SourceLink = ({ signal, start, end, place: at, label = t("Open the source") }) =>
  html`<${Link} to="source" with=${{ id: signal, start, end }}>${at ? place(at) : label}<//>`;

export function Quote({ evidence }) {
  if (evidence.start === null) return html`<p><${SourceLink} ...${evidence} label=${t("A structured record")} /></p>`;
  return html`<figure class="quote">
    <blockquote>${evidence.quote}</blockquote>
    <figcaption>
      ${evidence.clause && `${clauseName(evidence.clause)} · `}<${SourceLink} ...${evidence} />
      ${evidence.unconfirmed && html` <${Badge} name="unconfirmed" />`}
    </figcaption>
  </figure>`;
}

/** When it holds, who said it, and the quotes. */
export const Grounds = ({ claim }) => html`<div class="grounds">
  <p class="quiet">
    ${periodOf(claim)} · ${byline(claim)}
    ${claim.confirmed_by && !claim.correction_by && ` · ${t("confirmed by {0}", claim.confirmed_by)}`}
  </p>
  ${claim.evidence.map((evidence) => html`<${Quote} evidence=${evidence} />`)}
</div>`;

export const ClaimBody = ({ claim, flags = [] }) => html`<div class="claim">
  <p class="row">
    <span><${EntityLink} name=${claim.subject} /> · ${predicateName(claim.predicate)}: <strong>${said(claim)}</strong></span>
    ${claim.mode !== "stated" && html`<${Badge} name=${claim.mode} />`}
    <${Badges} names=${[...flags, ...claim.flags, ...(claim.retracted ? ["retracted"] : [])]} />
  </p>
  <${Grounds} claim=${claim} />
</div>`;

/** Offsets count code points, and JavaScript's strings do not. `around` cuts the text down to the marks. */
export function Marked({ text, spans, around = Number.POSITIVE_INFINITY }) {
  if (!spans.length) return text;
  const signs = [...text];
  const from = Math.max(0, spans[0][0] - around);
  const to = spans.at(-1)[1] + around;
  const parts = spans.map(([start, end], n) => [
    signs.slice(n ? spans[n - 1][1] : from, start).join(""),
    html`<mark>${signs.slice(start, end).join("")}</mark>`,
  ]);
  return [from > 0 && "…", parts, signs.slice(spans.at(-1)[1], to).join(""), to < signs.length && "…"];
}
