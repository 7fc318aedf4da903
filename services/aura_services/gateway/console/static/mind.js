// Working state, and the ticks as they happen.

import { fill, h } from "./dom.js";
import { itemCard } from "./inbox.js";
import { decision, empty, heading, link, section, trouble } from "./parts.js";
import { get, inThePast, onNews, post } from "./session.js";
import { instant, t } from "./words.js";

const FEED = { latest_first: true, limit: 20 };
const TITLES = { goals: t("Goals"), questions: t("Questions"), predictions: t("Predictions"), notes: t("Other notes") };

function tickCard(tick) {
  const inside = h(""), { usage } = tick, refusals = tick.refusals ?? [];
  const open = () => get(`/ticks/${tick.id}`).then((whole) => fill(inside,
    refusals.length > 0 && [h("h4", t("Refusals")), h("ul", refusals.map((each) => h("li", each.reason)))],
    h("h4", t("The view")), h("pre", { tabindex: 0 }, whole.text), h("h4", t("The reply")), h("pre", { tabindex: 0 }, whole.reply ?? t("Its content was erased.")),
    link("impact", { id: tick.id }, t("Impact"))), (error) => fill(inside, trouble(error)));
  const cost = [t("tokens: {0}", (usage.prompt_tokens ?? 0) + (usage.completion_tokens ?? 0)), usage.seconds && t("{0} s", usage.seconds.toFixed(1))].filter(Boolean).join(" · ");
  return h("details.card", { ontoggle: (event) => event.target.open && open() },
    h("summary", h("strong", instant(tick.recorded_at)), " ", h("span.badge.good", t("accepted: {0}", tick.accepted.length)), " ", refusals.length > 0 && h("span.badge.bad", t("refused: {0}", refusals.length)), h("p.quiet", `${tick.model} · ${cost}`)), inside);
}

function workingState({ items }) {
  const open = items.filter((item) => item.state === "open"), names = new Set([...Object.keys(TITLES), ...open.map((item) => item.group)]);
  const groups = [...names].map((name) => [TITLES[name] ?? name, open.filter((item) => item.group === name)]);
  return groups.map(([title, own]) => section(title, own.length, own.length ? own.map(itemCard) : h("p.quiet", t("None is open."))));
}

export async function mind() {
  const [state, ticks] = await Promise.all([get("/state"), get("/ticks", FEED)]);
  const items = h("", workingState(state)), shown = new Set(ticks.items.map((tick) => tick.id));
  const feed = h("", { role: "log" }, shown.size ? ticks.items.map(tickCard) : empty(t("No ticks yet"), inThePast() ? t("Choose another date above, or go back to now.") : t("The model thinks when there is new text to read. Import a document to see it here.")));
  if (!inThePast()) {
    onNews(feed, async (names) => {
      if (!names.has("tick.committed")) return;
      for (const tick of (await get("/ticks", FEED)).items.reverse().filter((each) => !shown.has(each.id))) {
        feed.querySelector(".empty")?.remove();
        shown.add(tick.id);
        feed.prepend(tickCard(tick));
      }
      fill(items, workingState(await get("/state")));
    });
  }
  const add = (kind, label) => decision(label, { reason: false, field: t("Text") }, ({ value }) => post("/items", { kind, text: value }));
  return [heading(t("Mind"), t("What the cortex is working on, and each step of its thought."), add("goal", t("Add a goal")), add("question", t("Add a question"))),
    h(".columns", items, section([t("Ticks"), !inThePast() && h("span.badge.good.live", t("live"))], 0, feed))];
}
