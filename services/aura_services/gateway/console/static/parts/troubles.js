// Errors, and the states of something that loads.

import { outsideIds } from "../core/formats.js";
import { html, useErrorBoundary } from "../core/ui.js";
import { capitalized, t } from "../core/words.js";
import { Link } from "./layout.js";

function adviceOn(status) {
  const advice = {
    0: t("The server does not answer. Check that AURA is running, then try again."),
    403: t("Your link does not allow this."),
    404: t("It does not exist, or was not yet known on the chosen date."),
    409: t("This cannot be done as things now stand."),
    413: t("It is too large."),
    422: t("Something here cannot be read. Correct it and try again."),
  };
  return advice[status] ?? t("Something went wrong. Try again; if it lasts, tell your administrator.");
}

export function Trouble({ error, retry }) {
  const candidates = error.body?.candidates;
  return html`<div class="banner bad" role="alert">
    <div class="grow">
      <strong>${candidates ? t("Several have this name. Choose one.") : adviceOn(error.status)}</strong>
      ${error.message && !candidates && html`<p>${capitalized(error.message)}</p>`}
      ${candidates?.map((each) => html`<p><${Link} to="entity" with=${{ subject: each.id }}>${each.name}<//> ${outsideIds(each)}</p>`)}
    </div>
    ${retry && html`<button type="button" onClick=${retry}>${t("Try again")}</button>`}
  </div>`;
}

export const Spinner = ({ label = t("Loading…") }) => html`<p class="loading" role="status">${label}</p>`;

/** Calls its child with the data, once there is some. An answer that could not be renewed stays, under the error. */
export function Loaded({ from: { data, error, busy, reload }, label, children }) {
  if (data === undefined)
    return error ? html`<${Trouble} error=${error} retry=${reload} />` : html`<${Spinner} label=${label} />`;
  return html`<div class="stack" aria-busy=${busy}>
    ${error && html`<${Trouble} error=${error} retry=${reload} />`}${children(data)}
  </div>`;
}

/** A fault in one screen leaves the menu and the other screens working. */
export function Contained({ children }) {
  const [fault, retry] = useErrorBoundary((error) => reportError(error));
  return fault ? html`<${Trouble} error=${{}} retry=${retry} />` : children;
}
