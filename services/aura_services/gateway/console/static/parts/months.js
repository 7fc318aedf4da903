// What is due, paid and unpaid in each month.

import { address, asked } from "../core/address.js";
import { calendarDate, isoDay, number } from "../core/formats.js";
import { getAll, post } from "../core/gateway.js";
import { useLoad } from "../core/loading.js";
import { typeOf } from "../core/session.js";
import { classes, html } from "../core/ui.js";
import { t } from "../core/words.js";
import { DateField, Field } from "./controls.js";
import { Decision, openDialog } from "./dialogs.js";
import { Link } from "./layout.js";
import { Sums } from "./register-table.js";
import { tell } from "./toasts.js";
import { Loaded } from "./troubles.js";

const MONTHS_AT_HOME = 4;

/** The month that is being looked at, or one so many after it. */
export function monthFromNow(later) {
  const [year, month] = isoDay(
    asked("valid")?.length === 10 ? `${asked("valid")}T12:00Z` : (asked("valid") ?? Date.now()),
  ).split("-");
  return new Date(Date.UTC(year, month - 1 + later)).toISOString().slice(0, 7);
}

export const useMonths = (ahead) =>
  useLoad(() => getAll("/due/months", { until: monthFromNow(ahead) }), [ahead], { keep: true });

export function TrackRents({ style }) {
  async function act({ from, day }) {
    const { tracked, no_payment_day: left } = await post("/obligations/rents", { from, day: day ? Number(day) : null });
    if (!left.length) return tell(t("Contracts now tracked: {0} more.", tracked));
    openDialog({
      title: t("Contracts now tracked: {0} more.", tracked),
      about: t("These state no payment day, and were left out. Track again, and give a day for them."),
      body: html`<p class="scrolling">${left.join(", ")}</p>`,
    });
  }
  const body = html`
    <${DateField} label=${t("Count from")} name="from" required initial=${`${monthFromNow(0)}-01`} hint=${t("The first day that your bank statements cover.")} />
    <${Field} label=${t("Payment day, for contracts that state none")} name="day" type="number" min="1" max="31" />`;
  return html`<${Decision} label=${t("Track rents")} class=${style} body=${body} done=${false} act=${act}
    about=${t("Each contract with a rent is expected to pay it every month.")} />`;
}

const Month = ({
  month,
}) => html`<a class="month" href=${address("due", { month: month.month, status: month.outstanding.length ? "unpaid" : null })}>
  <span class="quiet">${calendarDate(month.month)}</span>
  <strong class=${classes(month.overdue > 0 && "late")}><${Sums} amounts=${month.outstanding} /></strong>
  <small>${month.overdue ? t("overdue: {0} of {1}", month.overdue, month.count) : t("payments: {0}", month.count)}</small>
</a>`;

export function UnpaidByMonth() {
  const months = useMonths(1);
  function shown(all) {
    if (!all.length)
      return html`<p class="quiet">${t("No payments are expected yet.")} <${TrackRents} style="link" /></p>`;
    const earlier = all.slice(0, -MONTHS_AT_HOME).reduce((sum, each) => sum + each.overdue, 0);
    return html`<div class="months">${all.slice(-MONTHS_AT_HOME).map((each) => html`<${Month} key=${each.month} month=${each} />`)}</div>
      ${earlier > 0 && html`<${Link} to="due" with=${{ status: "overdue" }} class="late aside">${t("Overdue from earlier months: {0}", number(earlier))}<//>`}`;
  }
  if (!typeOf("rent") && !months.data?.length) return null;
  return html`<div class="card tile unpaid">
    <h4><${Link} to="due">${t("Unpaid, by month")}<//></h4>
    <${Loaded} from=${months}>${shown}<//>
  </div>`;
}
