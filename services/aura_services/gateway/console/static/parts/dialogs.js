// A form in a modal window. It holds what was on the screen when it opened, whatever changes behind it.

import { may } from "../core/address.js";
import { createStore, useStore } from "../core/store.js";
import { classes, html, useLayoutEffect, useRef, useState } from "../core/ui.js";
import { t, withLabel } from "../core/words.js";
import { Button, ReasonField } from "./controls.js";
import { tell } from "./toasts.js";
import { Trouble } from "./troubles.js";

const shown = createStore(null);
let opened = 0;

/**
 * `act` gets the form's fields, and then its FormData. `reason` asks for one: true, or the words to suggest.
 * `done` is the message afterwards, or false for none.
 */
export const openDialog = (dialog) => shown.set({ ...dialog, key: ++opened });

function Dialog({ dialog }) {
  const { title, about, body, reason, submit = t("Confirm"), done = t("Recorded."), danger, wide, act } = dialog;
  const element = useRef();
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    element.current.showModal();
    const first =
      element.current.querySelector("input, textarea, select") ?? element.current.querySelector("footer :last-child");
    first.focus();
    if (first.type === "text") first.select();
  }, []);
  async function onSubmit(event) {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    const form = event.target;
    const data = new FormData(form);
    try {
      await act(Object.fromEntries(data), data);
      element.current?.close();
      if (done) tell(done);
    } catch (error) {
      const labelOf = (name) => form.elements.namedItem(name)?.labels?.[0]?.firstChild.textContent;
      if (error.body) error.message = withLabel(error.message, labelOf);
      if (element.current) setState({ error });
      else tell(html`<${Trouble} error=${error} />`, true);
    }
  }
  const onClose = () => shown.value === dialog && shown.set(null);
  return html`<dialog ref=${element} class=${classes(wide && "wide")} aria-label=${title} onClose=${onClose}>
    <form class="stack" onSubmit=${onSubmit}>
      <h2>${title}</h2>
      ${about && html`<p class="quiet">${about}</p>`}
      ${body}
      ${reason && html`<${ReasonField} initial=${reason === true ? "" : reason} />`}
      ${state.error && html`<${Trouble} error=${state.error} />`}
      <footer class="row end">
        <button type="button" onClick=${() => element.current.close()}>${act ? t("Cancel") : t("Close")}</button>
        ${act && html`<button class=${danger ? "danger" : "primary"} aria-busy=${state.busy}>${submit}</button>`}
      </footer>
    </form>
  </dialog>`;
}

export function Dialogs() {
  const dialog = useStore(shown);
  return dialog && html`<${Dialog} key=${dialog.key} dialog=${dialog} />`;
}

/** A button that opens a dialog, for those who have the right. Its label is the dialog's title. */
export function Decision({ label, right = "decide", class: style, icon, ...dialog }) {
  if (!may(right)) return null;
  return html`<${Button} class=${style} icon=${icon} onClick=${() => openDialog({ title: label, ...dialog })}>${label}<//>`;
}
