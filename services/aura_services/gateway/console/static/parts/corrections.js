// The dialogs by which a person corrects or retracts one claim.

import { isoDay, number, value } from "../core/formats.js";
import { post } from "../core/gateway.js";
import { useGet } from "../core/loading.js";
import { html } from "../core/ui.js";
import { t, term } from "../core/words.js";
import { byline, statement } from "./claims.js";
import { DateField, Field } from "./controls.js";
import { openDialog } from "./dialogs.js";
import { Banner } from "./layout.js";
import { Trouble } from "./troubles.js";

const MAX_NAMED = 5;

const titleOf = ({ kind, details, text }) => {
  if (kind === "claim" && details.subject) return statement(details);
  return kind === "action" ? `${details.operation}: ${details.reason}` : text;
};

function WhatRestsOn({ claim }) {
  const { data, error } = useGet(`/impact/${claim.id}`, {}, { live: false });
  if (error) return html`<${Trouble} error=${error} />`;
  if (!data) return html`<p class="quiet">${t("Checking what rests on it…")}</p>`;
  const dependents = new Set(data.links.filter((each) => each.relation === "rests_on").map((each) => each.dependent));
  const built = data.nodes.filter((each) => dependents.has(each.id));
  if (!built.length) return html`<p class="quiet">${t("Nothing rests on it.")}</p>`;
  return html`<${Banner} title=${t("These rest on it, and will be flagged: {0}", built.length) + (data.truncated ? "+" : "")}>
    <ul>${built.slice(0, MAX_NAMED).map((each) => html`<li>${term(each.kind)}: ${titleOf(each)}</li>`)}</ul>
    ${built.length > MAX_NAMED && html`<p>${t("and {0} more", built.length - MAX_NAMED)}</p>`}
  <//>`;
}

const OtherSources = ({ claims }) =>
  claims.length > 0 &&
  html`<${Banner} title=${t("Other sources give the same value, and stay as they are:")}>
    <ul>${claims.map((each) => html`<li>${byline(each)}</li>`)}</ul>
  <//>`;

const isDay = (claim) => claim.type === "date" && claim.value?.length === 10;

function editable(claim) {
  if (claim.value === null) return "";
  if (isDay(claim)) return claim.value;
  return claim.type === "number" ? number(claim.value, { useGrouping: false }) : value(claim.value, claim.type);
}

/** `others` are the claims that give the same value. Only the fields that the person changed are sent. */
export function correct(claim, { others = [], reason = true } = {}) {
  const before = {
    value: editable(claim),
    valid_from: isoDay(claim.holds_from ?? claim.valid_from),
    valid_to: claim.valid_to ? isoDay(claim.valid_to) : "",
  };
  function act(fields) {
    const changed = Object.keys(before).filter((name) => fields[name] !== before[name]);
    const changes = changed.length
      ? Object.fromEntries(changed.map((name) => [name, fields[name] || null]))
      : { value: claim.value };
    return post(`/claims/${claim.id}/correct`, { ...changes, reason: fields.reason });
  }
  const body = html`
    <${isDay(claim) ? DateField : Field} label=${t("The right value")} name="value" required initial=${before.value} />
    <div class="pair">
      <${DateField} label=${t("Holds from")} name="valid_from" required initial=${before.valid_from} />
      <${DateField} label=${t("No longer holds from")} name="valid_to" initial=${before.valid_to} />
    </div>
    <${OtherSources} claims=${others} /><${WhatRestsOn} claim=${claim} />`;
  openDialog({
    title: t("Correct"),
    about: `${statement(claim)} (${byline(claim)})`,
    body,
    reason,
    act,
    done: t("Corrected."),
  });
}

export function retract(claim, { others = [], reason = true, title = t("Retract") } = {}) {
  openDialog({
    title,
    about: `${statement(claim)} (${byline(claim)})`,
    body: html`<${OtherSources} claims=${others} /><${WhatRestsOn} claim=${claim} />`,
    reason,
    danger: true,
    submit: title,
    done: others.length ? t("Retracted. The value still stands on its other sources.") : t("Retracted."),
    act: (fields) => post(`/claims/${claim.id}/retract`, fields),
  });
}
