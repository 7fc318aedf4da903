// Files by drag and drop.

import { fill, h } from "./dom.js";
import { empty, heading, link, trouble } from "./parts.js";
import { inThePast, own, Problem, session } from "./session.js";
import { place, t, term } from "./words.js";

const MAP_NAME = "aura-map.toml";
const SYSTEM = /^(\.|~\$)|^(thumbs\.db|desktop\.ini)$/i;
const MEDIA = /\.(gif|heic|svg|mp[34]|mov|ogg|opus)$/i;

async function filesIn(entry) {
  if (entry.isFile) return [Object.assign(await new Promise((...done) => entry.file(...done)), { address: entry.fullPath.lastIndexOf("/") > 0 ? entry.fullPath : null })];
  const reader = entry.createReader(), found = [];
  for (let batch; (batch = await new Promise((...done) => reader.readEntries(...done))).length;) found.push(...batch);
  return (await Promise.all(found.filter((each) => !each.name.startsWith(".")).map(filesIn))).flat();
}

async function upload(file, options, progress) {
  const query = { ...options, name: file.name, address: file.address, modified: new Date(file.lastModified).toISOString() };
  const response = await own("/files", query, { method: "POST", body: file, headers: { Accept: "application/x-ndjson" } });
  const lines = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await lines.read()).done;) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop();
    for (const line of whole.map((each) => JSON.parse(each))) {
      if (line.detail) throw new Problem(line.status, line);
      if (line.name) return line;
      progress.value = line.progress;
    }
  }
  throw new Problem(0, { detail: "" });
}

function outcome(report, dry) {
  const count = (tone, text, n) => n > 0 && h(`span.badge.${tone}`, text);
  const remark = (style, at, text) => h(`p.${style}`, place(at) === report.name ? text : `${place(at)}: ${text}`);
  const unsettled = report.failed.some((each) => /--(date-order|decimal|subject)|no column/.test(each.cause));
  return [
    h(".row", h("strong", report.name), h("span.grow"), dry && h("span.badge.plain", t("preview")),
      count("good", t("new: {0}", report.new), report.new), count("good", t("claims: {0}", report.claims), report.claims),
      count("plain", t("already known: {0}", report.known), report.known), count("plain", t("ticks: about {0}", report.ticks), report.ticks), count("bad", t("failed: {0}", report.failures), report.failures)),
    report.tables.map((table) => h("p.quiet", `${table.subject}: `, table.columns.map((each) => `${each.header} → ${each.predicate} (${term(each.type)})`).join(", "))),
    report.sample.map((signal) => h("blockquote.clamp", signal.text)),
    report.notices.slice(0, 20).map((each) => remark("quiet", each.place, each.text.startsWith("its rows are kept") ? t("The rows are kept as text. To make claims of them, name the subject column above and drop the file again.") : each.text)),
    report.failed.slice(0, 50).map((each) => remark("failure", each.place, each.cause)),
    unsettled && h("p", t("Settle this under “How to read tables”, and drop the file again.")),
  ];
}

export function importing() {
  if (inThePast()) return [heading(t("Import")), empty(t("Files are imported only in the present."), t("Choose another date above, or go back to now."))];
  const field = (name, title) => h("label", title, h("input", { name }));
  const choice = (name, title, options) => h("label", title, h("select", { name }, h("option", { value: "" }, t("as the file shows")), Object.entries(options).map(([value, text]) => h("option", { value }, text))));
  const results = h("", { role: "log" });
  const form = h("form", h("details.card", h("summary", t("How to read tables")), h(".grid",
    field("subject", t("Subject column: what each row is about")), field("valid_from", t("Column with the date from which a row holds")), field("origin", t("Origin: who speaks, such as crm")),
    choice("date_order", t("03.04.26 means"), { dmy: t("3 April"), mdy: t("4 March") }), choice("decimal", t("1,234 means"), { comma: t("a fraction"), point: t("thousands") }))),
    h("label.check", h("input", { type: "checkbox", name: "dry_run", value: "true" }), t("Only preview, and store nothing")));
  async function take(files) {
    const options = Object.fromEntries(new FormData(form)), maps = files.filter((file) => file.name === MAP_NAME);
    const folder = (file) => file.address?.slice(0, -file.name.length) ?? "";
    const nearestMap = (file) => maps.filter((map) => folder(file).startsWith(folder(map))).sort((a, b) => folder(b).length - folder(a).length)[0];
    const age = (file) => /20\d\d-\d\d-\d\d/.exec(file.name)?.[0] ?? new Date(file.lastModified).toISOString();
    const cards = files.filter((file) => !maps.includes(file) && !SYSTEM.test(file.name) && !MEDIA.test(file.name)).sort((a, b) => age(a).localeCompare(age(b)))
      .map((file) => [file, h("article.card.result", h("strong", file.name), h("progress", { "aria-label": file.name }))]);
    const batch = h("", cards.map(([, card]) => card));
    results.prepend(batch);
    for (const [file, card] of cards) {
      try {
        const report = await upload(file, { ...options, map: await nearestMap(file)?.text() }, card.lastChild);
        session.position = Math.max(session.position, report.position);
        fill(card, outcome(report, options.dry_run));
      } catch (error) {
        fill(card, h("strong", file.name), trouble(error));
      }
    }
    const media = files.filter((file) => MEDIA.test(file.name)).map((file) => file.name);
    if (media.length) batch.append(h("p.trouble", t("Not read: {0}. A scan needs OCR first, and sound a transcript.", media.slice(0, 30).join(", ") + (media.length > 30 ? ", …" : ""))));
    batch.append(h("p", cards.length ? [t("Finished."), " ", link("inbox", {}, t("Open the inbox"))] : t("These are pictures or system files. Drop documents, mail, chats or tables.")));
  }
  const over = (state) => (event) => (event.preventDefault(), zone.classList.toggle("over", state));
  const ondrop = async (event) => {
    over(false)(event);
    const { items, files } = event.dataTransfer, entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    take(entries.length ? (await Promise.all(entries.map(filesIn))).flat() : [...files]);
  };
  const zone = h("label.drop", { ondragover: over(true), ondragleave: over(false), ondrop },
    h("strong", t("Drop files or a folder here, or click to choose")), h("span.quiet", t("PDF, Word, Excel, CSV, mail, Telegram, WhatsApp, text, JSON, ZIP")),
    h("input", { type: "file", multiple: true, onchange: ({ target }) => (take([...target.files]), (target.value = "")) }));
  return [heading(t("Import"), t("Dropping the same file again adds nothing.")), zone, form, results];
}
