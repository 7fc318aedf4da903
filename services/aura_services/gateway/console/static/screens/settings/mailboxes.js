// The mailboxes that the cortex follows.

import { instant } from "../../core/formats.js";
import { part, write } from "../../core/gateway.js";
import { useGet } from "../../core/loading.js";
import { html } from "../../core/ui.js";
import { capitalized, t } from "../../core/words.js";
import { Check, DateField, Field, Select, TextArea } from "../../parts/controls.js";
import { Decision } from "../../parts/dialogs.js";
import { Badge, Banner, Empty } from "../../parts/layout.js";
import { Loaded } from "../../parts/troubles.js";

const CHECK_EVERY_MS = 3000; // a mailbox's state is not in the log, so no news tells of it

function Follow({ mailbox = {}, ...rest }) {
  const body = html`
    ${!mailbox.name && html`<${Field} label=${t("Name")} name="name" required initial="office" hint=${t("In Latin letters, with no spaces.")} />`}
    <div class="pair">
      <${Field} label=${t("IMAP server")} name="host" required initial=${mailbox.host} placeholder="imap.example.com" />
      <${Field} label=${t("Port")} name="port" type="number" min="1" max="65535" initial=${mailbox.port} hint=${t("If empty, the usual one.")} />
    </div>
    <div class="pair">
      <${Field} label=${t("User name")} name="username" required initial=${mailbox.username} />
      <${Select} label=${t("Encryption")} name="security" options=${[["tls", "TLS"], ["starttls", "STARTTLS"]]} initial=${mailbox.security} />
    </div>
    <${Field} label=${t("Name of the secret with its password")} name="password" required initial=${mailbox.password ?? "MAIL_PASSWORD"}
      hint=${t("Not the password itself, which would stay in the history for ever. Whoever runs the server stores it under this name.")} />
    <div class="pair">
      <${TextArea} label=${t("Folders, one on each line")} name="folders" rows="2" required initial=${mailbox.folders?.join("\n") ?? "INBOX"} />
      <${DateField} label=${t("Only letters since")} name="since" initial=${mailbox.since} />
    </div>
    <${Check} label=${t("Have the model read the letters")} name="interpret" initial=${mailbox.interpret ?? true} />`;
  const act = ({ name = mailbox.name, port, folders, since, interpret, ...fields }) =>
    write("PUT", `/mailboxes/${part(name)}`, {
      ...fields,
      port: port ? Number(port) : null,
      folders: folders
        .split("\n")
        .map((each) => each.trim())
        .filter(Boolean),
      since: since || null,
      interpret: Boolean(interpret),
      every_seconds: mailbox.every_seconds,
      max_letter_bytes: mailbox.max_letter_bytes,
    });
  return html`<${Decision} right="administer" body=${body} submit=${t("Save")} act=${act} ...${rest} />`;
}

const Mailbox = ({ mailbox }) => html`<article class="card">
  <header class="row">
    <h3>${mailbox.username}</h3><${Badge} name=${mailbox.state} />
    <span class="quiet grow">${[mailbox.name, mailbox.host, mailbox.checked_at && t("checked {0}", instant(mailbox.checked_at))].filter(Boolean).join(" · ")}</span>
    <${Follow} label=${t("Edit")} class="small" mailbox=${mailbox} />
    <${Decision} label=${t("Remove")} right="administer" class="small" danger about=${t("The letters that were read stay.")}
      act=${() => write("DELETE", `/mailboxes/${part(mailbox.name)}`)} />
  </header>
  ${mailbox.paused && html`<${Banner} tone="bad" title=${capitalized(mailbox.paused)} />`}
  ${mailbox.progress.map(
    (each) =>
      html`<p><strong>${each.name}</strong> · ${t("Read: {0}. Waiting: {1}. With failures: {2}. Skipped: {3}.", each.read, each.waiting, each.failed, each.skipped)}</p>`,
  )}
  ${mailbox.skipped.map((each) => html`<p class="quiet">${each.folder}: ${each.cause}</p>`)}
</article>`;

export const Mailboxes = () => html`
  <div class="row">
    <p class="quiet grow">${t("Letters and their attachments come in by themselves. Nothing in the mailbox is changed.")}</p>
    <${Follow} label=${t("Follow a mailbox")} class="primary" icon="plus" />
  </div>
  <${Loaded} from=${useGet("/mailboxes", {}, { everyMs: CHECK_EVERY_MS })}>${({ items }) =>
    items.length
      ? items.map((each) => html`<${Mailbox} key=${each.name} mailbox=${each} />`)
      : html`<${Empty} title=${t("No mailbox is followed")} />`}<//>`;
