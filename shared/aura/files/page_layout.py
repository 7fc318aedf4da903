"""A page's words as text, with its headings marked and its tables' cells kept apart."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from aura.files.formatting import row_text
from aura.files.page_lines import TextLine, lines_of
from aura.files.page_tables import ruled_rows, ruled_tables, table_length, unruled_table
from aura.files.page_words import Box, Word

HEADING_SIZE_RATIO = 1.15
PARAGRAPH_STEP_EMS = 1.8
FULL_LINE_SHARE = 0.85

_WRAPPED = re.compile(r"[a-zа-яё](?!\))|\d+(?![\d.)])")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)([-‐\xad])$")
# Where a hyphen at a line's end belongs to the word.
_HYPHENATED = re.compile(
    r"(twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|non|self|third|well|half|кое|северо|юго)-.*"
    r"|.*-(то|либо|нибудь|таки)|из-(за|под)|купли-продажи|при[её]ма-передачи|сдачи-при[её]мки",
    re.IGNORECASE,
)


def page_text(words: Sequence[Word], rules: Sequence[Box]) -> str:
    tables: list[tuple[Box, str]] = []
    for table in ruled_tables(rules):
        inside = [
            any(cell.holds(*each.middle) for cell in table.cells) if table.box.holds(*each.middle) else False
            for each in words
        ]
        if rows := ruled_rows(table, [word for word, held in zip(words, inside, strict=True) if held]):
            tables.append((table.box, "\n".join(row_text([_cell(each) for each in row]) for row in rows)))
            words = [word for word, held in zip(words, inside, strict=True) if not held]
    lines = lines_of(words, [each for each in rules if not each.is_level])
    usual, blocks = median([each.size for each in lines] or [0]), list[str]()
    for box, text in sorted(tables, key=lambda each: each[0].top):
        below = (n for n, line in enumerate(lines) if line.baseline > box.top and line.right > box.left)
        cut = next(below, len(lines))
        blocks += [*_blocks(lines[:cut], usual), text]
        lines = lines[cut:]
    return "\n\n".join(filter(None, [*blocks, *_blocks(lines, usual)])).replace("\xad", "")


def _blocks(lines: Sequence[TextLine], usual_size: float) -> Iterator[str]:
    start = place = 0
    while place < len(lines):
        length = table_length(lines, place)
        if table := unruled_table(lines[place : place + length]):
            yield from (_prose(lines[start:place], usual_size), table)
            start = place + length
        place += length or 1
    yield _prose(lines[start:], usual_size)


def _mended(above: str, below: str) -> str | None:
    """`above` as it runs on into `below`, if a word is broken between them."""
    if not (broken := _BROKEN_WORD.search(above[-60:])) or not below[0].isalnum():
        return None
    rest = re.split(r"[\W\d]", below)[0]
    same_case = rest.islower() or (rest.isupper() and broken[1].isupper() and len(broken[1]) > 2)
    whole = broken[2] == "\xad" or (same_case and not _HYPHENATED.fullmatch(f"{broken[1]}-{rest}"))
    return above[:-1] if whole else above


def _cell(lines: Sequence[TextLine]) -> str:
    text = ""
    for line in lines:
        text = (_mended(text, line.text) or f"{text}\n") + line.text
    return text


def _prose(lines: Sequence[TextLine], usual_size: float) -> str:
    parts: list[str] = []
    above, margin = None, max((each.right for each in lines), default=0)
    for line in lines:
        heading, text = line.size > usual_size * HEADING_SIZE_RATIO, line.text
        if above and not heading and (mended := _mended(parts[-1], text)):
            parts[-1] = mended
        elif above:
            step = (line.baseline - above.baseline) / line.size
            apart = step > PARAGRAPH_STEP_EMS or abs(line.size - above.size) > 1
            wrapped = parts[-1][-1] not in ".!?:;" and _WRAPPED.match(text) and not heading
            if parts[-1][-1].isdecimal() and text[0].isdecimal():  # one number only if it had no room
                wrapped = (
                    wrapped and not apart and len(above.words) > 4 and above.right > FULL_LINE_SHARE * margin
                )
            parts.append(" " if wrapped else "\n\n" if apart else "\n")
        parts.append(f"# {text}" if heading else text)
        above = line
    return "".join(parts)
