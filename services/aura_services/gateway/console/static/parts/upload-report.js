// What became of the files that were chosen in this tab.

import { pageOf } from "../core/loading.js";
import { session } from "../core/session.js";
import { useStore } from "../core/store.js";
import { html } from "../core/ui.js";
import { forget, isUnderWay, release, uploads } from "../core/uploads.js";
import { capitalized, t } from "../core/words.js";
import { Button } from "./controls.js";
import { Badge, Link, Pager, Table } from "./layout.js";
import { TableSetup } from "./table-setup.js";

const ROWS = 10;

const hasFailed = (job) => ["refused", "interrupted", "too_large"].includes(job.state) || job.report?.failures > 0;

/** "Finished" is said only when every file is in, and the model has nothing left to read. */
function verdictOn(jobs) {
  const left = jobs.filter(isUnderWay).length;
  const failed = jobs.filter(hasFailed).length;
  const skipped = jobs.filter((job) => job.state === "skipped").length;
  const { texts_waiting: waiting, status } = session.overview;
  if (left)
    return t("Sent {0} of {1}. You can open other pages, but keep this tab open.", jobs.length - left, jobs.length);
  const troubles = [
    failed && t("Files with failures: {0}.", failed),
    skipped && t("Files of a kind that is not read: {0}.", skipped),
    (waiting || status.parked) && t("The files are stored, but not all texts have been read."),
  ];
  return troubles.filter(Boolean).join(" ") || t("Finished.");
}

function Outcome({ job }) {
  const { state, report, error } = job;
  if (state === "sending") return html`<progress value=${job.progress || undefined} aria-label=${job.name} />`;
  if (state === "refused") {
    return html`<span class="failure">${capitalized(error.message || t("The upload was cut off."))}</span>
      ${job.file && html` <${Button} class="link" onClick=${() => release(job)}>${t("Try again")}<//>`}`;
  }
  if (state !== "sent") {
    const words = {
      queued: t("in line"),
      mapping: t("waits for you to check it"),
      skipped: t("Not read: AURA does not read this kind of file."),
      too_large: t("It is too large."),
      interrupted: t("Not sent: the page was closed or reloaded. Choose the file again."),
    };
    return html`<span class=${hasFailed(job) ? "failure" : "quiet"}>${words[state]}</span>`;
  }
  return html`<div class="row">
    ${report.new > 0 && html`<${Badge} tone="good">${t("new: {0}", report.new)}<//>`}
    ${report.claims > 0 && html`<${Badge} tone="good">${t("facts: {0}", report.claims)}<//>`}
    ${report.known > 0 && html`<${Badge}>${t("already known: {0}", report.known)}<//>`}
    ${
      report.failures > 0 &&
      html`<${Badge} tone="bad">${t("failed: {0}", report.failures)}<//>
      <${Link} to="file" with=${{ id: report.id }} class="failure">${capitalized(report.failed[0]?.cause ?? "")}<//>`
    }
  </div>`;
}

export function UploadReport() {
  const jobs = useStore(uploads).filter((job) => job.cortex === session.cortex);
  if (!jobs.length) return null;
  const table = jobs.find((job) => job.state === "mapping");
  const part = pageOf(ROWS, "sent");
  const rank = (job) =>
    [job.state === "sending", hasFailed(job), isUnderWay(job), job.state === "skipped", true].indexOf(true);
  const items = jobs.toSorted((a, b) => rank(a) - rank(b)).slice(part.offset, part.offset + ROWS);
  const columns = [
    {
      title: t("File"),
      cell: (job) =>
        job.report?.id ? html`<${Link} to="file" with=${{ id: job.report.id }}>${job.name}<//>` : job.name,
    },
    { title: t("Outcome"), cell: (job) => html`<${Outcome} job=${job} />` },
  ];
  return html`
    ${table && html`<${TableSetup} key=${table.id} job=${table} />`}
    <section class="uploads">
      <header class="row">
        <h2>${t("This upload")}</h2><p class="grow" role="status">${verdictOn(jobs)}</p>
        ${
          jobs.some(isUnderWay)
            ? html`<${Button} class="link" onClick=${() => forget((job) => job.state !== "sending" && isUnderWay(job))}>${t("Cancel the rest")}<//>`
            : html`<${Button} class="link" onClick=${() => forget((job) => jobs.includes(job))}>${t("Clear")}<//>`
        }
      </header>
      <${Table} columns=${columns} rows=${items} />
      <${Pager} page=${{ items, next: jobs.length > part.offset + ROWS, total: jobs.length }} part=${part} name="sent" />
    </section>`;
}
