// Importing files, and every file that was imported.

import { asked, inThePast, may } from "../core/address.js";
import { instant, number, size } from "../core/formats.js";
import { pageOf, useGet } from "../core/loading.js";
import { html } from "../core/ui.js";
import { t } from "../core/words.js";
import { SearchBox } from "../parts/controls.js";
import { DropZone } from "../parts/drop-zone.js";
import { Badge, Banner, Empty, Heading, Link, Pager, Section, Table } from "../parts/layout.js";
import { ReadingBanner } from "../parts/reading.js";
import { Loaded } from "../parts/troubles.js";
import { UploadReport } from "../parts/upload-report.js";

const ROWS = 25;

export const fileName = (file) => file.name ?? t("An erased file");

/** A file is not called read while its texts wait for the model. */
export const FileState = ({ file }) => html`<div class="row">
  ${(file.state !== "read" || !(file.waiting || file.parked)) && html`<${Badge} name=${file.state} />`}
  ${file.failures > 0 && html`<${Badge} tone="bad">${t("failed: {0}", file.failures)}<//>`}
  ${file.waiting > 0 && html`<${Badge} tone="warn">${t("waiting for the model: {0}", file.waiting)}<//>`}
  ${file.parked > 0 && html`<${Badge} tone="bad">${t("not read by the model: {0}", file.parked)}<//>`}
  ${file.refused > 0 && html`<${Badge} tone="warn">${t("refused: {0}", file.refused)}<//>`}
  ${file.notices.length > 0 && html`<${Badge}>${t("has notices")}<//>`}
</div>`;

export function Files() {
  const part = pageOf(ROWS);
  const files = useGet("/files", { latest_first: "true", name: asked("q"), ...part }, { keep: true });
  const name = (each) => html`<strong><${Link} to="file" with=${{ id: each.id }}>${fileName(each)}<//></strong>
    ${each.version > 1 && html`<small>${t("version {0}", each.version)}</small>`}`;
  const columns = [
    { title: t("File"), cell: name },
    { title: t("State"), cell: (each) => html`<${FileState} file=${each} />` },
    { title: t("Records"), numeric: true, cell: (each) => number(each.new + each.known) },
    { title: t("Size"), numeric: true, cell: (each) => size(each.size) },
    { title: t("Imported by"), cell: (each) => each.sent_by },
    { title: t("When"), tight: true, cell: (each) => instant(each.recorded_at) },
  ];
  return html`
    <${Heading} title=${t("Files")} note=${t("Everything that was imported. Importing the same file again adds nothing.")} />
    ${may("send") && html`<${DropZone} />`}
    ${inThePast() && html`<${Banner} title=${t("Files are imported only in the present.")} />`}
    <${ReadingBanner} />
    ${may("send") && html`<${UploadReport} />`}
    <${Section} title=${t("All files")} count=${files.data?.total} tools=${html`<${SearchBox} label=${t("Find by name")} />`}>
      <${Loaded} from=${files}>${(page) => html`
        ${page.items.length ? html`<${Table} columns=${columns} rows=${page.items} />` : html`<${Empty} title=${t("No files")} />`}
        <${Pager} page=${page} part=${part} />`}<//>
    <//>`;
}
