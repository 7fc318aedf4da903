// The terms that are read from documents and shown in the register.

import { part, post, write } from "../../core/gateway.js";
import { constants, language, predicates, typeOf } from "../../core/session.js";
import { html } from "../../core/ui.js";
import { capitalized, predicateName, t, term } from "../../core/words.js";
import { Check, Field, Select, TextArea } from "../../parts/controls.js";
import { Decision } from "../../parts/dialogs.js";
import { Badge, Empty, Table } from "../../parts/layout.js";

const CARDINALITIES = {
  one: t("One at a time"),
  many: t("Several at once"),
  each: t("Each is an event, like a payment"),
};

/** The built-in descriptions are in both languages, with a semicolon between. */
function descriptionOf({ name, description }) {
  const isBuiltIn = constants.vocabulary.predicates[name]?.description === description;
  const own = description.split("; ").filter((each) => /[а-я]/.test(each) === (language === "ru"));
  return capitalized(isBuiltIn && own.length ? own.join("; ") : description);
}

function Declare({ label, predicate = {}, ...rest }) {
  const { name, ...before } = predicate;
  const types = Object.keys(constants.operators).map((each) => [each, capitalized(term(each))]);
  const body = html`
    ${!name && html`<${Field} label=${t("Name")} name="name" required maxlength="200" />`}
    <div class="pair">
      <${Select} label=${t("Type")} name="type" options=${types} initial=${before.type} />
      <${Select} label=${t("Values")} name="cardinality" options=${Object.entries(CARDINALITIES)} initial=${before.cardinality} />
    </div>
    <${Field} label=${t("What it means")} name="description" initial=${before.description} hint=${t("This tells the model what to look for.")} />
    <${TextArea} label=${t("How documents word it")} name="phrases" rows="4" initial=${before.phrases?.join("\n")} hint=${t("One phrase on each line.")} />
    <${Check} label=${t("Protected: only a person may replace its value")} name="protected" initial=${before.protected} />`;
  const act = ({ name: given = name, ...fields }) =>
    write("PUT", `/predicates/${part(given.trim())}`, {
      ...before,
      ...fields,
      description: fields.description || null,
      phrases: fields.phrases
        .split("\n")
        .map((each) => each.trim())
        .filter(Boolean),
      protected: Boolean(fields.protected),
    });
  return html`<${Decision} label=${label} title=${name ? predicateName(name) : label} body=${body} submit=${t("Save")} act=${act} ...${rest}
    about=${t("Documents that were read before are searched for it only when they are read again.")} />`;
}

/** Terms that are already declared stay as they are. */
function LoadContracts() {
  const missing = Object.entries(constants.vocabulary.predicates).filter(([name]) => !typeOf(name));
  return (
    missing.length > 0 &&
    html`<${Decision} label=${t("Add the terms of contracts")} class="primary" submit=${t("Add")} done=${t("Added.")}
      about=${missing.map(([name]) => predicateName(name)).join(", ")} act=${() => post("/predicates", { predicates: Object.fromEntries(missing) })} />`
  );
}

export function Vocabulary() {
  const columns = [
    {
      title: t("Term"),
      cell: (each) =>
        html`<strong>${predicateName(each.name)}</strong> ${each.protected && html`<${Badge}>${t("protected")}<//>`}`,
    },
    { title: t("What it means"), cell: descriptionOf },
    { title: t("Type"), cell: (each) => capitalized(term(each.type)) },
    { title: t("Values"), cell: (each) => CARDINALITIES[each.cardinality] },
    { title: "", tight: true, cell: (each) => html`<${Declare} label=${t("Edit")} class="small" predicate=${each} />` },
  ];
  return html`
    <div class="row">
      <p class="quiet grow">${t("The terms that are read from documents, and that the register has as columns.")}</p>
      <${Declare} label=${t("Add a term")} icon="plus" /><${LoadContracts} />
    </div>
    ${
      predicates().length
        ? html`<${Table} columns=${columns} rows=${predicates()} keyOf=${(each) => each.name} />`
        : html`<${Empty} title=${t("No terms yet")} advice=${t("Start with the terms of contracts: they cover Russian and English.")} />`
    }`;
}
