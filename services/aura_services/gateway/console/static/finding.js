// Search, and questions.

import { fill, h } from "./dom.js";
import { queryForm } from "./entity.js";
import { contradictionCard } from "./inbox.js";
import { badge, claimBody, empty, heading, link, quote, section, traces, trouble } from "./parts.js";
import { get } from "./session.js";
import { day, t } from "./words.js";

async function hitCard(hit) {
  if (hit.kind === "claim") return h("article.card", claimBody(await get(`/claims/${hit.id}`)), h(".row", badge(hit.kind), traces(hit.id)));
  const start = Number(hit.id.split(":")[1]);
  return h("article.card", h("p", hit.speaker && h("strong", `${hit.speaker}: `), hit.text),
    h(".row", badge(hit.kind), h("span.quiet", day(hit.said_at)), link("source", { id: hit.signal, start, end: start + [...hit.text].length }, t("Open the source"))));
}

export async function search(query) {
  const q = query.get("q"), found = q && (await get("/search", { q, k: 20 }));
  return [heading(t("Search"), t("By words, meaning, names and dates, in Russian or English.")), queryForm(t("What are you looking for?"), t("Find"), q),
    found && [
      found.dates.length > 0 && h("p.quiet", t("Dates understood: {0}", found.dates.join(", "))), found.notices.map((each) => h("p.quiet", each)),
      found.items.length ? await Promise.all(found.items.map(hitCard)) : empty(t("Nothing found"), t("Try other words, or clear the dates above.")),
    ]];
}

const answerOf = (reply) => [
  h("article.card", badge(reply.status),
    h("p.answer", { disputed: t("The sources disagree. Each side is below."), no_evidence: t("There is no evidence for an answer. Try the exact name, or import the document."), unanswered: t("No model is set to answer this. These are the nearest quotes.") }[reply.status] ?? reply.answer),
    h("p.quiet", t("As of {0}.", day(reply.valid_at)), reply.unread > 0 && ` ${t("Signals not yet read: {0}.", reply.unread)}`),
    reply.status !== "disputed" && reply.quotes.map(quote)),
  reply.contradictions.length > 0 && section(t("Contradictions"), reply.contradictions.length, reply.contradictions.map(contradictionCard)),
];

export function ask(query) {
  const question = query.get("q"), answer = h("", { role: "status" }, question && h("p.quiet", t("Thinking…")));
  if (question) {
    get("/ask", {}, { method: "POST", body: JSON.stringify({ question }) }).then((reply) => fill(answer, answerOf(reply)), (error) => fill(answer, trouble(error)));
  }
  return [heading(t("Ask"), t("An answer comes with exact quotes, or not at all.")), queryForm(t("What was the rent under Lease 17 in April 2026?"), t("Ask"), question), answer];
}
