// A document's text with its quotes marked. The page holds exactly the stored text, so a selection gives its offsets.

import { classes, html, useEffect, useMemo, useRef } from "../core/ui.js";
import { t } from "../core/words.js";

const length = (text) => [...text].length; // offsets count code points

/** Headings are stored as in Markdown. Their signs stay in the page, unseen. */
function headingsOf(text) {
  const found = [];
  let start = 0;
  for (const line of text.split("\n")) {
    const end = start + length(line);
    const signs = /^#{1,6} /.exec(line)?.[0].length;
    if (signs) found.push({ start, end: start + signs, style: "sign" }, { start: start + signs, end, style: "title" });
    start = end + 1;
  }
  return found;
}

/** Cuts the text wherever a range begins or ends. Each piece has the ranges that cover it. */
function piecesOf(text, ranges) {
  const signs = [...text];
  const edges = [...new Set([0, signs.length, ...ranges.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const starting = Map.groupBy(ranges, (each) => each.start);
  let open = [];
  return edges.slice(0, -1).map((start, n) => {
    open = [...open, ...(starting.get(start) ?? [])].filter((each) => each.end > start);
    return { text: signs.slice(start, edges[n + 1]).join(""), ranges: open };
  });
}

function selectionIn(element) {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0).cloneRange() : null;
  if (!range || range.collapsed || !element.contains(range.startContainer)) return null;
  if (!element.contains(range.endContainer)) range.setEnd(element, element.childNodes.length);
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const words = range.toString();
  const quote = words.trim();
  return quote ? { quote, start: length(before.toString()) + words.indexOf(quote) } : null;
}

/** Each of `marks` is `{ id, start, end, style }`. Those whose id is `current` are brought into view. */
export function Paper({ text, marks, current, onPick, onSelect }) {
  const paper = useRef();
  const pieces = useMemo(() => piecesOf(text, [...headingsOf(text), ...marks]), [text, JSON.stringify(marks)]);
  useEffect(() => {
    const changed = () => paper.current && onSelect(selectionIn(paper.current));
    document.addEventListener("selectionchange", changed);
    return () => document.removeEventListener("selectionchange", changed);
  }, []);
  useEffect(() => {
    const mark = paper.current.querySelector("mark.current");
    const pane = paper.current.parentElement;
    if (!mark) return;
    const { top, bottom } = mark.getBoundingClientRect();
    const frame = pane.getBoundingClientRect();
    if (top < frame.top + 40 || bottom > frame.bottom - 40) pane.scrollTop += top - frame.top - frame.height / 3;
  }, [current]);
  function shown({ text, ranges }) {
    const styles = ranges.map((each) => each.style);
    const quotes = ranges.filter((each) => each.id).sort((a, b) => a.end - a.start - (b.end - b.start));
    if (!quotes.length) return styles.length ? html`<span class=${classes(...styles)}>${text}</span>` : text;
    const pick = () => getSelection().isCollapsed && onPick(quotes[0].id);
    return html`<mark class=${classes(...styles, quotes.some((each) => each.id === current) && "current")} onClick=${pick}>${text}</mark>`;
  }
  return html`<div class="pane sheet" tabindex="0" role="region" aria-label=${t("The text")}>
    <div class="paper" ref=${paper}>${pieces.map(shown)}</div>
  </div>`;
}
