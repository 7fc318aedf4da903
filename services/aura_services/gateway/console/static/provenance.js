// From a decision down to the quote in its source, and from a source up to what was built on it.

import { fill, h, save } from "./dom.js";
import { badge, button, claimBody, exactArguments, heading, link, section, traces, trouble } from "./parts.js";
import { get, own, part } from "./session.js";
import { instant, period, place, t, term } from "./words.js";

const AROUND = 160;
const RELATIONS = {
  rests_on: [t("rests on"), t("is a premise of")],
  evidence: [t("is quoted from"), t("is the evidence of")],
  side: [t("has the side"), t("is a side of")],
  disputed_in: [t("is disputed in"), t("disputes")],
  proposed_in: [t("was proposed in"), t("proposed")],
  read: [t("read"), t("was read in")],
  outcome_of: [t("is the outcome of"), t("led to")],
  led_to: [t("led to"), t("is the outcome of")],
};

/** Offsets count code points, and JavaScript's strings do not. */
function highlighted(text, start, end, around = Infinity, style = "") {
  const signs = [...text], from = Math.max(0, start - around), to = end + around;
  return [from > 0 && "…", signs.slice(from, start).join(""), h(`mark${style}`, signs.slice(start, end).join("")), signs.slice(end, to).join(""), to < signs.length && "…"];
}

const steps = (remarks = []) => remarks.length > 0 && h("ol.steps", remarks.map((each) => h("li", h("strong", term(each.event.split(".")[1])), ` · ${[each.by, instant(each.recorded_at), each.reason].filter(Boolean).join(" · ")}`)));

function signalBody(node, evidence) {
  const { origin, occurred_at: said } = node.details, at = evidence?.place ?? node.details.place;
  const text = h("p.source", node.text);
  if (evidence && evidence.start !== null) {
    get(`/signals/${part(node.id)}`).then((whole) => fill(text, highlighted(whole.text, evidence.start, evidence.end, AROUND)), () => {});
  }
  return [node.text && text, h("p.quiet", origin && t("said by {0} on {1}", origin, instant(said)), " · ", link("source", { id: node.id, start: evidence?.start, end: evidence?.end }, at ? place(at) : t("Open the source")))];
}

function body(node, above) {
  const { details } = node;
  if (node.kind === "signal") return signalBody(node, above?.details.evidence?.find((each) => each.signal === node.id));
  if (node.kind === "claim" && details.subject) return [claimBody({ ...details, evidence: [] }), steps(details.remarks)];
  if (node.kind === "action") return [h("p", h("strong", details.operation), " ", badge(details.state), " ", details.reason), exactArguments(details.arguments), steps(details.steps)];
  if (node.kind === "contradiction") return [h("p", badge(details.state === "open" ? "disputed" : details.state), " ", details.from && period(details.from, details.to)), steps(details.decisions)];
  return [h("p", node.text), steps(details.steps)];
}

async function chain(id, down) {
  const found = await get(`/${down ? "why" : "impact"}/${part(id)}`);
  const nodes = new Map(found.nodes.map((node) => [node.id, node]));
  const [near, far] = down ? ["dependent", "premise"] : ["premise", "dependent"];
  const onward = Map.groupBy(found.links, (each) => each[near]), seen = new Set();
  const branch = (node, relation, above) => {
    // A source is shown under each claim, since each has its own quote in it.
    const repeated = seen.has(node.id);
    if (repeated && !(relation === "evidence" && down)) return null;
    seen.add(node.id);
    const next = repeated ? [] : (onward.get(node.id) ?? []).toSorted((a, b) => (b.relation === "evidence") - (a.relation === "evidence"));
    return h("li", relation && h("p.relation", RELATIONS[relation]?.[down ? 0 : 1] ?? term(relation)),
      h("article.card", h(".row", h("h4", term(node.kind)), node.flags.map(badge), h("span.grow"), above && traces(node.id)), body(node, down ? above : null)),
      next.length > 0 && h("ul", next.map((each) => branch(nodes.get(each[far]), each.relation, node))));
  };
  return [
    down ? heading(t("Why"), t("What this rests on, down to the words in the source."), link("impact", { id }, t("Impact"))) : heading(t("Impact"), t("All that was built on this."), link("why", { id }, t("Why"))),
    h("ul.chain", branch(nodes.get(found.id))),
    !found.links.length && h("p.quiet", down ? t("It rests on nothing else.") : t("Nothing rests on it yet.")),
    found.truncated && h("p.quiet", t("The chain goes on. Open one of its links to follow it.")),
  ];
}

export const why = (query) => chain(query.get("id"), true);
export const impact = (query) => chain(query.get("id"), false);

export async function sourceText(query) {
  const signal = await get(`/signals/${part(query.get("id"))}`), errors = h("");
  const download = () => own(`/files/${signal.place.file}/original`).then(async (file) => save(signal.place.name, await file.blob()), (error) => fill(errors, trouble(error)));
  const claims = await Promise.all(signal.claims.slice(0, 30).map((id) => get(`/claims/${id}`)));
  const note = [signal.speaker, signal.origin, instant(signal.occurred_at)].filter(Boolean).join(" · ");
  const text = signal.text && (query.has("end") ? highlighted(signal.text, Number(query.get("start")), Number(query.get("end")), Infinity, ".sought") : signal.text);
  return [
    heading(signal.place ? place(signal.place) : t("Source"), note, badge(signal.status), link("impact", { id: signal.id }, t("Impact")), signal.place && button(t("Download the original"), download)),
    errors, signal.metadata?.unaccepted_changes && h("p.trouble", t("The document holds unaccepted tracked changes. It is shown as if they were accepted.")),
    h(".card.source", text ?? (signal.status === "erased" ? t("Its content was erased.") : t("A structured record"))),
    claims.length > 0 && section(t("Claims"), signal.claims.length, h(".grid", claims.map((claim) => h("article.card", claimBody(claim), h(".row", traces(claim.id)))))),
  ];
}
