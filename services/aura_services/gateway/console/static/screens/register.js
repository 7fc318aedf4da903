// The home page: contracts as a table, their totals, and what is unpaid.

import { asked, askedAll, go, here, inThePast } from "../core/address.js";
import { save } from "../core/downloads.js";
import { day, isoDay, number } from "../core/formats.js";
import { get, read } from "../core/gateway.js";
import { pageOf, useGet, useLoad } from "../core/loading.js";
import { constants, language, predicates, session, typeOf } from "../core/session.js";
import { html } from "../core/ui.js";
import { predicateName, t } from "../core/words.js";
import { EntityLink } from "../parts/claims.js";
import { Button, Options, SearchBox } from "../parts/controls.js";
import { Empty, Heading, Link, Pager } from "../parts/layout.js";
import { UnpaidByMonth } from "../parts/months.js";
import { doubtsOf, RegisterTable, Sums } from "../parts/register-table.js";
import { ColumnsButton, Filters, predicateOptions, SavedViews } from "../parts/register-tools.js";
import { Loaded, Trouble } from "../parts/troubles.js";
import { Welcome } from "./welcome.js";

const ROWS = 50;
const SIMILAR_NAMES = 5;
const USUAL_COLUMNS = ["tenant", "landlord", "rent", "deposit", "start_date", "end_date"];

/** The usual terms of a lease if they are declared, and otherwise the first that are. */
function defaultColumns() {
  const declared = predicates().filter((each) => each.cardinality !== "each");
  const usual = USUAL_COLUMNS.filter(typeOf);
  return usual.length > 1 ? usual : declared.slice(0, USUAL_COLUMNS.length).map((each) => each.name);
}

function askedQuery() {
  const isChosen = askedAll("columns").length > 0;
  const columns = isChosen ? askedAll("columns") : defaultColumns();
  const named = asked("q") ? [`${constants.register.subject}~${asked("q")}`] : [];
  return {
    columns,
    where: [...askedAll("where"), ...named],
    order_by: askedAll("order_by"),
    group_by: asked("group_by") || null,
    sum: isChosen || asked("sum") ? askedAll("sum") : columns.filter((each) => typeOf(each) === "money"),
  };
}

/** Without a grouping, the table has the rows, and the sums stand above it. */
const ofTable = (query) => ({ ...query, sum: query.group_by && query.sum });

function Totals({ query, table }) {
  const { columns, where, sum } = query;
  const load = () =>
    Promise.all(sum.map(async (name) => [name, (await get("/register", { columns, where, sum: name })).items[0]]));
  const { data, error, busy, reload } = useLoad(load, [columns, where, sum], { keep: true });
  if (error) return html`<${Trouble} error=${error} retry=${reload} />`;
  return html`<div class="tiles" aria-busy=${busy}>
    <div class="card tile">
      <h4>${query.group_by ? t("Groups") : t("Rows")}</h4>
      <div class="figure">${table ? number(table.total) : "—"}</div>
      ${table && html`<small>${t("as of {0}", day(table.valid_at))}</small>`}
    </div>
    ${data?.map(
      ([name, total]) => html`<div class="card tile" key=${name}>
        <h4>${t("{0}, in total", predicateName(name))}</h4>
        <div class="figure"><${Sums} amounts=${total?.sums[name] ?? []} /></div>
        ${total && doubtsOf(total).map((each) => html`<small>${each}</small>`)}
      </div>`,
    )}
  </div>`;
}

function Exports({ query, table }) {
  async function download(format) {
    const file = await (await read("/register", { ...ofTable(query), format, language })).blob();
    save(`register-${isoDay(table.valid_at)}.${format}`, file);
  }
  return Object.entries({ xlsx: "Excel", csv: "CSV" }).map(
    ([format, label]) =>
      html`<${Button} icon="download" disabled=${!table} onClick=${() => download(format)}>${label}<//>`,
  );
}

function Toolbar({ query }) {
  const groupings = predicateOptions((each) => each.cardinality !== "each").map(([name, title]) => [
    name,
    t("Group by: {0}", title),
  ]);
  return html`<div class="row">
    <${SearchBox} label=${t("Find by name or number")} />
    <${Filters} query=${ofTable(query)} where=${askedAll("where")} />
    <span class="grow" />
    <select aria-label=${t("Grouping")} value=${query.group_by ?? ""}
      onChange=${(event) => go(here({ group_by: event.target.value, order_by: null }))}>
      <${Options} options=${[["", t("No grouping")], ...groupings]} />
    </select>
    <${ColumnsButton} query=${query} />
  </div>`;
}

/** The register looks for the very letters in a row's name. This finds other spellings, and the parties too. */
function SimilarNames({ name }) {
  const { data } = useGet("/entities", { name, limit: SIMILAR_NAMES });
  return (
    data?.items.length > 0 &&
    html`<p>${t("Similar names")}:</p>${data.items.map((each) => html`<p key=${each.id}><${EntityLink} ...${each} /></p>`)}`
  );
}

function Contracts() {
  const query = askedQuery();
  const part = pageOf(ROWS);
  const load = async () => ({ ...(await get("/register", { ...ofTable(query), ...part })), groupBy: query.group_by });
  const table = useLoad(load, [ofTable(query), part], { keep: true });
  if (table.data?.total === 0 && !session.overview.files && !query.where.length && !inThePast())
    return html`<${Welcome} />`;
  const sorting = { order: query.order_by[0], hrefFor: (order) => here({ order_by: order }) };
  const nothing = query.where.length
    ? html`<${Empty} title=${t("Nothing fits these filters")} advice=${t("Remove one, or check the dates above.")}>
        ${asked("q") && html`<${SimilarNames} name=${asked("q")} />`}
      <//>`
    : html`<${Empty} title=${t("Nothing is known in these columns")} advice=${t("Choose other columns, check the dates above, or import more files.")}>
        <${Link} to="files">${t("Import files")}<//>
      <//>`;
  const shown = (register) => html`
    ${register.items.length ? html`<${RegisterTable} register=${register} groupBy=${register.groupBy} sorting=${sorting} />` : nothing}
    <div class="row">
      ${
        register.items.some((row) => Object.values(row.cells ?? {}).some((cell) => cell.unconfirmed)) &&
        html`<span class="quiet"><span class="cell unconfirmed">${t("Underlined")}</span>: ${t("read by the model, and not yet confirmed.")}</span>`
      }
      <span class="grow" /><${Pager} page=${register} part=${part} />
    </div>`;
  return html`
    <${Heading} title=${t("Register")} note=${t("Every contract and its terms, each backed by its source.")}>
      <${Exports} query=${query} table=${table.data} />
    <//>
    <div class="summary"><${Totals} query=${query} table=${table.data} /><${UnpaidByMonth} /></div>
    <${SavedViews} query=${query} name=${asked("view")} />
    <${Toolbar} query=${query} />
    <${Loaded} from=${table}>${shown}<//>`;
}

export const Register = () => (predicates().length ? html`<${Contracts} />` : html`<${Welcome} />`);
