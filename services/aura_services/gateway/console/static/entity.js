// Entities: the list, one entity with its beliefs, and its dossier.

import { h, save, saveTable } from "./dom.js";
import { contradictionCard } from "./inbox.js";
import { badge, button, decision, empty, heading, link, paged, quote, said, section, standing, table, traces } from "./parts.js";
import { bothTimes, graph } from "./pictures.js";
import { get, here, post, read } from "./session.js";
import { language, period, place, t, term } from "./words.js";

const PREDICATES = 30;

const ids = (entity) => Object.entries(entity.ids).map(([scheme, values]) => `${scheme} ${values.join(", ")}`).join(" · ");

export function queryForm(label, action, current) {
  const onsubmit = (event) => (event.preventDefault(), (location.hash = here({ q: event.target.q.value.trim() })));
  return h("form.query", { role: "search", onsubmit }, h("input", { name: "q", type: "search", value: current, "aria-label": label, placeholder: label, autofocus: true }), h("button.primary", action));
}

export async function entities(query) {
  const asked = { name: query.get("q"), limit: 50 }, first = await get("/entities", asked);
  const list = (items) => table([t("Name"), t("Also named"), t("Outside ids")], items.map((each) => [link("entity", { subject: each.id }, each.name), each.aliases.filter((alias) => alias !== each.name).join(", "), ids(each)]));
  return [heading(t("Entities"), t("Firms, people and contracts that claims are about.")), queryForm(t("A name or an id"), t("Find"), asked.name),
    first.items.length ? paged(first, "/entities", asked, list)
      : asked.name ? empty(t("Nothing found"), t("Try a shorter part of the name, or clear the dates above."))
        : empty(t("No entities yet"), t("Import a table or a contract, or clear the dates above."), link("import", {}, t("Import files")))];
}

function beliefCard(belief) {
  const side = ({ claims: [claim, ...others], entity }) => h(".claim",
    h("p.figure", entity ? link("entity", { subject: entity }, said(claim)) : said(claim)),
    h("p.quiet", period(claim.valid_from, claim.valid_to), " · ", [...new Set([claim, ...others].map((each) => each.origin))].join(", ")),
    standing(claim),
    claim.evidence.map(quote),
    h(".row", traces(claim.id),
      decision(t("Correct"), { about: `${claim.predicate}: ${said(claim)}`, field: t("The right value"), style: ".text" }, (body) => post(`/claims/${claim.id}/correct`, body)),
      decision(t("Retract"), { about: `${claim.predicate}: ${said(claim)}`, style: ".text" }, (body) => post(`/claims/${claim.id}/retract`, body))));
  return h("article.card", h(".row", h("h3", belief.predicate), badge(belief.status), belief.mode !== "stated" && badge(belief.mode)), [...belief.values, ...belief.denied].map(side));
}

function exportBeliefs(found) {
  const rows = found.beliefs.flatMap((belief) => [...belief.values, ...belief.denied].flatMap((side) => side.claims).map((claim) => {
    const [evidence] = claim.evidence, money = claim.type === "money" && claim.value && !claim.negated;
    return [found.name, belief.predicate, money ? claim.value.amount : said(claim), money ? claim.value.currency : "", term(belief.status), claim.valid_from, claim.valid_to, claim.origin, evidence?.quote, evidence?.place && place(evidence.place)];
  }));
  saveTable("beliefs.csv", [[t("Name"), t("Predicate"), t("Value"), t("Currency"), t("State"), t("From"), t("Until"), t("Origin"), t("Quote"), t("Source")], ...rows]);
}

export async function entity(query) {
  const subject = query.get("subject"), found = await get("/entity", { subject });
  const most = Math.min(Number(query.get("predicates")) || PREDICATES, 1000);
  const [histories, around, disputes] = await Promise.all([
    get("/history", { subject, limit: most, known_at: null }),
    get("/graph", { subject }),
    get("/contradictions", { subject, valid_at: null, limit: 20 }),
  ]);
  const note = [ids(found), ...found.aliases.filter((alias) => alias !== found.name)].filter(Boolean).join(" · ");
  return [
    heading(found.name, note, button(t("Export CSV"), () => exportBeliefs(found)), h("a.button.primary", { href: link("dossier", { subject: found.id }).href }, t("Dossier"))),
    histories.items.length > 0 && section(t("Both times"), 0, bothTimes(histories.items),
      histories.next && h("a", { href: here({ predicates: most + PREDICATES }) }, t("Show more"))),
    section(t("Beliefs"), found.beliefs.length, found.beliefs.length ? h(".grid", found.beliefs.map(beliefCard)) : h("p.quiet", t("Nothing is believed about it on this date. Try another date above."))),
    disputes.items.length > 0 && section(t("Contradictions"), disputes.items.length, disputes.items.map(contradictionCard)),
    around.edges.length > 0 && section(t("Connections"), around.edges.length, graph(around, found)),
  ];
}

export async function dossier(query) {
  const subject = query.get("subject"), page = await (await read("/dossier", { subject, language })).text();
  return [
    heading(t("Dossier"), t("One file that needs no server. Open it to print it or save it as PDF."), link("entity", { subject }, t("Back")), button(t("Download"), () => save("dossier.html", new Blob([page], { type: "text/html" })), ".primary")),
    h("iframe.card", { sandbox: true, title: t("Dossier"), srcdoc: page.replaceAll('<a href="#', '<a href="about:srcdoc#') }),
  ];
}
