// The list of entities, and an entity's dossier.

import { asked } from "../core/address.js";
import { save } from "../core/downloads.js";
import { outsideIds } from "../core/formats.js";
import { read } from "../core/gateway.js";
import { pageOf, useGet, useLoad } from "../core/loading.js";
import { language } from "../core/session.js";
import { html } from "../core/ui.js";
import { t } from "../core/words.js";
import { EntityLink } from "../parts/claims.js";
import { Button, SearchBox } from "../parts/controls.js";
import { Empty, Heading, Pager, Table } from "../parts/layout.js";
import { Loaded } from "../parts/troubles.js";

const ROWS = 50;

export function Entities() {
  const part = pageOf(ROWS);
  const columns = [
    { title: t("Name"), cell: (each) => html`<strong><${EntityLink} id=${each.id} name=${each.name} /></strong>` },
    { title: t("Also named"), cell: (each) => each.aliases.filter((alias) => alias !== each.name).join(", ") },
    { title: t("Outside ids"), cell: outsideIds },
  ];
  const nothing = html`<${Empty} title=${t("Nothing found")} advice=${t("Try a shorter part of the name, or clear the dates above.")} />`;
  return html`
    <${Heading} title=${t("Entities")} note=${t("Firms, people and contracts that something is known about.")} />
    <${SearchBox} label=${t("A name or an id")} action=${t("Find")} />
    <${Loaded} from=${useGet("/entities", { name: asked("q"), ...part }, { keep: true })}>${(page) => html`
      ${page.items.length ? html`<${Table} columns=${columns} rows=${page.items} />` : nothing}
      ${page.truncated && html`<p class="quiet">${t("Too many fit. Add a word to see the rest.")}</p>`}
      <${Pager} page=${{ ...page, listed: page.next ? ROWS : undefined }} part=${part} />`}<//>`;
}

export function Dossier() {
  const subject = asked("subject");
  const dossier = useLoad(async () => (await read("/dossier", { subject, language })).text(), [subject], {
    live: false,
  });
  const download = () => save("dossier.html", new Blob([dossier.data], { type: "text/html" }));
  return html`
    <${Heading} title=${t("Dossier")} back="entities" note=${t("One file that needs no server. Open it to print it or save it as PDF.")}>
      <${Button} class="primary" icon="download" disabled=${!dossier.data} onClick=${download}>${t("Download")}<//>
    <//>
    <${Loaded} from=${dossier}>${(page) =>
      html`<iframe class="sheet" sandbox="" title=${t("Dossier")} srcdoc=${page.replaceAll('<a href="#', '<a href="about:srcdoc#')} />`}<//>`;
}
