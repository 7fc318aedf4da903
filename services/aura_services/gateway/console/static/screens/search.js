// Search, with each hit's file and the words that matched.

import { asked, here } from "../core/address.js";
import { calendarDate, day } from "../core/formats.js";
import { get } from "../core/gateway.js";
import { useLoad } from "../core/loading.js";
import { html } from "../core/ui.js";
import { capitalized, t } from "../core/words.js";
import { ClaimBody, Marked, SourceLink, Traces } from "../parts/claims.js";
import { SearchBox } from "../parts/controls.js";
import { Badge, Badges, Empty, Heading } from "../parts/layout.js";
import { Loaded } from "../parts/troubles.js";

const STEP = 20;
const MAX_HITS = 200;

function Hit({ hit }) {
  if (hit.claim) {
    return html`<article class="card" data-place=${hit.id}>
      <${ClaimBody} claim=${hit.claim} flags=${hit.flags} />
      <footer class="row"><${Badge} name="claim" /><${Traces} id=${hit.id} /></footer>
    </article>`;
  }
  return html`<article class="card" data-place=${hit.id}>
    <header class="row">
      <strong><${SourceLink} signal=${hit.signal} start=${hit.start} end=${hit.start + [...hit.text].length} place=${hit.place} /></strong>
      <${Badges} names=${hit.flags} /><span class="grow" />
      <span class="quiet">${[hit.origin_label !== hit.place?.name && hit.origin_label, day(hit.said_at)].filter(Boolean).join(" · ")}</span>
    </header>
    <p class="excerpt"><${Marked} text=${hit.text} spans=${hit.matches} /></p>
  </article>`;
}

async function find(q, k) {
  const found = await get("/search", { q, k });
  const withClaim = async (hit) => (hit.kind === "claim" ? { ...hit, claim: await get(`/claims/${hit.id}`) } : hit);
  return { ...found, items: await Promise.all(found.items.map(withClaim)) };
}

export function Search() {
  const q = asked("q");
  const k = Math.min(Number(asked("hits")) || STEP, MAX_HITS);
  const found = useLoad(() => (q ? find(q, k) : null), [q, k], { live: false, keep: true });
  const shown = ({ items, dates, notices }) => html`
    ${dates.length > 0 && html`<p class="quiet">${t("Dates understood: {0}", dates.map(calendarDate).join(", "))}</p>`}
    ${notices.map((each) => html`<p class="quiet">${capitalized(each)}</p>`)}
    ${items.map((hit) => html`<${Hit} key=${hit.id} hit=${hit} />`)}
    ${!items.length && html`<${Empty} title=${t("Nothing found")} advice=${t("Try other words, or clear the dates above.")} />`}
    ${items.length === MAX_HITS && html`<p class="quiet">${t("These are the best {0}. Add words to narrow the search.", MAX_HITS)}</p>`}
    ${items.length === k && k < MAX_HITS && html`<p><a class="button" href=${here({ hits: k + STEP })}>${t("Show more")}</a></p>`}`;
  return html`
    <${Heading} title=${t("Search")} note=${t("By words, meaning, names and dates, in Russian or English.")} />
    <${SearchBox} label=${t("What are you looking for?")} action=${t("Find")} maxlength="2000" onRepeat=${found.reload} />
    ${q && html`<${Loaded} from=${{ ...found, data: found.data ?? undefined }}>${shown}<//>`}`;
}
