// One file: what could not be read and how to mend it, its texts, its original, and undo.

import { asked } from "../core/address.js";
import { saveOriginal } from "../core/downloads.js";
import { instant, size, spot } from "../core/formats.js";
import { part, post } from "../core/gateway.js";
import { pageOf, useGet } from "../core/loading.js";
import { html } from "../core/ui.js";
import { isTable } from "../core/uploads.js";
import { capitalized, t } from "../core/words.js";
import { Button } from "../parts/controls.js";
import { Decision } from "../parts/dialogs.js";
import { Banner, Empty, Heading, Pager, Section, Table } from "../parts/layout.js";
import { Mend, SetUpTable } from "../parts/mending.js";
import { ReadingBanner } from "../parts/reading.js";
import { tell } from "../parts/toasts.js";
import { Loaded } from "../parts/troubles.js";
import { DocumentList } from "./documents.js";
import { FileState, fileName } from "./files.js";

const ROWS = 25;

/** `kind` is "failures" or "notices". Of rows that fail alike, the first has the control. */
function Causes({ file, kind, title, count }) {
  const slice = pageOf(ROWS, kind);
  function shown(page) {
    const isFirst = (row) => page.items.find((each) => each.code === row.code) === row;
    const columns = [
      { title: t("Where"), tight: true, cell: (each) => spot(each.place) || t("the whole file") },
      { title: t("Cause"), cell: (each) => capitalized(each.cause ?? each.text) },
      { title: "", tight: true, cell: (each) => isFirst(each) && html`<${Mend} file=${file} code=${each.code} />` },
    ];
    return html`<${Section} title=${title} count=${count ?? page.total}>
      <${Table} columns=${columns} rows=${page.items} keyOf=${(each) => page.items.indexOf(each)} />
      ${count > page.total && html`<p class="quiet">${t("Only the first {0} are kept.", page.total)}</p>`}
      <${Pager} page=${page} part=${slice} name=${kind} />
    <//>`;
  }
  return html`<${Loaded} from=${useGet(`/files/${file.id}/${kind}`, slice, { keep: true })}>${shown}<//>`;
}

function Tools({ file }) {
  async function undo(body) {
    const { retracted, kept } = await post(`/files/${file.id}/undo`, body);
    tell(
      t("Facts retracted: {0}.", retracted) +
        (kept ? ` ${t("Records that stay, since another file holds them too: {0}.", kept)}` : ""),
    );
  }
  const isInForce = file.state !== "undone" && file.state !== "failed";
  return html`
    ${!file.erased && html`<${Button} icon="download" onClick=${() => saveOriginal(file.id, file.name)}>${t("The original")}<//>`}
    ${!file.erased && isTable(file.name) && html`<${SetUpTable} file=${file} style="" />`}
    ${
      isInForce &&
      !file.erased &&
      !isTable(file.name) &&
      html`<${Decision} label=${t("Read it again")} act=${() => post(`/files/${file.id}/reread`)}
      about=${t("The model reads it anew. What people have confirmed or corrected stays.")} />`
    }
    ${
      isInForce &&
      html`<${Decision} label=${t("Undo the import")} reason danger done=${false} act=${undo}
      about=${t("The facts that only this file holds are retracted. Nothing is deleted, and it can be imported again.")} />`
    }`;
}

const Details = ({ file }) => html`
  <${Heading} title=${fileName(file)} back="files" note=${`${size(file.size)} · ${file.sent_by} · ${instant(file.recorded_at)}`}>
    <${Tools} file=${file} />
  <//>
  <div class="row"><${FileState} file=${file} /><span class="quiet">${t("New rows: {0}. Facts: {1}. Already known: {2}.", file.new, file.claims, file.known)}</span></div>
  ${file.state === "unfinished" && html`<${Banner} title=${t("It is still being imported, or its import was cut off. To finish it, import it again.")} />`}
  ${file.waiting + file.parked > 0 && html`<${ReadingBanner} />`}
  ${file.failed.length > 0 && html`<${Causes} file=${file} kind="failures" title=${t("Failures")} count=${file.failures} />`}
  ${file.notices.length > 0 && html`<${Causes} file=${file} kind="notices" title=${t("Remarks")} />`}
  <${Section} title=${t("Its texts and rows")}>
    <${DocumentList} query=${{ file: file.id }} name="texts" rows=${ROWS} empty=${html`<${Empty} title=${t("Nothing of it was stored")} />`} />
  <//>`;

export const StoredFile = () =>
  html`<${Loaded} from=${useGet(`/files/${part(asked("id"))}`)}>${(file) => html`<${Details} file=${file} />`}<//>`;
