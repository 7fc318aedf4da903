"""Which of a table's first rows name its columns, give their units, or are already data."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from aura.files.cells import is_blank
from aura.files.grids import Line
from aura.files.units import unit_of
from aura.language.text import normal

HEADER_WITHIN = 50
_MAX_HEADER_ROWS = 4
_SAMPLE_ROWS = 10

Look = Literal["blank", "label", "year", "date", "number", "name"]

_DATE = re.compile(
    r"\d{1,4}([./-])\d{1,2}\1\d{1,4}(\D.{0,20})?|\d{1,2}[ -][^\W\d]{3,9}\.?[ -]\d{2,4}( г\.?)?"
)
_NUMBER = re.compile(r"[-−–+(]?\s?[\d.,][\d.,'’\s()+-]*([eE][-+]?\d+)?\s?%?[⁰¹²³⁴-⁹⁾]*")
_AMOUNT = re.compile(r"[-−(]?(\D{0,4}?) ?-?\d[\d.,'’\s]*(\D{0,15}?)\)?")
_NAME = re.compile(r"(ООО|ОАО|ЗАО|ПАО|АО|ИП) \S.*|.+ (Ltd|LLC|Inc|GmbH|PLC|LLP)\.?|\S+@\S+\.\w+|https?://\S+")
_COLUMN_WORD = re.compile(
    r"№|#|\b(наименовани|названи|договор|контрагент|клиент|арендатор|сотрудник|менеджер|ответственн|компани|фирм"
    r"|организаци|объект|адрес|город|статус|дат|сумм|телефон|номер|должност|комментари|примечани|описани|отдел)"
    r"[аеиыяй]{0,2}\b|\b(фио|имя|фамилия|инн|тип|код|id|e-?mail|(name|title|deal|contract|client|customer|tenant"
    r"|firm|company|city|country|date|amount|phone|owner|manager|role|type|note|comment|description|item)s?"
    r"|address|status|rent|price|debt|balance|total|cost|fee|salary|quantity|qty|product|employee"
    r"|плата|оплата|аренда|долг|остаток|цена|стоимость|количество|оклад|площадь|товар|склад|срок)\b"
)
_UNITS_LABEL = re.compile(r"ед(\.|иниц[аы]) ?изм.*|units?( of measure.*)?|uom")


class Head(NamedTuple):
    rows: list[Line]  # all that it takes up; none if the table starts with data
    names: list[str]
    own_names: list[str]  # without the headers above
    units: list[str]
    is_sure: bool = True
    notes: tuple[str, ...] = ()

    def has(self, name: str) -> bool:
        return normal(name) in map(normal, self.names + self.own_names)


NO_HEAD = Head([], [], [], [])


@lru_cache(maxsize=4096)
def _look(cell: str) -> Look:
    if re.fullmatch(r"(19|20)\d\d", cell):
        return "year"
    if _DATE.fullmatch(cell):
        return "date"
    if _NUMBER.fullmatch(cell) and any(map(str.isdigit, cell)):
        return "number"
    if (found := _AMOUNT.fullmatch(cell)) and unit_of(found[1] + found[2]).currency:
        return "number"
    return "name" if _NAME.fullmatch(cell) else "label"


def look(cell: str) -> Look:
    return "blank" if is_blank(cell) else "label" if len(cell) > 80 else _look(cell)


def column_look(rows: Sequence[Line], place: int) -> Look:
    looks = Counter(look(each.cell(place)) for each in rows[:_SAMPLE_ROWS] if each.filled > 1)
    del looks["blank"]
    if looks["number"]:
        looks["number"] += looks.pop("year", 0)
    return max(looks, key=lambda each: (looks[each], each != "label"), default="blank")


def holds_values(rows: Sequence[Line], place: int) -> bool:
    return column_look(rows, place) in ("number", "date", "year")


def is_labels(line: Line) -> bool:
    """Whether it could be a row of a header, where years and dates may name columns."""
    return not line.fault and all(
        look(each) in ("label", "year", "date") and not each.endswith(":") for each in line.cells if each
    )


def column_words(line: Line) -> int:
    return sum(len(each) < 40 and bool(_COLUMN_WORD.search(each.lower())) for each in line.cells)


def stands_out(line: Line, rows: Sequence[Line]) -> bool:
    """Whether it has a word where the rows have values, or a period where they have amounts."""
    return any(
        (own == "label" and holds_values(rows, place))
        or (own == "date" and column_look(rows, place) == "number")
        or (own == "year" and _is_run(line) and column_look(rows, place) == "number")
        for place in line.places
        if (own := look(line.cells[place]))
    )


def _is_run(line: Line) -> bool:
    """Whether its numbers count up or down, as years, months and column numbers do."""
    numbers = [each for each in line.cells if look(each) in ("number", "year")]
    if len(numbers) < 2 or not all(each.isdecimal() for each in numbers):
        return False
    distinct = sorted(set(map(int, numbers)))
    return len(distinct) > 1 and distinct[-1] - distinct[0] == len(distinct) - 1


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell)


def resembles(line: Line, rows: Sequence[Line]) -> bool:
    """Whether some cell is of a kind with those in its column: a value, a firm, or a code like А-1."""
    for place in line.places:
        cell, others = line.cells[place], [each.cell(place) for each in rows[:_SAMPLE_ROWS]]
        if (own := look(cell)) == "label":
            if _shape(cell) != cell and _shape(cell) in map(_shape, others):
                return True
        elif own != "blank" and (
            own in map(look, others) or (own in ("number", "year") and holds_values(rows, place))
        ):
            return True
    return False


def _likely_header(opening: list[Line]) -> int:
    """The first row that is about as full as the table's usual row."""
    counts = Counter(each.filled for each in opening)
    usual = max(counts.items(), key=lambda each: (each[0] > 1, each[1], each[0]))[0]
    full = next(place for place, line in enumerate(opening) if line.filled >= usual)
    # A header may leave a cell blank, but unlike a title it reaches the last column.
    last = max(opening[full].places, default=0)
    above = opening[full - 1]
    if full and any(above.cells[last:]) and above.filled > max(1, usual / 2):
        return full - 1
    for place in range(full, min(full + _SAMPLE_ROWS, len(opening))):  # past the likes of "Период: | март"
        line = opening[place]
        is_candidate = line.filled >= usual and is_labels(line)
        if is_candidate and (
            place == full or (column_words(line) and stands_out(line, opening[place + 1 :]))
        ):
            return place
    # A header with merged cells has fewer than its rows.
    if full and above.filled > 1 and is_labels(above) and not is_labels(opening[full]):
        return full - bool(
            above.spans or _units(above, opening[full - 2], opening[full:]) or column_words(above)
        )
    return full


def _units(line: Line, header: Line, body: Sequence[Line]) -> dict[int, str]:
    own = {
        n: line.cells[n]
        for n in line.places
        if line.cells[n] != header.cell(n) and look(line.cells[n]) != "blank"
    }
    first = min(header.places, default=0)
    if first in own and _UNITS_LABEL.fullmatch(own[first].lower()):
        del own[first]
    known = [n for n, each in own.items() if len(each) < 40 and unit_of(each).is_known]
    if not known or any(look(each) != "label" for each in own.values()):
        return {}
    all_over_values = first not in own and all(holds_values(body, n) for n in own)
    if len(known) < len(own) and not (all_over_values and all(len(each) < 12 for each in own.values())):
        return {}
    return {} if any(column_look(body, n) == "label" for n in known) else own


def _is_divided(upper: Line, lower: Line) -> bool:
    """Whether some cell of the upper row stands over several of the lower."""
    return any(
        (not upper.cell(n) and any(upper.cells[:n])) or (n and upper.cell(n) == upper.cell(n - 1) != "")
        for n in lower.places
    )


def _has_stub(upper: Line, lower: Line) -> bool:
    """Whether the first column's header is as tall as both rows."""
    first = min(upper.places)
    return first <= min(lower.places) and lower.cell(first) in ("", upper.cells[first])


def _continues(upper: Line, lower: Line, body: Sequence[Line]) -> bool:
    if not (body and lower.filled and is_labels(lower)) or upper.filled < 2 or lower.cells == upper.cells:
        return False
    own = lower._replace(cells=["" if each == upper.cell(n) else each for n, each in enumerate(lower.cells)])
    differs = stands_out(own, body) and not (resembles(own, body) and not _is_run(own))
    if _is_divided(upper, lower):
        if _has_stub(upper, lower):
            return differs or not resembles(own, body)
        return differs and all(column_look(body, n) != "blank" for n in own.places if not upper.cell(n))
    return differs and _has_stub(upper, lower) and all(holds_values(body, n) for n in own.places)


def _stands_over(upper: Line, lower: Line) -> bool:
    """Whether it names groups of the lower row's columns, and is no title."""
    if upper.number != lower.number - 1 or not (upper.filled and lower.filled and is_labels(upper)):
        return False
    first, named = min(lower.places), [normal(each) for each in lower.cells if each]
    indented = min(upper.places) > first
    merged = any(sum(map(bool, lower.cells[a : b + 1])) > 1 for a, b in (upper.spans or {}).items())
    if upper.filled == 1:
        return indented and (merged or len(set(named)) < len(named))
    if merged or len(set(named)) < len(named):
        return _is_divided(upper, lower)
    if any(look(each) == "date" or ":" in each for each in upper.cells):
        return False
    return _is_divided(upper, lower) and (indented or _has_stub(upper, lower))


def _spread(upper: Line, below: Sequence[Line], above: Sequence[Line], width: int) -> list[str]:
    """The upper row, with each cell repeated over the columns that it heads."""
    cells, lower = [upper.cell(n) for n in range(width)], below[0]
    earlier: list[str] = []
    for start in upper.places:
        end = (upper.spans or {}).get(start, start) + 1
        if not upper.spans and lower.cell(start):
            while end < width and not any(each.cell(end) for each in (upper, *above)):
                if not any(each.cell(end) for each in below):
                    break
                end += 1
            if len(earlier) > 1 and lower.cells[start : start + len(earlier)] == earlier:
                end = min(end, start + len(earlier))  # the group repeats the one before, and ends as it did
            earlier = lower.cells[start:end]
        for place in range(start, min(end, width)):
            cells[place] = upper.cells[start]
    return cells


def _joined(rows: list[Line]) -> tuple[list[str], list[str]]:
    width = max(max(each.places, default=-1) for each in rows) + 1
    levels = [_spread(each, rows[n + 1 :], rows[:n], width) for n, each in enumerate(rows[:-1])]
    levels.append([rows[-1].cell(n) for n in range(width)])
    columns = [
        list(dict.fromkeys(" ".join(level[n].split()) for level in levels if level[n]))
        if any(each.cell(n) for each in rows)
        else []
        for n in range(width)
    ]
    return [" ".join(each) for each in columns], [each[-1] if each else "" for each in columns]


def head_at(opening: list[Line], place: int) -> Head:
    """The header of which this line is a row."""
    if place and _units(opening[place], opening[place - 1], opening[place + 1 :]):
        place -= opening[place - 1].filled > 1
    start, end, notes = place, place + 1, []
    while start and end - start < _MAX_HEADER_ROWS and _stands_over(opening[start - 1], opening[start]):
        start -= 1
    units: dict[int, str] = {}
    while end < len(opening) and end - start < _MAX_HEADER_ROWS:
        upper, lower, body = opening[end - 1], opening[end], opening[end + 1 :]
        units = _units(lower, upper, body)
        if units and all(any(each.cell(n) for each in opening[start:end]) for n in units):
            break
        units = {}
        if not _continues(upper, lower, body):
            break
        end += 1
    names, own_names = _joined(opening[start:end])
    if end - start > 1:
        notes.append(f"its header takes {end - start} rows, which were joined for each column")
    if units:
        said = "; ".join(f"{names[n]}: {each}" for n, each in units.items())
        notes.append(f"the row under its header was read as units ({said})")
        end += 1
    if end < len(opening) and _numbers_the_columns(opening[end], opening[end + 1 :]):
        notes.append("the row under its header only numbers the columns, and was left out")
        end += 1
    return Head(
        opening[start:end], names, own_names, [units.get(n, "") for n in range(len(names))], True, (*notes,)
    )


def _numbers_the_columns(line: Line, body: Sequence[Line]) -> bool:
    counting = [each for each in line.cells if each] == [str(n + 1) for n in range(line.filled)]
    return (
        counting and line.filled > 2 and any(column_look(body, n) in ("label", "name") for n in line.places)
    )


def head_of(opening: list[Line]) -> Head:
    """With nothing to go by but the rows."""
    place = _likely_header(opening)
    line, head = opening[place], head_at(opening, place)
    body = [each for each in opening if each.number > head.rows[-1].number]
    if max(each.filled for each in opening) < 2:
        return head if column_words(line) and len(line.cells[line.places[0]].split()) == 1 else NO_HEAD
    if len(head.rows) > 1 or not body:
        return head
    if stands_out(line, body):
        return NO_HEAD if _is_mostly_data(line, body) else head
    if line.filled == 2 and look(line.cells[line.places[1]]) == "name":  # as in "Клиент | ООО Вереск"
        return NO_HEAD
    if resembles(line, body) and not (column_words(line) and (is_labels(line) or _is_run(line))):
        return NO_HEAD
    return head._replace(is_sure=bool(column_words(line)))


def _is_mostly_data(line: Line, body: Sequence[Line]) -> bool:
    """One word among amounts, such as "нет", does not make a header."""
    over_values = [look(line.cells[n]) for n in line.places if holds_values(body, n)]
    return not (_is_run(line) or column_words(line)) and over_values.count("number") >= len(over_values) / 2


def head_with(opening: list[Line], subject: str) -> Head | None:
    """The header that has this column."""
    likely, wanted = head_of(opening), normal(subject)
    named = [n for n, line in enumerate(opening) if wanted in map(normal, line.cells)]
    if likely.rows and likely.is_sure:  # further down, the same word is only some row's value
        named = [n for n in named if opening[n].number <= likely.rows[-1].number or is_labels(opening[n])]
        above = [opening[n] for n in named if opening[n].number < likely.rows[0].number]
        if likely.has(subject) and not any(is_labels(each) and column_words(each) > 1 for each in above):
            return likely
    if not named:
        return likely if likely.has(subject) else None
    return head_at(opening, min(named, key=lambda n: (opening[n].filled < 2, not is_labels(opening[n]))))
