// The first steps in an empty cortex.

import { may } from "../core/address.js";
import { request } from "../core/gateway.js";
import { useLoad } from "../core/loading.js";
import { predicates, session, zone } from "../core/session.js";
import { classes, html } from "../core/ui.js";
import { t } from "../core/words.js";
import { Icon } from "../parts/icons.js";
import { Heading, Link } from "../parts/layout.js";

/** A list that this link may not see counts as empty. */
async function countOf(path) {
  const response = await request(path).catch(() => null);
  return response ? (await response.json()).items.length : 0;
}

function stepsFor({ mailboxes, channels }) {
  const settings = (tab) => ({ to: "settings", with: { tab } });
  return [
    [
      t("Set the time zone"),
      t("A date in a file means midnight in this zone. It is now {0}.", zone()),
      settings("general"),
      "administer",
      zone() !== "UTC",
    ],
    [
      t("Choose what to look for"),
      t("The vocabulary names the terms that are read from documents: rent, parties, dates."),
      settings("vocabulary"),
      "decide",
      predicates().length > 0,
    ],
    [
      t("Import your files"),
      t("Contracts, tables, statements and mail. A whole folder will do."),
      { to: "files" },
      "send",
      session.overview.files > 0,
    ],
    [
      t("Invite your colleagues"),
      t("Each gets a link of their own, so that decisions carry their name."),
      settings("people"),
      "administer",
      false,
    ],
    [
      t("Follow a mailbox"),
      t("Letters and their attachments then come in by themselves."),
      settings("mailboxes"),
      "administer",
      mailboxes > 0,
    ],
    [
      t("Get notices"),
      t("Hear by e-mail or Telegram when something waits for a decision."),
      settings("notices"),
      "administer",
      channels > 0,
    ],
  ];
}

export function Welcome() {
  async function load() {
    const paths = may("administer") ? ["mailboxes", "channels"] : ["mailboxes"];
    const counts = await Promise.all(paths.map((each) => countOf(`cortexes/${session.cortex}/${each}`)));
    return { mailboxes: counts[0], channels: counts[1] };
  }
  const steps = stepsFor(useLoad(load, []).data ?? {});
  const next = steps.findIndex(([, , , right, isDone]) => !isDone && may(right));
  return html`
    <${Heading} title=${t("Welcome")} note=${t("A few steps, and your contracts will appear here as a register.")} />
    <ol class="first-steps">${steps.map(
      ([title, advice, link, right, isDone], n) => html`<li class=${classes("card", isDone && "done")}>
        <span class="step">${isDone ? html`<${Icon} name="check" /><span class="unseen">${t("done")}</span>` : n + 1}</span>
        <div class="grow"><h3>${title}</h3><p class="quiet">${advice}</p></div>
        ${
          may(right)
            ? html`<${Link} ...${link} class=${classes("button", n === next && "primary")} aria-label=${title}>${t("Open")}<//>`
            : !isDone && html`<span class="quiet">${t("Ask your administrator")}</span>`
        }
      </li>`,
    )}</ol>`;
}
