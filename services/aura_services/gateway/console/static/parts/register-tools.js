// Choosing the register's columns, filters and totals, and keeping the choice as a view.

import { address, go, here } from "../core/address.js";
import { valueFor } from "../core/formats.js";
import { get, part, write } from "../core/gateway.js";
import { useGet } from "../core/loading.js";
import { constants, predicates, typeOf } from "../core/session.js";
import { html, useState } from "../core/ui.js";
import { predicateName, t } from "../core/words.js";
import { Button, Check, DateField, Field, Select } from "./controls.js";
import { Decision, openDialog } from "./dialogs.js";
import { Icon } from "./icons.js";
import { Tabs } from "./layout.js";
import { isNumeric } from "./register-table.js";

const { subject: SUBJECT, maxColumns, maxConditions } = constants.register;
const SIGNS = { "!=": "≠", ">=": "≥", "<=": "≤" };

const signOf = (operator) => (operator === "~" ? t("contains") : (SIGNS[operator] ?? operator));
const columnName = (name) => (name === SUBJECT && !typeOf(name) ? t("Name") : predicateName(name));

export const predicateOptions = (which = () => true) =>
  predicates()
    .filter(which)
    .map(({ name }) => [name, predicateName(name)])
    .sort((a, b) => a[1].localeCompare(b[1]));

export function conditionInWords(condition) {
  const [, column, operator, operand] = /^\s*(.+?)\s*([=!<>~]=?)\s*(.*)$/s.exec(condition) ?? [];
  return column ? `${columnName(column)} ${signOf(operator)} ${valueFor(column, operand)}` : condition;
}

/** A query that the gateway refuses never reaches the address: its cause shows in the dialog. */
async function apply(query, changes) {
  await get("/register", { ...query, ...changes, sum: query.group_by && query.sum, limit: 1 });
  go(here(changes));
}

function ConditionFields({ first }) {
  const [column, setColumn] = useState(first);
  const type = typeOf(column) ?? "text";
  const operators = constants.operators[type].map((each) => [each, signOf(each)]);
  return html`
    <${Select} label=${t("Column")} name="column" options=${[...predicateOptions(), [SUBJECT, t("Name")]]} initial=${column}
      onChange=${(event) => setColumn(event.target.value)} />
    <div class="pair" key=${type}>
      <${Select} label=${t("Condition")} name="operator" options=${operators} />
      <${type === "date" ? DateField : Field} label=${t("Value")} name="operand" required maxlength="200" />
    </div>`;
}

export function Filters({ query, where }) {
  const add = () =>
    openDialog({
      title: t("Add a filter"),
      body: html`<${ConditionFields} first=${query.columns[0] ?? SUBJECT} />`,
      submit: t("Apply"),
      done: false,
      act: ({ column, operator, operand }) => apply(query, { where: [...where, `${column}${operator}${operand}`] }),
    });
  return html`
    ${where.map(
      (each) => html`<span class="chip" key=${each}>${conditionInWords(each)}
        <a href=${here({ where: where.filter((other) => other !== each) })} aria-label=${t("Remove the filter {0}", conditionInWords(each))}><${Icon} name="close" /></a>
      </span>`,
    )}
    <${Button} icon="plus" onClick=${add} disabled=${where.length >= maxConditions - 1}>${t("Filter")}<//>`;
}

export function ColumnsButton({ query }) {
  const checks = (name, options) =>
    html`<div class="checks">${options.map(
      ([value, label]) =>
        html`<${Check} name=${name} value=${value} label=${label} initial=${query[name].includes(value)} />`,
    )}</div>`;
  const summable = predicateOptions((each) => isNumeric(each.type));
  function act(_, data) {
    const chosen = data.getAll("columns");
    const columns = [...new Set([...query.columns.filter((each) => chosen.includes(each)), ...chosen])];
    return apply(query, { columns, sum: data.getAll("sum"), order_by: null });
  }
  const body = html`${checks("columns", predicateOptions())}
    ${summable.length > 0 && html`<h4>${t("Add up")}</h4>${checks("sum", summable)}`}`;
  const dialog = {
    title: t("Columns"),
    about: t("Choose up to {0}.", maxColumns),
    body,
    submit: t("Apply"),
    done: false,
    act,
  };
  return html`<${Button} onClick=${() => openDialog(dialog)}>${t("Columns")}<//>`;
}

const fieldsOf = ({ columns, where, order_by, group_by, sum }) => ({ columns, where, order_by, group_by, sum });

export function SavedViews({ query, name }) {
  const views = useGet("/register/views").data?.items ?? [];
  const current = views.find((each) => each.name === name);
  const isChanged = current && JSON.stringify(fieldsOf(current)) !== JSON.stringify(fieldsOf(query));
  const hrefOf = (view) => address("register", { ...fieldsOf(view), view: view.name });
  const tabs = [
    { id: "", title: t("All"), href: address("register") },
    ...views.map((each) => ({
      id: each.name,
      title: each === current && isChanged ? `${each.name} *` : each.name,
      href: hrefOf(each),
    })),
  ];
  async function save(fields) {
    const view = { ...query, name: fields.name.trim() };
    await write("PUT", `/register/views/${part(view.name)}`, fieldsOf(view));
    go(hrefOf(view));
  }
  async function remove() {
    await write("DELETE", `/register/views/${part(name)}`);
    go(address("register"));
  }
  return html`<div class="row ruled">
    <${Tabs} tabs=${tabs} current=${current?.name ?? ""} label=${t("Saved views")} /><span class="grow" />
    ${current && html`<${Decision} label=${t("Remove the view")} class="link" about=${t("“{0}” goes for everyone.", name)} danger act=${remove} />`}
    <${Decision} label=${t("Save the view")} class="link" submit=${t("Save")} act=${save}
      about=${t("Your colleagues will see it too. A view with the same name is replaced.")}
      body=${html`<${Field} label=${t("Name")} name="name" required maxlength="80" initial=${current?.name} />`} />
  </div>`;
}
