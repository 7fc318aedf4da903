// The texts that are read, and how much of each is left to check.

import { asked } from "../core/address.js";
import { day, number, place } from "../core/formats.js";
import { pageOf, useGet } from "../core/loading.js";
import { session } from "../core/session.js";
import { html, useRef } from "../core/ui.js";
import { t } from "../core/words.js";
import { SearchBox } from "../parts/controls.js";
import { Badge, Empty, Heading, Link, Pager, Table, Tabs } from "../parts/layout.js";
import { ReadingBanner } from "../parts/reading.js";
import { Loaded } from "../parts/troubles.js";

const ROWS = 50;

function Standing({ text }) {
  const isChecked = text.status === "interpreted" && text.facts > 0 && !text.unconfirmed && !text.refused;
  return html`<div class="row">
    ${text.unconfirmed > 0 && html`<${Badge} tone="warn">${t("to check: {0}", text.unconfirmed)}<//>`}
    ${text.refused > 0 && html`<${Badge} tone="bad">${t("refused: {0}", text.refused)}<//>`}
    ${isChecked ? html`<${Badge} tone="good">${t("checked")}<//>` : (!text.unconfirmed || text.status !== "interpreted") && html`<${Badge} name=${text.status} />`}
  </div>`;
}

export function DocumentList({ query, empty, name = "page", rows = ROWS }) {
  const part = pageOf(rows, name);
  const title = (each) => html`<div class="opening">
    <${Link} to="source" with=${{ id: each.id }}>${each.title ? html`<strong>${each.title}</strong>` : each.opening.replace(/^#+ /, "")}<//>
    <small>${[each.speaker, each.place && place(each.title ? { ...each.place, line: null } : each.place)].filter(Boolean).join(" · ")}</small>
  </div>`;
  const columns = [
    { title: t("Document"), cell: title },
    { title: t("Date"), tight: true, cell: (each) => day(each.stated_at) },
    { title: t("Facts"), numeric: true, cell: (each) => number(each.facts) },
    { title: t("State"), cell: (each) => html`<${Standing} text=${each} />` },
  ];
  return html`<${Loaded} from=${useGet("/documents", { ...query, ...part }, { keep: true })}>${(page) => html`
    ${page.items.length ? html`<${Table} columns=${columns} rows=${page.items} />` : empty}
    <${Pager} page=${page} part=${part} name=${name} />`}<//>`;
}

export function Documents() {
  const first = useRef(session.overview.documents ? "unchecked" : "all");
  const current = asked("tab") ?? first.current;
  const tabs = [
    { id: "unchecked", title: t("To check"), count: session.overview.documents },
    { id: "all", title: t("All") },
  ];
  const empty = html`<${Empty} title=${current === "all" || asked("q") ? t("Nothing found") : t("Everything has been checked")}>
    <${Link} to="files">${t("Import files")}<//>
  <//>`;
  return html`
    <${Heading} title=${t("Review")} note=${t("Check what the model has read against the documents themselves.")} />
    <${ReadingBanner} />
    <div class="ruled"><${Tabs} tabs=${tabs} current=${current} label=${t("Review")} /></div>
    <div class="row"><${SearchBox} label=${t("Find by name or number")} /></div>
    <${DocumentList} query=${{ unchecked: current === "unchecked" && "true", name: asked("q") }} empty=${empty} />`;
}
