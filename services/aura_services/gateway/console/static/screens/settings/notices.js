// Where people are told of what waits.

import { instant } from "../../core/formats.js";
import { post, write } from "../../core/gateway.js";
import { useGet } from "../../core/loading.js";
import { html } from "../../core/ui.js";
import { capitalized, t } from "../../core/words.js";
import { Button, Check, Field } from "../../parts/controls.js";
import { Decision } from "../../parts/dialogs.js";
import { Badge, Banner, Empty } from "../../parts/layout.js";
import { tell } from "../../parts/toasts.js";
import { Loaded } from "../../parts/troubles.js";

function AddChannel() {
  const body = html`
    <${Field} label=${t("Address")} name="url" required maxlength="1000" />
    <dl class="arguments">
      <dt>Telegram</dt><dd>tgram://\${BOT_TOKEN}/-1001234567890</dd>
      <dt>${t("E-mail")}</dt><dd>mailtos://desk:\${MAIL_PASSWORD}@example.com?to=team@example.com</dd>
    </dl>
    <p class="quiet">${t("A name in braces stands for a secret that is stored on the server. A token written here in full works too, but stays in the history for ever.")}</p>
    <${Check} label=${t("Include names and amounts, not only counts")} name="content" />`;
  return html`<${Decision} label=${t("Add a channel")} right="administer" class="primary" icon="plus" wide body=${body} submit=${t("Add")} done=${t("Added.")}
    act=${({ url, content }) => post("/channels", { url: url.trim(), content: Boolean(content) })} />`;
}

function Channel({ channel }) {
  async function test() {
    await post(`/channels/${channel.id}/test`);
    tell(t("A test notice was sent."));
  }
  const sent = channel.sent_at
    ? t("Sent: {0}, the last on {1}", channel.sent, instant(channel.sent_at))
    : t("Nothing has been sent yet");
  return html`<article class="card">
    <header class="row">
      <h3>${channel.service}</h3>${channel.content && html`<${Badge}>${t("with names and amounts")}<//>`}
      <span class="quiet grow">${sent}</span>
      <${Button} class="small" onClick=${test}>${t("Send a test")}<//>
      <${Decision} label=${t("Remove")} right="administer" class="small" danger about=${channel.url} act=${() => write("DELETE", `/channels/${channel.id}`)} />
    </header>
    <p class="quiet">${channel.url}</p>
    ${channel.failing && html`<${Banner} tone="bad" title=${capitalized(channel.failing)} />`}
  </article>`;
}

export const Notices = () => html`
  <div class="row"><p class="quiet grow">${t("Hear by e-mail or Telegram when something waits for a decision.")}</p><${AddChannel} /></div>
  <${Loaded} from=${useGet("/channels")}>${({ items }) =>
    items.length
      ? items.map((each) => html`<${Channel} key=${each.id} channel=${each} />`)
      : html`<${Empty} title=${t("Nobody is told yet")} />`}<//>`;
