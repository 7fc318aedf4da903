// Names that look alike, and what people have decided about them.

import { asked, here } from "../core/address.js";
import { instant } from "../core/formats.js";
import { post } from "../core/gateway.js";
import { pageOf, useGet } from "../core/loading.js";
import { html } from "../core/ui.js";
import { person, reasonOf, t } from "../core/words.js";
import { Decision } from "../parts/dialogs.js";
import { EntitySides } from "../parts/item-card.js";
import { Badge, Empty, Pager, Section, Table } from "../parts/layout.js";
import { Loaded } from "../parts/troubles.js";

const PAIRS = 10;
const MAX_PAIRS = 200;

const MergeButton = ({
  names,
  entities,
  style,
}) => html`<${Decision} label=${t("Merge them")} class=${style} about=${names.join(" = ")}
  reason done=${t("Merged. You can undo it below.")} act=${(body) => post("/merges", { ...body, entities })} />`;

export const UndoMerge = ({
  id,
  about,
}) => html`<${Decision} label=${t("Undo the merge")} class="small" about=${about} reason
  act=${(body) => post(`/merges/${id}/undo`, body)} />`;

function Pair({ pair }) {
  const entities = pair.entities.map((each) => each.id);
  const names = pair.entities.map((each) => each.name);
  return html`<article class="card" data-place=${entities.join()}>
    <${EntitySides} entities=${pair.entities} />
    <footer class="row">
      <${MergeButton} names=${names} entities=${entities} />
      <${Decision} label=${t("These are two")} about=${names.join(" ≠ ")} reason act=${(body) => post("/distinctions", { ...body, entities })} />
    </footer>
  </article>`;
}

function Decided() {
  const part = pageOf(PAIRS, "decided");
  const who = (remark) =>
    html`<p>${reasonOf(remark)}<small>${person(remark.by)} · ${instant(remark.recorded_at)}</small></p>`;
  function change({ id, kind, names, entities, undoing }) {
    if (kind === "merged") return !undoing && html`<${UndoMerge} id=${id} about=${names.join(" = ")} />`;
    return entities.length > 1 && html`<${MergeButton} names=${names} entities=${entities} style="small" />`;
  }
  const columns = [
    { title: t("Names"), cell: (each) => each.names.map((name) => html`<div>${name}</div>`) },
    { title: t("Decision"), cell: (each) => html`<${Badge} name=${each.undoing ? "undone" : each.kind} />` },
    { title: t("Reason"), cell: (each) => html`${who(each.decision)}${each.undoing && who(each.undoing)}` },
    { title: "", tight: true, cell: change },
  ];
  return html`<${Loaded} from=${useGet("/name-decisions", part)}>${(page) =>
    page.items.length > 0 &&
    html`<${Section} title=${t("Decided")}>
      <${Table} columns=${columns} rows=${page.items} /><${Pager} page=${page} part=${part} name="decided" />
    <//>`}<//>`;
}

/** The likeliest pairs first. A decided pair leaves the list, so it has no pages to keep one's place in. */
export function Names() {
  const limit = Math.min(Number(asked("pairs")) || PAIRS, MAX_PAIRS);
  const more =
    limit < MAX_PAIRS
      ? html`<p><a class="button" href=${here({ pairs: limit + 2 * PAIRS })}>${t("Show more")}</a></p>`
      : html`<p class="quiet">${t("Only the likeliest pairs are listed. More appear as you decide these.")}</p>`;
  return html`<${Loaded} from=${useGet("/suggestions", { limit }, { keep: true })}>${(page) => html`
      ${page.items.map((pair) => html`<${Pair} key=${pair.entities.map((each) => each.id).join()} pair=${pair} />`)}
      ${!page.items.length && html`<${Empty} title=${t("No names look alike")} />`}
      ${page.next && more}`}<//>
    <${Decided} />`;
}
