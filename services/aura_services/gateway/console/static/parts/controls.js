// Buttons and the fields of forms.

import { asked, go, here } from "../core/address.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../core/ui.js";
import { t } from "../core/words.js";
import { Icon } from "./icons.js";
import { tell } from "./toasts.js";
import { Trouble } from "./troubles.js";

/** While `onClick` is at work the button takes no second click, and a failure is told. */
export function Button({ onClick, icon, children, disabled, ...rest }) {
  const [busy, setBusy] = useState(false);
  async function click() {
    if (busy) return;
    setBusy(true);
    try {
      await onClick();
    } catch (error) {
      tell(html`<${Trouble} error=${error} />`, true);
    }
    setBusy(false);
  }
  return html`<button type="button" onClick=${click} disabled=${disabled} aria-busy=${busy} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;
}

const Labelled = ({ label, hint, children }) =>
  html`<div class="field"><label><span>${label}</span>${children}</label>${hint && html`<small>${hint}</small>`}</div>`;

export const Field = ({ label, hint, initial, ...rest }) =>
  html`<${Labelled} label=${label} hint=${hint}><input defaultValue=${initial ?? ""} autocomplete="off" ...${rest} /><//>`;

export const DateField = (props) => html`<${Field} type="date" min="1000-01-01" max="9998-12-31" ...${props} />`;

export const TextArea = ({ label, hint, initial, ...rest }) =>
  html`<${Labelled} label=${label} hint=${hint}><textarea rows="3" defaultValue=${initial ?? ""} ...${rest} /><//>`;

/** `options` are pairs of a value and its title. */
export const Options = ({ options, initial }) =>
  options.map(
    ([value, title]) => html`<option key=${value} value=${value} selected=${value === initial}>${title}</option>`,
  );

export const Select = ({ label, hint, options, initial, ...rest }) => html`<${Labelled} label=${label} hint=${hint}>
  <select aria-label=${label} ...${rest}><${Options} options=${options} initial=${initial} /></select>
<//>`;

export const Check = ({ label, initial, ...rest }) =>
  html`<label class="check"><input type="checkbox" defaultChecked=${initial} ...${rest} /><span>${label}</span></label>`;

/** A choice that is kept in the address. Its first option is the default. */
export const Filter = ({
  name,
  label,
  options,
}) => html`<select aria-label=${label} value=${asked(name) ?? options[0][0]}
  onChange=${(event) => go(here({ [name]: event.target.value }))}><${Options} options=${options} /></select>`;

/** Words that are kept in the address as `q`. `onRepeat` is for the same words sent again. */
export function SearchBox({ label, action, onRepeat, ...rest }) {
  const current = asked("q") ?? "";
  const input = useRef();
  useLayoutEffect(() => {
    input.current.value = current;
  }, [current]);
  useEffect(() => {
    if (action) input.current.focus();
  }, []);
  function submit(event) {
    event.preventDefault();
    const q = event.target.q.value.trim();
    if (q === current) onRepeat?.();
    else go(here({ q }));
  }
  const whenEmptied = ({ target }) => !action && !target.value && current && go(here({ q: null }));
  return html`<form class=${action ? "search large" : "search"} role="search" onSubmit=${submit}>
    <${Icon} name="search" />
    <input name="q" type="search" maxlength="200" aria-label=${label} placeholder=${label}
      ref=${input} onInput=${whenEmptied} ...${rest} />
    ${action && html`<button class="primary">${action}</button>`}
  </form>`;
}

export const ReasonField = ({ initial }) =>
  html`<${Field} label=${t("Reason, kept with the decision")} name="reason" required maxlength="4000" initial=${initial} />`;
