// What waits for a person, and the list of actions.

import { h, saveTable } from "./dom.js";
import { badge, button, claimBody, decision, empty, exactArguments, heading, link, paged, quote, said, section, standing, table, traces } from "./parts.js";
import { get, inThePast, maySend, onNews, own, part, post, refresh, session } from "./session.js";
import { day, instant, isoDay, period, place, t, term } from "./words.js";

const DUE_WITHIN_DAYS = 30;
const AFFECTS_THE_INBOX = /^(action|contradiction|item|entities)\.|^signal\.parked|^refusal\./;

async function actionCard(action, ...decisions) {
  const premises = await Promise.all(action.premises.map((id) => get(`/claims/${id}`).catch(() => null)));
  return h("article.card",
    h(".row", h("h3", action.operation), badge(action.state), action.flags.map(badge), h("span.quiet", t("proposed by {0}", action.proposed_by))),
    h("p", action.reason),
    h(".sides",
      h("", h("h4", t("Exact arguments")), exactArguments(action.arguments)),
      h("", h("h4", t("Premises")), premises.length ? premises.map((claim) => (claim ? claimBody(claim) : badge("erased"))) : h("p.quiet", t("It cites no premise.")))),
    action.state === "unknown" && h("p.quiet", t("It may have happened. Check with the receiver, then say what came of it."), " ", action.steps.at(-1)?.reason),
    h(".row.actions", decisions, link("why", { id: action.id }, t("Why"))));
}

const approval = (action) => actionCard(action,
  decision(t("Approve"), { about: t("{0} will run with exactly these arguments.", action.operation), reason: false, style: ".primary" }, () => post(`/actions/${action.id}/approve`, { digest: action.digest })),
  decision(t("Reject"), {}, (body) => post(`/actions/${action.id}/reject`, body)));

const unknownOutcome = (action) => actionCard(action, Object.entries({ succeeded: t("It happened"), failed: t("It did not happen") })
  .map(([outcome, label]) => decision(label, {}, (body) => post(`/actions/${action.id}/settle`, { ...body, outcome }))));

export function contradictionCard(found) {
  const [first] = found.sides;
  const sides = Map.groupBy(found.sides, (claim) => JSON.stringify([claim.subject, claim.predicate, said(claim)]));
  return h("article.card",
    h(".row", h("h3", first && [link("entity", { subject: first.subject }, first.subject), ` · ${first.predicate}`]), badge(found.state === "open" ? "disputed" : found.state), h("span.quiet", period(found.from, found.to))),
    found.report && h("p", found.report.reason),
    h(".sides", [...sides.values()].map(([claim, ...repeats]) => h(".side",
      h("p.figure", found.report && `${claim.subject} · ${claim.predicate}: `, said(claim)),
      h("p.quiet", t("said by {0} on {1}", claim.origin, day(claim.stated_at)), " · ", period(claim.valid_from, claim.valid_to)),
      standing(claim),
      claim.evidence.map(quote),
      repeats.length > 0 && h("p.quiet", t("Also said by: {0}", [...new Set(repeats.map((each) => each.origin))].join(", "))),
      found.state === "open" && decision(t("This one is right"), { about: `${claim.subject} · ${claim.predicate}: ${said(claim)}` }, (body) => post(`/contradictions/${found.id}/resolve`, { ...body, sides: found.claims.slice(0, 1000), claim: claim.id }))))),
    found.resolution && h("p", h("strong", t("Decided by {0}: ", found.resolution.by)), found.resolution.reason));
}

// The cortex keeps no record of "these are two", so a dismissal lasts in this browser only.
const dismissal = (pair) => `aura.apart.${pair.entities.map((each) => each.id)}`;

const suggestion = (pair) => h("article.card",
  h(".sides", pair.entities.map((each) => h(".side", h("h3", link("entity", { subject: each.id }, each.name)), h("p.quiet", Object.entries(each.ids).map(([scheme, ids]) => `${scheme} ${ids}`).join(" · ") || t("No outside id"))))),
  h(".row.actions",
    decision(t("Merge them"), {}, (body) => post("/merges", { ...body, entities: pair.entities.map((each) => each.id) })),
    button(t("Hide in this browser"), () => (localStorage.setItem(dismissal(pair), "1"), refresh()), ".text")));

const parked = (signal) => h("article.card",
  h("p.clamp", signal.text), h("p.quiet", signal.cause),
  h(".row.actions", decision(t("Read it again"), { reason: false }, () => post(`/signals/${part(signal.id)}/retry`)), link("source", { id: signal.id }, t("Open the source"))));

const refusedReading = (refusal) => h("article.card",
  h("h3", refusal.place ? place(refusal.place) : refusal.signal), h("p", refusal.reason), refusal.proposal?.quote && h("blockquote", refusal.proposal.quote),
  h(".row.actions",
    decision(t("Read it again"), { reason: false }, () => post(`/signals/${part(refusal.signal)}/retry`)),
    decision(t("Dismiss"), { about: refusal.reason, reason: false }, () => post(`/refusals/${refusal.id}/dismiss`)),
    link("source", { id: refusal.signal }, t("Open the source"))));

export const itemCard = (item) => h("article.card",
  h(".row", badge(item.kind), item.overdue && badge("overdue"), item.flags.map(badge), item.due && h("span.quiet", t("due {0}", day(item.due))), item.probability !== null && h("strong", `${Math.round(item.probability * 100)}%`)),
  h("p", item.text), item.details?.debtor && h("p.quiet", `${item.details.debtor} → ${item.details.creditor}`),
  h(".row.actions",
    item.state === "proposed" && decision(t("Accept"), { about: item.text, reason: false, style: ".primary" }, () => post(`/items/${item.id}/accept`)),
    item.endings.map((outcome) => decision(term(outcome), { about: item.text, style: ".small" }, (body) => post(`/items/${item.id}/close`, { ...body, outcome }))),
    link("why", { id: item.id }, t("Why"))));

export async function inbox() {
  const soon = Date.parse(session.query.get("valid") ?? new Date()) + DUE_WITHIN_DAYS * 86_400_000;
  const lists = [
    [t("Approvals"), "/actions", { state: "awaiting_approval" }, approval],
    [t("Contradictions"), "/contradictions", { state: "open", valid_at: null }, contradictionCard],
    [t("Unknown outcomes"), "/actions", { state: "unknown" }, unknownOutcome],
    [session.query.has("valid") ? t("Due by {0}", day(soon)) : t("Due within 30 days"), "/due", { until: isoDay(soon) }, itemCard],
    [t("The model's proposals"), "/items", { state: "proposed" }, itemCard],
    [t("Names that look alike"), "/suggestions", { limit: 100 }, suggestion, (pair) => !localStorage.getItem(dismissal(pair))],
    [t("Parked signals"), "/signals", { status: "parked" }, parked],
    [t("Refused readings"), "/refusals", {}, refusedReading],
  ];
  const sections = await Promise.all(lists.map(async ([title, path, query, card, wanted = () => true]) => {
    const page = await get(path, { limit: 20, ...query }), items = page.items.filter(wanted);
    return items.length > 0 && section(title, `${items.length}${page.next ? "+" : ""}`, await Promise.all(items.map(card)), page.next && h("p.quiet", t("More will appear as you settle these.")));
  }));
  const news = button(t("Something changed. Refresh"), refresh, ".primary");
  news.hidden = true;
  // Cards never move under a person who is about to decide.
  onNews(news, (names) => {
    if (inThePast() || ![...names].some((name) => AFFECTS_THE_INBOX.test(name))) return;
    if (sections.some(Boolean)) news.hidden = false;
    else refresh();
  });
  const charter = await (await own("")).json();
  return [
    heading(t("Inbox"), t("What waits for a person's decision."), news),
    session.query.has("valid") && h("p.quiet", t("Deadlines are counted from the date above.")),
    charter.effects_paused && h(".trouble", h("strong", t("Effects are paused: approved actions wait.")), h("p", charter.effects_paused), decision(t("Resume"), { reason: false }, () => post("/resume"))),
    sections.some(Boolean) ? sections
      : inThePast() ? empty(t("Nothing waited then"), t("Choose another date above, or go back to now."))
        : empty(t("Nothing waits for you"), t("Approvals, contradictions and deadlines will appear here. To begin, import your files."), maySend() && link("import", {}, t("Import files"))),
  ];
}

export async function actions() {
  const query = { latest_first: true, limit: 50 }, first = await get("/actions", query);
  const headers = [t("Operation"), t("State"), t("Reason"), t("Proposed by"), t("Last step")];
  const last = (action) => action.steps.at(-1)?.recorded_at;
  const list = (items) => [
    table([...headers, ""], items.map((each) => [h("strong", each.operation), h(".row", badge(each.state), each.flags.map(badge)), each.reason, each.proposed_by, last(each) && instant(last(each)), h(".row", traces(each.id))])),
    button(t("Export CSV"), () => saveTable("actions.csv", [headers, ...items.map((each) => [each.operation, term(each.state), each.reason, each.proposed_by, last(each)])]), ".more"),
  ];
  return [heading(t("Actions"), t("Every effect that was proposed, the latest first.")),
    first.items.length ? paged(first, "/actions", query, list) : empty(t("No actions yet"), t("They appear once an engineer has declared an operation and an agent proposes it."))];
}
