// The time zone, and how much the model may spend in a day.

import { number } from "../../core/formats.js";
import { write } from "../../core/gateway.js";
import { session, zone } from "../../core/session.js";
import { html } from "../../core/ui.js";
import { t } from "../../core/words.js";
import { Field, Select } from "../../parts/controls.js";
import { Decision } from "../../parts/dialogs.js";

function ChangeZone() {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([zone(), own, "UTC", ...Intl.supportedValuesOf("timeZone")])]
    .sort()
    .map((each) => [each, each]);
  const body = html`<${Select} label=${t("Time zone")} name="timezone" options=${zones} initial=${zone() === "UTC" ? own : zone()} />`;
  return html`<${Decision} label=${t("Change the zone")} right="administer" body=${body} submit=${t("Save")}
    about=${session.overview.files > 0 && t("Dates that are already stored keep their moment, so some may show as a day earlier.")}
    act=${(fields) => write("PUT", "", fields)} />`;
}

function ChangeBudget({ settings }) {
  const body = html`<div class="pair">
    <${Field} label=${t("Steps in a day")} name="ticks" type="number" min="0" required initial=${settings.daily_ticks} />
    <${Field} label=${t("Tokens in a day")} name="tokens" type="number" min="0" required initial=${settings.daily_tokens} />
  </div>`;
  return html`<${Decision} label=${t("Change the budget")} right="administer" body=${body} submit=${t("Save")}
    act=${({ ticks, tokens }) => write("PUT", "", { daily_ticks: Number(ticks), daily_tokens: Number(tokens) })} />`;
}

export function General() {
  const { settings } = session.charter;
  const { ticks_today: ticks, tokens_today: tokens } = session.overview.status;
  return html`<div class="grid">
    <article class="card">
      <h4>${t("Time zone")}</h4><p class="figure">${zone()}</p>
      <p class="quiet">${t("Every date here is shown in this zone, and a date in a file means midnight in it. Set it before the first import.")}</p>
      <footer><${ChangeZone} /></footer>
    </article>
    <article class="card">
      <h4>${t("The model's daily budget")}</h4>
      <p class="figure">${t("Steps: {0} of {1}", ticks, settings.daily_ticks)}</p>
      <p class="quiet">${t("Tokens: {0} of {1}", tokens, number(settings.daily_tokens))}</p>
      <footer><${ChangeBudget} settings=${settings} /></footer>
    </article>
  </div>`;
}
