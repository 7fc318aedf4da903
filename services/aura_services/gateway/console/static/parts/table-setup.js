// A table before its import: its first rows as they will be read, and the controls that say how.

import { calendarDate, spot, value } from "../core/formats.js";
import { post } from "../core/gateway.js";
import { useLoad } from "../core/loading.js";
import { constants, typeOf } from "../core/session.js";
import { classes, html, useState } from "../core/ui.js";
import { forget, release, send } from "../core/uploads.js";
import { capitalized, t, term } from "../core/words.js";
import { Button, Options, Select } from "./controls.js";
import { Banner } from "./layout.js";
import { predicateOptions } from "./register-tools.js";
import { columnOf, firstMap, mappingText, roleOf, withColumn, withRole } from "./table-map.js";
import { Loaded } from "./troubles.js";

const CAUSES_SHOWN = 5;
const CURRENCIES = ["RUB", "EUR", "USD", "GBP", "CNY", "KZT", "BYN"];
const SETTLED_HERE = ["subject_needed", "mapping_reused", "undo_needed"];

const keyOf = (preview) => JSON.stringify(preview.place);

function ColumnControls({ preview, map, header, onChange }) {
  const role = roleOf(map, header);
  if (role === "subject") return html`<span class="badge info">${t("names the row")}</span>`;
  const own = header.toLowerCase();
  const predicate = role.startsWith("=") ? role.slice(1) : null;
  const fresh = [...new Set([own, predicate])].filter((name) => name && !typeOf(name));
  const roles = [
    ["skip", t("Leave out")],
    ["valid_from", t("Date: holds from")],
    ["last_day", t("Date: last day")],
    ["valid_to", t("Date: no longer holds")],
    ["inn", t("The row's tax id")],
    ...fresh.map((name) => [`=${name}`, t("New term: {0}", name)]),
    ...predicateOptions().map(([name, title]) => [`=${name}`, title]),
  ];
  const column = columnOf(map, header) ?? {};
  const type =
    predicate && (typeOf(predicate) ?? column.type ?? preview.columns.find((each) => each.header === header)?.type);
  const choice = (label, chosen, options, change) => html`<select aria-label=${`${header}: ${label}`} value=${chosen}
    onChange=${(event) => onChange(change(event.target.value))}><${Options} options=${options} /></select>`;
  const set = (name) => (chosen) => withColumn(map, preview.headers, header, { currency: null, [name]: chosen });
  const types = Object.keys(constants.operators).map((each) => [each, capitalized(term(each))]);
  const currencies = [...new Set([column.currency, ...CURRENCIES, ...preview.headers])].filter(
    (each) => each && each !== header,
  );
  return html`
    ${choice(t("use"), role, roles, (chosen) => withRole(map, preview.headers, header, chosen))}
    ${fresh.includes(predicate) && choice(t("type"), type ?? "", [["", t("As the file shows")], ...types], set("type"))}
    ${type === "money" && choice(t("currency"), column.currency ?? "", [["", t("Currency as in the cell")], ...currencies.map((each) => [each, each])], set("currency"))}`;
}

/** What a cell becomes, or nothing if it makes no claim. */
function asRead(preview, row, header) {
  const role = roleOf(preview.map, header);
  const column = preview.columns.find((each) => each.header === header);
  if (!row.subject) return null;
  if (role === "subject") return row.subject;
  if (role === "valid_from") return row.valid_from && calendarDate(row.valid_from);
  if (role === "last_day" || role === "valid_to")
    return row.valid_to && t("ends before {0}", calendarDate(row.valid_to));
  return column && Object.hasOwn(row.values, header) ? value(row.values[header], column.type) : null;
}

function Preview({ preview, map, onChange }) {
  const { headers, rows } = preview;
  const named = headers.filter(Boolean).map((each) => [each, each]);
  const setSubject = ({ target }) => onChange(target.value ? firstMap(headers, target.value) : null);
  const setting = (name) => ({
    value: map[name] ?? "",
    onChange: ({ target }) => onChange({ ...map, [name]: target.value || undefined }),
  });
  function cell(row, header, n) {
    const read = asRead(preview, row, header);
    return html`<td class=${classes(map && !read && "unread")}>${read ?? row.cells[n]}${read && read !== row.cells[n] && html`<small>${row.cells[n]}</small>`}</td>`;
  }
  return html`<div class="stack">
    ${spot(preview.place) && html`<h4>${spot(preview.place)}</h4>`}
    <div class="settings-row">
      <${Select} label=${t("Each row is about")} value=${headers.find((each) => roleOf(map, each) === "subject") ?? ""} onChange=${setSubject}
        options=${[["", t("Nothing: keep the rows as text")], ...named]} />
      ${
        map &&
        html`
        <${Select} label=${t("03.04.26 means")} ...${setting("date_order")}
          options=${[["", t("As the file shows")], ["dmy", t("3 April 2026")], ["mdy", t("4 March 2026")], ["ymd", t("26 April 2003")]]} />
        <${Select} label=${t("1,234 means")} ...${setting("decimal")}
          options=${[["", t("As the file shows")], [",", t("A fraction")], [".", t("Thousands")]]} />`
      }
    </div>
    <div class="sheet preview"><table>
      <thead><tr>${headers.map(
        (header) => html`<th scope="col"><div class="stack tight">${header}
          ${map && header && html`<${ColumnControls} preview=${preview} map=${map} header=${header} onChange=${onChange} />`}
        </div></th>`,
      )}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${headers.map((header, n) => cell(row, header, n))}</tr>`)}</tbody>
    </table></div>
  </div>`;
}

function Causes({ report }) {
  const notices = report.notices.filter((each) => !SETTLED_HERE.includes(each.code));
  const listed = (all, total) => html`<ul>
    ${all.slice(0, CAUSES_SHOWN).map((each) => html`<li>${[spot(each.place), capitalized(each.cause ?? each.text)].filter(Boolean).join(": ")}</li>`)}
    ${total > CAUSES_SHOWN && html`<li>${t("and {0} more, listed on the file's page after the import", total - CAUSES_SHOWN)}</li>`}
  </ul>`;
  return html`
    ${report.failures > 0 && html`<${Banner} tone="bad" title=${t("Cannot be read: {0}", report.failures)}>${listed(report.failed, report.failures)}<//>`}
    ${notices.length > 0 && html`<${Banner} tone="info">${listed(notices, notices.length)}<//>`}
    ${report.more_tables > 0 && html`<p class="quiet">${t("Tables that are not shown here: {0}", report.more_tables)}</p>`}`;
}

export function TableSetup({ job }) {
  // Once the person has changed something: each table's place and map.
  const [tables, setTables] = useState(null);
  const map = tables && mappingText(tables);
  const trial = useLoad(() => send(job.file, { ...job.options, map, dry_run: "true" }), [map], {
    live: false,
    keep: true,
  });
  const previews = trial.data?.previews ?? [];
  const shown = tables ?? previews.map((each) => ({ key: keyOf(each), place: each.place, map: each.map }));
  async function start() {
    if (job.undo) await post(`/files/${job.undo}/undo`, { reason: t("It is imported again, another way.") });
    release(job, { map });
  }
  function table({ key, map: own }) {
    const preview = previews.find((each) => keyOf(each) === key);
    const change = (next) => setTables(shown.map((each) => (each.key === key ? { ...each, map: next } : each)));
    return preview && html`<${Preview} key=${key} preview=${preview} map=${own} onChange=${change} />`;
  }
  const report = trial.data;
  return html`<article class="card setup">
    <header><h2>${job.name}</h2><p class="quiet">${t("Check how the table will be read. Nothing is stored until you import it.")}</p></header>
    <${Loaded} from=${trial} label=${t("Reading the table…")}>${() => html`${shown.map(table)}<${Causes} report=${report} />`}<//>
    <footer class="row">
      <${Button} class="primary" disabled=${trial.busy || !report || trial.error} onClick=${start}>${job.undo ? t("Undo its import, and import it so") : t("Import the table")}<//>
      <${Button} onClick=${() => forget((each) => each.id === job.id)}>${t("Leave it out")}<//>
      ${report && !job.undo && html`<span class="quiet">${t("New rows: {0}. Facts: {1}. Already known: {2}.", report.new, report.claims, report.known)}</span>`}
    </footer>
  </article>`;
}
