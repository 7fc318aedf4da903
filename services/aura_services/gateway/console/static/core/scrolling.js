// Back returns to the very card that was left, even if the list has changed since.

import { route } from "./address.js";

const PATIENCE_MS = 15_000;

let stopSeeking = () => {};

function remember(event) {
  if (!event.target.closest?.("a[href]")) return;
  const card = event.target.closest("[data-place]");
  const place = { scroll: scrollY, card: card?.dataset.place, top: card?.getBoundingClientRect().top };
  history.replaceState(place, "");
}

/** The screen loads in parts, so the place is sought until the person moves on. */
function seek({ scroll, card, top }) {
  const observer = new ResizeObserver(() => {
    const found = card && document.querySelector(`[data-place="${CSS.escape(card)}"]`);
    scrollTo(0, found ? scrollY + found.getBoundingClientRect().top - top : scroll);
  });
  observer.observe(document.body);
  const timer = setTimeout(() => observer.disconnect(), PATIENCE_MS);
  return () => {
    observer.disconnect();
    clearTimeout(timer);
  };
}

export function keepPlaces() {
  history.scrollRestoration = "manual";
  addEventListener("click", remember, true);
  for (const name of ["wheel", "keydown", "pointerdown"]) addEventListener(name, () => stopSeeking(), true);
  const screenOf = ({ page, query }) => [page, ...["page", "id", "subject"].map((name) => query.get(name))].join();
  let shown = screenOf(route.value);
  route.subscribe((now) => {
    stopSeeking();
    if (history.state) stopSeeking = seek(history.state);
    else if (screenOf(now) !== shown) scrollTo(0, 0);
    shown = screenOf(now);
  });
}
