// Payments and deadlines: the sums of each month, and each thing that falls due.

import { asked, here } from "../core/address.js";
import { figure, saveTable } from "../core/downloads.js";
import { calendarDate, day, number } from "../core/formats.js";
import { getAll, own } from "../core/gateway.js";
import { pageOf, useGet } from "../core/loading.js";
import { html } from "../core/ui.js";
import { t, term } from "../core/words.js";
import { Button, Field, Filter } from "../parts/controls.js";
import { openDialog } from "../parts/dialogs.js";
import { DueTable } from "../parts/due-table.js";
import { Empty, Heading, Pager, Table, Tabs } from "../parts/layout.js";
import { monthFromNow, TrackRents, useMonths } from "../parts/months.js";
import { Sums } from "../parts/register-table.js";
import { Loaded } from "../parts/troubles.js";

const ROWS = 50;
const MONTHS_AHEAD = 3;

function askedDue() {
  const status = asked("status");
  const month = asked("month");
  return {
    since: month,
    until: month ?? monthFromNow(MONTHS_AHEAD),
    ...(status === "unpaid" ? { unpaid: "true" } : { status }),
  };
}

async function exportDue() {
  const digits = (said) => (said ? figure(said.amount ?? said) : "");
  const row = (each) => [
    ...[day(each.due), each.text, each.details?.debtor, each.details?.creditor],
    ...[digits(each.amount), digits(each.paid), digits(each.outstanding), each.amount?.currency],
    [each.status, ...each.flags].map(term).join(", "),
  ];
  const headers = [
    t("Due"),
    t("What"),
    t("Who owes"),
    t("To whom"),
    t("Amount"),
    t("Paid"),
    t("Outstanding"),
    t("Currency"),
    t("State"),
  ];
  saveTable("due.csv", [headers, ...(await getAll("/due", askedDue())).map(row)]);
}

async function showFeed() {
  const { url } = await (await own("/due/feed")).json();
  openDialog({
    title: t("Calendar"),
    about: t("Add this link to your calendar program. It opens nothing else, and ends with your own link."),
    body: html`<${Field} label=${t("Link")} initial=${url} readonly />`,
  });
}

function Months() {
  const sum = (title, name) => ({ title, numeric: true, cell: (each) => html`<${Sums} amounts=${each[name]} />` });
  const notes = (each) => [
    each.disputed && t("disputed, at the least amount: {0}", each.disputed),
    each.unknown && t("with no amount: {0}", each.unknown),
  ];
  const columns = [
    {
      title: t("Month"),
      cell: (each) => html`<strong><a href=${here({ month: each.month })}>${calendarDate(each.month)}</a></strong>`,
    },
    { title: t("Payments"), numeric: true, cell: (each) => number(each.count) },
    sum(t("Amount"), "amount"),
    sum(t("Paid"), "paid"),
    sum(t("Outstanding"), "outstanding"),
    {
      title: t("Overdue"),
      numeric: true,
      cell: (each) =>
        each.overdue
          ? html`<a class="badge bad" href=${here({ month: each.month, status: "overdue" })}>${number(each.overdue)}</a>`
          : "—",
    },
    { title: t("Notes"), cell: (each) => html`<span class="quiet">${notes(each).filter(Boolean).join(" · ")}</span>` },
  ];
  return html`<${Loaded} from=${useMonths(MONTHS_AHEAD)}>${(months) =>
    months.length
      ? html`<${Table} columns=${columns} rows=${months} keyOf=${(each) => each.month} />`
      : html`<${Empty} title=${t("No payments are expected yet.")} advice=${t("Track the rents, then import a bank statement to see who has paid.")} />`}<//>`;
}

function Occurrences() {
  const part = pageOf(ROWS);
  const month = asked("month");
  const statuses = [
    ["", t("Any state")],
    ["unpaid", t("Unpaid")],
    ["overdue", t("Overdue")],
    ["paid", t("Paid")],
    ["disputed", t("Disputed")],
  ];
  const due = useGet("/due", { ...askedDue(), ...part }, { keep: true });
  return html`
    <div class="row">
      <${Filter} name="status" label=${t("State")} options=${statuses} />
      ${
        month
          ? html`<span class="chip">${calendarDate(month)}<a href=${here({ month: null, tab: "list" })}>${t("all months")}</a></span>`
          : html`<span class="quiet">${t("until the end of {0}", calendarDate(monthFromNow(MONTHS_AHEAD)))}</span>`
      }
      <span class="grow" /><${Button} icon="download" onClick=${exportDue}>${t("Export CSV")}<//>
    </div>
    <${Loaded} from=${due}>${(page) => html`
      ${page.items.length ? html`<${DueTable} items=${page.items} />` : html`<${Empty} title=${t("Nothing found")} />`}
      <${Pager} page=${page} part=${part} />`}<//>`;
}

export function Due() {
  const isList = asked("tab") === "list" || asked("month") || asked("status");
  const tabs = [
    { id: "months", title: t("By month"), href: here({ tab: null, month: null, status: null }) },
    { id: "list", title: t("One by one") },
  ];
  return html`
    <${Heading} title=${t("Payments")} note=${t("What is due, what has been paid, and who is late.")}>
      <${Button} icon="due" onClick=${showFeed}>${t("Calendar")}<//><${TrackRents} style="primary" />
    <//>
    <div class="ruled"><${Tabs} tabs=${tabs} current=${isList ? "list" : "months"} label=${t("Payments")} /></div>
    <${isList ? Occurrences : Months} />`;
}
