// How the model's reading goes: how many texts wait, and why.

import { timeLeft } from "../core/formats.js";
import { session } from "../core/session.js";
import { html } from "../core/ui.js";
import { capitalized, t } from "../core/words.js";
import { Banner, Link } from "./layout.js";

/** Null when nothing waits. */
export function readingState() {
  const { status, has_model: hasModel, texts_waiting: waiting } = session.overview;
  const { paused, reading } = status;
  if (!waiting) return null;
  const title = t("Texts waiting for the model: {0}", waiting);
  if (paused) return { tone: "bad", title, brief: t("the model is paused"), cause: capitalized(paused) };
  if (!hasModel) {
    const cause = t("No model is set. The texts can be searched, and you can add their facts by hand under Review.");
    return { tone: "warn", title, brief: t("no model is set"), cause };
  }
  if (reading?.waits_for_budget) {
    return {
      tone: "warn",
      title,
      brief: t("today's budget is spent"),
      cause: t("Reading goes on tomorrow, or once the budget is raised in Settings."),
    };
  }
  const cause = reading?.seconds_left ? t("About {0} left.", timeLeft(reading.seconds_left)) : null;
  return { tone: "info", title, brief: t("being read"), cause, reading };
}

export function ReadingBanner() {
  const state = readingState();
  const { parked } = session.overview.status;
  return html`
    ${
      state &&
      html`<${Banner} tone=${state.tone} title=${`${state.title} (${state.brief})`}>
      ${state.cause && html`<p>${state.cause}</p>`}
      ${state.reading && html`<progress max=${state.reading.total} value=${state.reading.read} aria-label=${state.title} />`}
    <//>`
    }
    ${
      parked > 0 &&
      html`<${Banner} tone="bad" title=${t("Texts that the model could not read: {0}", parked)}
      tools=${html`<${Link} to="inbox" with=${{ tab: "parked" }}>${t("Open")}<//>`} />`
    }`;
}
