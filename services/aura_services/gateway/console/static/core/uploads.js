// The files being sent. The queue goes on whichever screen is open, and its reports outlive a reload.

import { noteChange, own, Problem } from "./gateway.js";
import { constants, session } from "./session.js";
import { createStore } from "./store.js";

const REPORTS = "aura.uploads";
const MAX_REPORTS_KEPT = 2000;
const UNDER_WAY = ["queued", "sending", "mapping"];
const { documents, tables, mapName, litter, maxBytes } = constants.files;

const suffixOf = (name) => (name === "mbox" ? ".mbox" : (/\.[^.]*$/.exec(name)?.[0].toLowerCase() ?? ""));
const isLitter = (path) => path.split("/").some((name) => new RegExp(litter, "i").test(name));

export const isTable = (name) => tables.includes(suffixOf(name));
export const isUnderWay = (job) => UNDER_WAY.includes(job.state);

/** A browser lets go of the files at a reload, so what had not been sent is marked as cut off. */
function restored() {
  const jobs = JSON.parse(sessionStorage.getItem(REPORTS) ?? "[]");
  return jobs.map((job) => (isUnderWay(job) ? { ...job, state: "interrupted" } : job));
}

export const uploads = createStore(restored());

let lastId = Math.max(0, ...uploads.value.map((job) => job.id));
let isRunning = false;

addEventListener("beforeunload", (event) => {
  if (uploads.value.some(isUnderWay)) event.preventDefault();
});

addEventListener("pagehide", () => {
  const kept = uploads.value.slice(-MAX_REPORTS_KEPT).map(({ file, options, ...job }) => job);
  if (sessionStorage.length) sessionStorage.setItem(REPORTS, JSON.stringify(kept));
});

function update(id, fields) {
  uploads.set(uploads.value.map((job) => (job.id === id ? { ...job, ...fields } : job)));
}

/** Returns the report. With `dry_run` among the options, nothing is stored. */
export async function send(file, options, onProgress = () => {}) {
  const query = { name: file.name, modified: new Date(file.lastModified).toISOString(), ...options };
  const response = await own("/files", query, {
    method: "POST",
    body: file,
    headers: { Accept: "application/x-ndjson" },
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Problem(0);
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((each) => JSON.parse(each))) {
      if (line.detail) throw new Problem(line.status, line);
      if (line.name) return line;
      onProgress(line.progress);
    }
  }
}

async function run() {
  if (isRunning) return;
  isRunning = true;
  for (;;) {
    const job = uploads.value.find((each) => each.state === "queued" && each.cortex === session.cortex);
    if (!job) break;
    update(job.id, { state: "sending" });
    try {
      const report = await send(job.file, job.options, (progress) => update(job.id, { progress }));
      const { file, claims, known, failures, failed } = report;
      const summary = { id: file, new: report.new, claims, known, failures, failed: failed.slice(0, 1) };
      update(job.id, { state: "sent", report: summary });
      noteChange(report.position);
    } catch (error) {
      update(job.id, { state: "refused", error: { status: error.status, message: error.message } });
    }
  }
  isRunning = false;
}

function enqueue(jobs) {
  const added = jobs.map((job) => ({ ...job, id: ++lastId, name: job.file.name, cortex: session.cortex }));
  uploads.set([...uploads.value, ...added]);
  run();
}

function firstState(file, map) {
  if (!documents.includes(suffixOf(file.name))) return "skipped";
  if (file.size > maxBytes) return "too_large";
  return isTable(file.name) && !map ? "mapping" : "queued";
}

/** `chosen` has each file with its path, which has no slash unless it came in a folder. */
export async function addFiles(chosen) {
  const wanted = chosen.filter(({ path }) => !isLitter(path));
  const folderOf = ({ path, file }) => path.slice(0, -file.name.length);
  const maps = wanted.filter(({ file }) => file.name === mapName).sort((a, b) => b.path.length - a.path.length);
  const others = wanted.filter((each) => !maps.includes(each));
  // By name, each export of a table comes after the one before it.
  others.sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
  const jobs = others.map(async ({ file, path }) => {
    const map = await maps.find((each) => path.startsWith(folderOf(each)))?.file.text();
    return { file, state: firstState(file, map), options: { map, address: path.includes("/") ? `/${path}` : null } };
  });
  enqueue(await Promise.all(jobs));
  return others.length;
}

/** A stored file, to be read another way. `undo` is its id, if what it brought must be taken back first. */
export const addForMapping = (file, undo) => enqueue([{ file, undo, state: "mapping", options: {} }]);
export const addWithOptions = (file, options) => enqueue([{ file, options, state: "queued" }]);

export function release(job, options = {}) {
  update(job.id, { state: "queued", error: null, options: { ...job.options, ...options } });
  run();
}

export const forget = (isGone) => uploads.set(uploads.value.filter((job) => !isGone(job)));
