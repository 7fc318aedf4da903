// Short messages in a corner. Bad news stays until it is closed.

import { createStore, useStore } from "../core/store.js";
import { html } from "../core/ui.js";
import { t } from "../core/words.js";
import { Icon } from "./icons.js";

const SHOWN_MS = 4000;
const toasts = createStore([]);

const dismiss = (toast) => toasts.set(toasts.value.filter((each) => each !== toast));

export function tell(content, isBad = false) {
  const toast = { content, isBad };
  toasts.set([...toasts.value.filter((each) => each.isBad), toast]);
  if (!isBad) setTimeout(() => dismiss(toast), SHOWN_MS);
}

export const Toasts = () =>
  html`<div class="toasts" aria-live="polite">${useStore(toasts).map(
    (toast) => html`<div class=${toast.isBad ? "toast bad" : "toast"}>
    <div class="grow">${toast.content}</div>
    ${toast.isBad && html`<button type="button" class="square plain" aria-label=${t("Close")} onClick=${() => dismiss(toast)}><${Icon} name="close" /></button>`}
  </div>`,
  )}</div>`;
