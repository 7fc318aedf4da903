// Setting a cortex up.

import { asked, may } from "../core/address.js";
import { predicates, session } from "../core/session.js";
import { html } from "../core/ui.js";
import { t } from "../core/words.js";
import { Banner, Heading, Link, Tabs } from "../parts/layout.js";
import { General } from "./settings/general.js";
import { Mailboxes } from "./settings/mailboxes.js";
import { Notices } from "./settings/notices.js";
import { People } from "./settings/people.js";
import { Vocabulary } from "./settings/vocabulary.js";

export function Settings() {
  const tabs = [
    { id: "vocabulary", title: t("Vocabulary"), Panel: Vocabulary, isForAll: true },
    { id: "general", title: t("Time zone and budget"), Panel: General },
    { id: "people", title: t("People"), Panel: People, isHidden: true },
    { id: "mailboxes", title: t("Mailboxes"), Panel: Mailboxes },
    { id: "notices", title: t("Notices"), Panel: Notices, isHidden: true },
  ];
  const current = tabs.find((each) => each.id === asked("tab")) ?? tabs[0];
  const isBarred = !current.isForAll && !may("administer");
  const isNew = !session.overview.files || !predicates().length;
  return html`
    <${Heading} title=${t("Settings")}>${isNew && html`<${Link} to="register" class="button">${t("Back to the first steps")}<//>`}<//>
    <div class="ruled"><${Tabs} tabs=${tabs} current=${current.id} label=${t("Settings")} /></div>
    ${isBarred && html`<${Banner} tone="info" title=${t("Changing this takes an administrator's link.")} />`}
    ${!(isBarred && current.isHidden) && html`<${current.Panel} />`}`;
}
