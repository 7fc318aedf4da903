// A document's text with its quotes marked. The page holds exactly the stored text, so a selection gives its offsets.

import { length, markupOf } from "../core/markup.js";
import { classes, html, useEffect, useMemo, useRef } from "../core/ui.js";
import { t } from "../core/words.js";

/** Cuts the text wherever a range or a table's cell begins or ends. Each piece has the ranges that cover it. */
function piecesOf(text, ranges, tables) {
  const signs = [...text];
  const cuts = [
    ...ranges.flatMap(({ start, end }) => [start, end]),
    ...tables.flatMap(({ start, rows }) => [start, ...rows.flatMap((row) => row.ends)]),
  ];
  const edges = [...new Set([0, signs.length, ...cuts])].sort((a, b) => a - b);
  const starting = Map.groupBy(ranges, (each) => each.start);
  let open = [];
  return edges.slice(0, -1).map((start, n) => {
    open = [...open, ...(starting.get(start) ?? [])].filter((each) => each.end > start);
    return { start, text: signs.slice(start, edges[n + 1]).join(""), ranges: open };
  });
}

/** Puts the pieces into their tables' cells, in the order of the text. */
function laidOut(pieces, tables, shown) {
  let next = 0;
  function until(end) {
    const first = next;
    while (next < pieces.length && pieces[next].start < end) next += 1;
    return pieces.slice(first, next).map(shown);
  }
  const row = ({ ends, isRule }) => html`<tr hidden=${isRule}>${ends.map((end) => html`<td>${until(end)}</td>`)}</tr>`;
  const table = ({ start, rows }) => [
    until(start),
    html`<div class="tabular"><table><tbody>${rows.map(row)}</tbody></table></div>`,
  ];
  return [tables.map(table), until(Number.POSITIVE_INFINITY)];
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
  const quote = words.replace(/^[\s|]+/, "").replace(/(?<![\s|])[\s|]+$/, ""); // a cell's edge is not its text
  return quote ? { quote, start: length(before.toString()) + words.indexOf(quote) } : null;
}

/** Each of `marks` is `{ id, start, end, style, isAside }`. The `current` one that is not an aside is brought into view. */
export function Paper({ text, marks, current, onPick, onSelect }) {
  const paper = useRef();
  const { ranges, tables } = useMemo(() => markupOf(text), [text]);
  const pieces = useMemo(() => piecesOf(text, [...ranges, ...marks], tables), [text, JSON.stringify(marks)]);
  useEffect(() => {
    const changed = () => paper.current && onSelect(selectionIn(paper.current));
    document.addEventListener("selectionchange", changed);
    return () => document.removeEventListener("selectionchange", changed);
  }, []);
  useEffect(() => {
    const mark = [...paper.current.querySelectorAll("mark.leading")].find((each) => each.offsetWidth); // not a sign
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
    const own = quotes.filter((each) => each.id === current);
    const standing = [own.length > 0 && "current", own.some((each) => !each.isAside) && "leading"];
    return html`<mark class=${classes(...styles, ...standing)} onClick=${pick}>${text}</mark>`;
  }
  return html`<div class="pane sheet" tabindex="0" role="region" aria-label=${t("The text")}>
    <div class="paper" ref=${paper}>${laidOut(pieces, tables, shown)}</div>
  </div>`;
}
