// What many pages show: headings, badges, claims, empty and error states, and decisions.

import { fill, h } from "./dom.js";
import { address, get, mayDecide, post, refresh } from "./session.js";
import { day, period, place, t, term, value } from "./words.js";

const TONES = {
  good: ["held", "succeeded", "resolved", "answered", "interpreted", "achieved", "fulfilled"],
  warn: ["disputed", "awaiting_approval", "unknown", "proposed", "waiting", "stale", "premise_disputed", "superseded", "unconfirmed"],
  bad: ["failed", "denied", "rejected", "parked", "overdue", "retracted", "erased", "expired", "premise_retracted", "premise_erased", "premise_superseded"],
};

export const badge = (name) => h(`span.badge.${Object.keys(TONES).find((tone) => TONES[tone].includes(name)) ?? "plain"}`, term(name));
export const link = (page, fields, ...text) => h("a", { href: address(page, fields) }, text);
export const button = (text, onclick, style = "") => h(`button${style}`, { type: "button", onclick }, text);
export const heading = (title, note, ...tools) => h("header.heading", h("", h("h1", { tabindex: -1 }, title), note && h("p.quiet", note)), h(".row", tools));
export const section = (title, count, ...content) => h("section", h("h2", title, count ? h("span.count", count) : null), content);
export const empty = (title, advice, ...actions) => h(".empty", h("strong", title), h("p", advice), actions);
export const table = (headers, rows) => h(".card.scroll", { tabindex: 0 }, h("table", h("thead", h("tr", headers.map((each) => h("th", { scope: "col" }, each)))), h("tbody", rows.map((row) => h("tr", row.map((cell) => h("td", cell)))))));
export const traces = (id) => [link("why", { id }, t("Why")), link("impact", { id }, t("Impact"))];

// Signs that reorder or hide text are spelled out.
const visible = (text) => text.replace(/(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);

/** As JSON, so that "100" is not taken for 100. A line break is shown, and also made. */
export const exactArguments = (given) => h("dl.arguments", Object.entries(given ?? {}).map(([name, each]) => [
  h("dt", visible(JSON.stringify(name).slice(1, -1))),
  h("dd", visible(JSON.stringify(each, null, 2)).replace(/\\./g, (pair) => (pair === "\\n" ? "\\n\n" : pair)))]));

export function trouble(error) {
  const advice = {
    0: t("The gateway does not answer. Check that AURA is running, then try again."),
    403: t("Your role does not allow this. Ask an administrator for another link."),
    404: t("It does not exist, or was not yet known on the chosen date. Check the dates above."),
    409: t("Something changed meanwhile, or needs a choice. Read the cause, then try again."),
    422: t("Something in the request cannot be read. Correct it and try again."),
  }[error.status] ?? t("Something went wrong. Try again; if it lasts, ask an administrator to run aura doctor.");
  const choices = error.body?.candidates?.map((each) => h("p", link("entity", { subject: each.id }, each.name, " ", Object.values(each.ids).join(", "))));
  return h(".trouble", { role: "alert" }, h("strong", advice), h("p", error.message), choices);
}

export function source(evidence) {
  const at = { id: evidence.signal, start: evidence.start, end: evidence.end };
  return link("source", at, evidence.place ? place(evidence.place) : t("Open the source"));
}

export const quote = (evidence) => h("figure", evidence.start === null ? h("p.quiet", t("A structured record")) : h("blockquote", evidence.quote), h("figcaption", evidence.clause && `${/^\d/.test(evidence.clause) ? t("clause {0}", evidence.clause) : evidence.clause} · `, source(evidence), evidence.unconfirmed && [" ", badge("unconfirmed")]));
export const said = (claim) => `${claim.negated ? `${t("not")} ` : ""}${value(claim.value)}`;

/** Whether a person has vouched for a model's reading. */
export const standing = (claim) => (claim.flags.includes("unconfirmed")
  ? h(".row", badge("unconfirmed"), decision(t("Confirm the reading"), { about: `${claim.subject} · ${claim.predicate}: ${said(claim)}`, reason: false, style: ".small" }, () => post(`/claims/${claim.id}/confirm`)))
  : claim.confirmed_by && h("p.quiet", t("confirmed by {0}", claim.confirmed_by)));

export function claimBody(claim) {
  return [
    h("p", link("entity", { subject: claim.subject }, claim.subject), ` · ${claim.predicate}: `, h("strong", said(claim)), " ", claim.mode !== "stated" && badge(claim.mode)),
    h("p.quiet", period(claim.valid_from, claim.valid_to), " · ", t("said by {0} on {1}", claim.origin, day(claim.stated_at))),
    standing(claim),
    claim.evidence.map(quote),
  ];
}

/** A list that fetches its next page on request. */
export function paged(first, path, query, show) {
  const box = h(""), items = [...first.items];
  const draw = (next) => fill(box, show(items), next && button(t("Show more"), () => more(next), ".more"));
  const more = (cursor) => get(path, { ...query, cursor }).then((page) => (items.push(...page.items), draw(page.next)), (error) => box.append(trouble(error)));
  return draw(first.next);
}

/** A button that asks once more, with a reason where the record keeps one, and then acts. */
export function decision(label, { about, reason = true, field, style = "" }, act) {
  if (!mayDecide()) return null;
  return button(label, () => {
    const errors = h(""), confirm = h("button.primary", t("Confirm"));
    const submit = async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      try {
        await act(Object.fromEntries(new FormData(event.target)));
        dialog.close();
        fill(document.querySelector(".toast"), h("p", t("Recorded.")));
        refresh();
      } catch (error) {
        confirm.disabled = false;
        fill(errors, trouble(error));
      }
    };
    const dialog = h("dialog", { "aria-label": label, onclose: () => dialog.remove() },
      h("form", { onsubmit: submit }, h("h2", label), about && h("p", about),
        field && h("label", field, h("input", { name: "value", required: true })),
        reason && h("label", t("Reason, kept with the decision"), h("input", { name: "reason", required: true, maxlength: 4000 })),
        errors, h(".row.end", button(t("Cancel"), () => dialog.close()), confirm)));
    document.body.append(dialog);
    dialog.showModal();
  }, style);
}
