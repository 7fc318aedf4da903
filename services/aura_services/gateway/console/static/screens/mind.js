// Working state, and the model's ticks as they happen.

import { asked, here } from "../core/address.js";
import { instant, number } from "../core/formats.js";
import { post } from "../core/gateway.js";
import { pageOf, useGet } from "../core/loading.js";
import { html, useState } from "../core/ui.js";
import { capitalized, t } from "../core/words.js";
import { DateField, Field, Select } from "../parts/controls.js";
import { Decision } from "../parts/dialogs.js";
import { ItemCard } from "../parts/item-card.js";
import { Badge, Empty, Heading, Link, Pager, Tabs } from "../parts/layout.js";
import { ReadingBanner, readingState } from "../parts/reading.js";
import { Loaded } from "../parts/troubles.js";

const CARDS = 20;

const TextField = () => html`<${Field} label=${t("Text")} name="text" required maxlength="4000" />`;

function addItem(kind, { repeat, due, contract, ...fields }) {
  const when = repeat ? { repeat, from: due } : { due };
  const settled = contract && { settled_by: { subject: contract, predicate: "payment" } };
  const given = Object.entries({ kind, ...fields, ...when, ...settled }).filter(([, each]) => each);
  return post("/items", Object.fromEntries(given));
}

function AddButtons() {
  const repeats = [
    ["", t("Once")],
    ["FREQ=MONTHLY", t("Every month")],
    ["FREQ=MONTHLY;INTERVAL=3", t("Every quarter")],
    ["FREQ=YEARLY", t("Every year")],
  ];
  const obligation = html`<${TextField} />
    <div class="pair"><${Field} label=${t("Who owes")} name="debtor" required /><${Field} label=${t("To whom")} name="creditor" required /></div>
    <div class="pair"><${DateField} label=${t("Due")} name="due" required /><${Select} label=${t("Repeats")} name="repeat" options=${repeats} /></div>
    <div class="pair">
      <${Field} label=${t("Amount")} name="amount" hint=${t("With its currency, if there is one.")} />
      <${Field} label=${t("Contract")} name="contract" hint=${t("Payments under it then settle this.")} />
    </div>`;
  const plain = html`<${TextField} /><${DateField} label=${t("Due")} name="due" />`;
  const kinds = [
    ["obligation", t("Add an obligation"), obligation],
    ["goal", t("Add a goal"), plain],
    ["question", t("Add a question"), plain],
  ];
  return kinds.map(
    ([kind, label, body]) =>
      html`<${Decision} label=${label} icon="plus" body=${body} submit=${t("Add")} done=${t("Added.")} act=${(fields) => addItem(kind, fields)} />`,
  );
}

function Items({ group }) {
  const state = asked("state") ?? "open";
  const part = pageOf(CARDS);
  const items = useGet("/items", { group, state, order: state === "closed" ? "latest" : "due", ...part });
  const states = [
    { id: "open", title: t("In force") },
    { id: "proposed", title: t("Proposed") },
    { id: "closed", title: t("Closed") },
  ];
  return html`<${Tabs} tabs=${states} current=${state} name="state" label=${t("State")} style="pills" />
    <${Loaded} from=${items}>${(page) => html`
      ${page.items.length ? page.items.map((each) => html`<${ItemCard} key=${each.id} item=${each} />`) : html`<${Empty} title=${t("There are none")} />`}
      <${Pager} page=${page} part=${part} />`}<//>`;
}

const TickInside = ({ id }) =>
  html`<${Loaded} from=${useGet(`/ticks/${id}`, {}, { live: false })}>${(tick) => html`
  ${tick.refusals?.length > 0 && html`<h4>${t("Refusals")}</h4><ul>${tick.refusals.map((each) => html`<li>${capitalized(each.reason)}</li>`)}</ul>`}
  <h4>${t("What the model saw")}</h4><pre tabindex="0">${tick.text}</pre>
  <h4>${t("Its reply")}</h4><pre tabindex="0">${tick.reply ?? t("Its content was erased.")}</pre>
  <p><${Link} to="impact" with=${{ id }}>${t("Impact")}<//></p>`}<//>`;

function Tick({ tick: { id, recorded_at: at, model, usage, accepted, refusals } }) {
  const [isOpen, setOpen] = useState(false);
  const tokens = (usage.prompt_tokens ?? 0) + (usage.completion_tokens ?? 0);
  const seconds = usage.seconds && number(usage.seconds, { style: "unit", unit: "second", maximumFractionDigits: 1 });
  return html`<details class="card tick" data-place=${id} onToggle=${(event) => setOpen(event.target.open)}>
    <summary class="row">
      <strong>${instant(at)}</strong><${Badge} tone="good">${t("accepted: {0}", accepted.length)}<//>
      ${refusals?.length > 0 && html`<${Badge} tone="bad">${t("refused: {0}", refusals.length)}<//>`}
      <span class="grow" /><span class="quiet">${[model, t("tokens: {0}", tokens), seconds].filter(Boolean).join(" · ")}</span>
    </summary>
    ${isOpen && html`<${TickInside} id=${id} />`}
  </details>`;
}

function Ticks() {
  const part = pageOf(CARDS);
  const advice = !readingState() && t("The model thinks when there is new text to read.");
  return html`<${Loaded} from=${useGet("/ticks", { latest_first: "true", ...part })}>${(page) => html`
    ${page.items.length ? page.items.map((each) => html`<${Tick} key=${each.id} tick=${each} />`) : html`<${Empty} title=${t("The model has read nothing yet")} advice=${advice} />`}
    <${Pager} page=${page} part=${part} />`}<//>`;
}

export function Mind() {
  const titles = {
    obligations: t("Obligations"),
    goals: t("Goals"),
    questions: t("Questions"),
    predictions: t("Predictions"),
    notes: t("Other notes"),
    ticks: t("The model's steps"),
  };
  const current = Object.hasOwn(titles, asked("tab")) ? asked("tab") : "obligations";
  const tabs = Object.entries(titles).map(([id, title]) => ({ id, title, href: here({ tab: id, state: null }) }));
  return html`
    <${Heading} title=${t("Mind")} note=${t("What the cortex keeps in view, and each step of its thought.")}><${AddButtons} /><//>
    <${ReadingBanner} />
    <div class="ruled"><${Tabs} tabs=${tabs} current=${current} label=${t("Mind")} /></div>
    ${current === "ticks" ? html`<${Ticks} />` : html`<${Items} group=${current} />`}`;
}
