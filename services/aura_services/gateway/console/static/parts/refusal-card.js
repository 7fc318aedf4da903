// Something that the model tried to read, and that the checks refused.

import { part, post } from "../core/gateway.js";
import { html } from "../core/ui.js";
import { capitalized, predicateName, t, withLabel } from "../core/words.js";
import { SourceLink } from "./claims.js";
import { Decision } from "./dialogs.js";
import { Badge } from "./layout.js";

/** A proposal is whatever the model wrote, so none of its fields is sure to be a text. */
export const proposed = ({ proposal }, field) =>
  ["string", "number"].includes(typeof proposal?.[field]) ? String(proposal[field]) : "";

/** The server names a field and a predicate as the API does. */
function causeOf({ reason }, predicate) {
  const labels = new Map([
    ["value", t("Value")],
    ["quote", t("Quote")],
    ["predicate", t("Term")],
    ["subject", t("About whom or what")],
    ["valid_from", t("Holds from")],
    ["valid_to", t("No longer holds from")],
  ]);
  const named = (word) => (word === predicate ? predicateName(word).toLowerCase() : word);
  return capitalized(withLabel(reason, (field) => labels.get(field)).replace(/(?<=«)\w+(?=»)|\b[a-z]+_\w+/g, named));
}

/** Beside its document, `children` are the ways to mend it there. */
export function RefusalCard({ refusal, children }) {
  const [predicate, value, quote] = ["predicate", "value", "quote"].map((field) => proposed(refusal, field));
  const elsewhere = html`
    <${Decision} label=${t("Read it again")} class="small" act=${() => post(`/signals/${part(refusal.signal)}/retry`)} />
    <${SourceLink} signal=${refusal.signal} place=${refusal.place} />`;
  return html`<article class="card refusal" data-place=${refusal.id}>
    <header class="row">
      <h3 class="grow">${[predicate && predicateName(predicate), value].filter(Boolean).join(": ") || t("A refused reading")}</h3>
      <${Badge} tone="bad">${t("refused")}<//>
    </header>
    <p class="quiet">${causeOf(refusal, predicate)}</p>
    ${quote && html`<blockquote class="clamp">${quote}</blockquote>`}
    <footer class="row">
      ${children ?? elsewhere}
      <${Decision} label=${t("Dismiss")} class="small" about=${causeOf(refusal, predicate)} act=${() => post(`/refusals/${refusal.id}/dismiss`)} />
    </footer>
  </article>`;
}
