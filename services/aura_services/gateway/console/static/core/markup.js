// The headings and tables of a stored text, as offsets in it. Their signs stay in the page, unseen.

export const length = (text) => [...text].length; // offsets count code points

const HEADING = /^#{1,6} /;
const ROW = /^\|| \|(\s|$)/;
const RULE = /^[\s|:]*-[\s|:-]*$/; // under a header, in Markdown
const AFTER_A_BAR = /(?<=(?<!\\)\|)/;

/** Consecutive parts of a text, each with its offsets. */
function placed(parts, from = 0) {
  let end = from;
  return parts.map((text) => {
    const start = end;
    end += length(text);
    return { text, start, end };
  });
}

function headingOf({ text, start, end }) {
  const signs = HEADING.exec(text)?.[0].length;
  if (!signs) return [];
  return [
    { start, end: start + signs, style: "sign" },
    { start: start + signs, end, style: "title" },
  ];
}

/** A row's cells cover all of its line. `isFramed` rows have a bar at each end too, which begins no cell. */
function rowOf(line, isFramed) {
  const cells = placed(line.text.split(AFTER_A_BAR), line.start);
  const signs = cells
    .filter(({ text }) => text.endsWith("|"))
    .map(({ end }) => ({ start: end - 1, end, style: "sign" }));
  const inner = isFramed ? cells.filter(({ text }, n) => n > 0 && text.trim()) : cells;
  return { signs, ends: [...inner.slice(0, -1).map(({ end }) => end), line.end], isRule: RULE.test(line.text) };
}

/** One line with a bar is not yet a table. */
function tablesOf(lines) {
  const runs = [[]];
  for (const line of lines) {
    if (ROW.test(line.text) && !HEADING.test(line.text)) runs.at(-1).push(line);
    else if (runs.at(-1).length) runs.push([]);
  }
  return runs
    .filter((run) => run.length > 1)
    .map((run) => {
      const isFramed = run.every(({ text }) => text.startsWith("|"));
      return { start: run[0].start, rows: run.map((line) => rowOf(line, isFramed)) };
    });
}

/** `ranges` are `{ start, end, style }`. Each of `tables` has its `start`, and `rows` with the `ends` of their cells. */
export function markupOf(text) {
  const lines = placed(text.split(/(?<=\n)/));
  const tables = tablesOf(lines);
  const signs = tables.flatMap(({ rows }) => rows.flatMap((row) => row.signs));
  return { ranges: [...lines.flatMap(headingOf), ...signs], tables };
}
