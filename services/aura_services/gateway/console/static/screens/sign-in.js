// The form for a link or a token.

import { refusedToken } from "../core/gateway.js";
import { signIn } from "../core/session.js";
import { html } from "../core/ui.js";
import { t } from "../core/words.js";
import { Field } from "../parts/controls.js";
import { Brand, LanguageButton } from "../parts/frame.js";
import { Trouble } from "../parts/troubles.js";

export function SignIn({ isRefused, error, retry }) {
  function onSubmit(event) {
    event.preventDefault();
    refusedToken.set(null);
    signIn(event.target.token.value.trim().replace(/^.*#token=/, ""));
    retry?.();
  }
  return html`<main class="sign-in"><form class="card" onSubmit=${onSubmit}>
    <${Brand} />
    <h1>${t("Sign in")}</h1>
    <p class="quiet">${t("Open the link that your administrator gave you, or paste it here.")}</p>
    ${isRefused && html`<p class="banner bad" role="alert">${t("This link is unknown, has expired or was revoked. Ask for a new one.")}</p>`}
    ${error && html`<${Trouble} error=${error} retry=${retry} />`}
    <${Field} label=${t("Link or token")} name="token" type="password" required maxlength="2000" autofocus />
    <footer class="row"><${LanguageButton} /><span class="grow" /><button class="primary">${t("Sign in")}</button></footer>
  </form></main>`;
}
