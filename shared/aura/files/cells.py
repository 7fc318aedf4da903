"""What the cells of a column are, and how each is written the one way that claims use."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from aura.domain.files import DateOrder, DecimalMark
from aura.domain.knowledge.values import ValueType, parse_value
from aura.errors import Invalid
from aura.files.file_dates import DayOrder, Digits, clock_of, day_of, full_year, numbered_day
from aura.files.units import Unit, scale_in, scale_named, unit_of
from aura.language.dates import parse_day, parse_moment
from aura.language.money import Money, parse_money
from aura.language.numbers import EXACT, decimal_text, parse_number, reads_two_ways
from aura.language.spelling import quoted
from aura.language.text import normal

_NOTHING = frozenset({"", "-", "–", "—", "n/a", "н/д", "#n/a", "#н/д", "null", "nan"})
_YES_OR_NO = frozenset({"true", "false", "yes", "no", "да", "нет", "истина", "ложь"})
_CODE_HEADER = re.compile(
    r"#|\b(no|id|ids|code|number|zip|postcode|phone|tel|mobile|account|iban|inn|tin|ein|kpp|bic|clause|version"
    r"|номер|код|индекс|тел|телефон|счет|р/с|инн|кпп|огрн|огрнип|бик|снилс|артикул|пункт|версия|статья|article)\b"
)
_COUNT_HEADER = re.compile(r"number of|no\.? of|balance|amount|сумма|остаток")
_CODE = re.compile(r"0\d[\d\s-]*|\+\d[\d\s()-]{9,}|\d{16,}")
_FIGURE = re.compile(r"[-−–+(]?\s?[\d.,]([\d.,'’\s]*\d)?([eE][-+]?\d+)?\s?%?[)-]?")
_DIGIT_RUN = re.compile(r"\d[\d.,]*\d")
_SHORT_NAMED = re.compile(r"(\d{1,2}[- ][^\W\d]{3,9}\.?[- ])(\d\d)")
_NOTE_MARK = re.compile(r"(?<!\b10)(?<![мm⁰¹²³⁴-⁹])⁽?[⁰¹²³⁴-⁹]+(,[⁰¹²³⁴-⁹]+)*⁾?(?![⁰¹²³⁴-⁹]|\s?[\d.,]*\d)")
_RAISED = re.compile("[⁰¹²³⁴-⁹]")
_DATE_HEADER = re.compile(
    r"(дата|date)\b.*|.*(?<!\bto)(?<!\bby)(?<!\bat)(?<!\bon) date|срок( оплаты)?|deadline"
)
_LIKELY_YEARS = range(1980, 2061)  # for day numbers in a column that only its header calls dates
_ENOUGH_TEXTS = 200
_UTC = ZoneInfo(str(UTC))


class Exact(str):
    """A number that its file marks as one, so its point is a decimal point."""

    __slots__ = ()


class ShownInThousands(Exact):
    """The whole number, though its format shows it divided. A column's "тыс." is then already counted."""

    __slots__ = ()


def is_blank(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_figure(cell: str) -> bool:
    """Whether it is a number with no word of what it counts."""
    return bool(_FIGURE.fullmatch(_unmarked(cell))) and "%" not in cell


def with_unit(cell: str, unit: Unit | None) -> str:
    if not (unit and is_figure(cell)):
        return cell
    return f"{cell} {unit.base if isinstance(cell, ShownInThousands) else unit.text}".strip()


def _unmarked(cell: str) -> str:
    """Without a footnote's mark: 4500¹ is 4500. A power of ten and м² are left alone."""
    return _NOTE_MARK.sub("", cell).strip() or cell if _RAISED.search(cell) else cell


def _mark_shown_by(digits: str) -> DecimalMark | None:
    last: DecimalMark = "," if digits.rfind(",") > digits.rfind(".") else "."
    if last not in digits or reads_two_ways(digits):
        return None
    return last if digits.count(last) == 1 else "." if last == "," else ","


def _signed(cell: str) -> str:
    """Accountants write a minus as brackets, or behind."""
    if cell[0] == "(" and cell[-1] == ")":
        return f"-{cell[1:-1]}"
    return f"-{cell[:-1]}" if cell[-1] == "-" else cell


class Cells:
    """One column. It is shown every cell, then settled, and then reads each."""

    def __init__(self, header: str, unit: str = "", from_1904: bool = False) -> None:
        self.header = header
        self.unit = unit_of(unit) if unit else None
        self.marked: str | None = None  # the first cell with a footnote's mark
        self.day_number: str | None = None  # the first cell that may be one
        self._day_numbers = 0  # of those in the likely years
        self._from_1904 = from_1904
        self.header_power = scale_named(header)
        self.marks = set[DecimalMark]()
        self.days = DayOrder()
        self._kinds = Counter[str]()
        self._doubt: tuple[int, str] | None = None
        self._money_in_doubt = False
        self._mark: DecimalMark | None = None
        self._order: DateOrder | None = None

    def see(self, cell: str, line: int) -> None:
        if is_blank(cell):
            return
        plain = _unmarked(cell)
        kind = "text" if _RAISED.search(plain) else self._kind(plain, line)
        self._kinds[kind] += 1
        if plain != cell and kind != "text":
            self.marked = self.marked or cell
        if kind in ("whole", "amount") and (day := numbered_day(plain, self._from_1904)):
            self.day_number = self.day_number or plain
            self._day_numbers += day.year in _LIKELY_YEARS

    def _kind(self, cell: str, line: int) -> str:
        if isinstance(cell, Exact):
            if " " not in cell:
                return "amount" if "." in cell else "whole"
            with suppress(Invalid):
                parse_money(self._figure(cell))
                return "money"
            return "text"
        if (digits := Digits.of(cell)) and (digits.readings() or digits.read("ymd")):
            self.days.see(digits, cell, line)
            if digits.mark == "." and len(cell) < 8:  # 1.2.10 is a version
                return "text"
            with suppress(Invalid):
                return "moment" if "T" in self.moment(cell) else "date"
        if _CODE.fullmatch(cell):
            return "code"
        if _FIGURE.fullmatch(cell):
            self._note_marks(cell, line)
            return "whole" if cell.lstrip("-").isdigit() else "amount"
        if cell.lower() in _YES_OR_NO:
            return "boolean"
        # Parsing in vain is slow, and a column that is plainly text stays so.
        worth_trying = self._kinds["text"] < _ENOUGH_TEXTS or self._kinds["text"] < self._kinds.total() / 2
        if worth_trying and len(cell) < 80 and any(map(str.isdigit, cell)):
            with suppress(Invalid):
                parse_money(_DIGIT_RUN.sub("1", _signed(cell), 1))
                self._note_marks(cell, None)
                return "money"
            with suppress(Invalid):
                return "moment" if "T" in self.moment(cell) else "date"
        return "text"

    def _note_marks(self, cell: str, line: int | None) -> None:
        if digits := _DIGIT_RUN.search(re.sub(r"[\s'’]", "", cell)):
            if mark := _mark_shown_by(digits[0]):
                self.marks.add(mark)
            elif line is not None and reads_two_ways(digits[0]):
                self._doubt = self._doubt or (line, cell)
            elif reads_two_ways(digits[0]):
                self._money_in_doubt = True

    def likely_type(self) -> ValueType:
        """Where most cells are amounts or dates, the others are mistakes. Other mixtures are text."""
        kinds, total, name = self._kinds, self._kinds.total(), normal(self.header).replace("_", " ")
        if kinds["date"] > total / 2 and not kinds["moment"]:
            return "date"
        if self._day_numbers and kinds["date"] + self._day_numbers == total:
            called_dates = _DATE_HEADER.fullmatch(name) and not _COUNT_HEADER.search(name)
            if not (self.unit and self.unit.currency) and (called_dates or kinds["date"] >= total / 2):
                return "date"
        if self.unit and kinds["money"] + kinds["whole"] + kinds["amount"] > total / 2:
            if self.unit.currency:
                return "money"
            if not kinds["money"]:
                return "number"
        if kinds["money"] > total / 2 and not kinds["whole"] + kinds["amount"]:
            return "money"
        if total and kinds["boolean"] == total:
            return "boolean"
        figures = kinds["whole"] + kinds["amount"]
        if kinds["code"] or kinds["money"] or (_CODE_HEADER.search(name) and not _COUNT_HEADER.search(name)):
            return "text"
        return "number" if figures > total / 2 and (figures == total or kinds["amount"]) else "text"

    def settle_dates(
        self, given: DateOrder | None, others: list["Cells"], unit: str, earlier: DateOrder | None
    ) -> DateOrder | None:
        """Returns the order, if some date depends on it."""
        elsewhere = set.intersection(*(each.days.fitting for each in (self, *others)))
        self._order = given or self.days.settled(unit, elsewhere, earlier)
        return self._order

    def settle_numbers(
        self,
        given: DecimalMark | None,
        others: list["Cells"],
        usual: DecimalMark | None,
        unit: str,
        earlier: DecimalMark | None,
    ) -> DecimalMark | None:
        """Returns the mark, if the file shows one or some number depends on it."""
        marks = self.marks or {mark for each in others for mark in each.marks}
        self._mark = given or (min(marks) if len(marks) == 1 else None)
        if not marks and not given and (self._doubt or self._money_in_doubt):
            self._mark = earlier
        if self._mark or not self._doubt:
            return self._mark
        line, cell = self._doubt
        if not marks and usual and usual in cell:
            self._mark = usual
            return usual
        raise Invalid(
            f"the number {quoted(cell)} in {unit} {line} is ambiguous: its separator may mark thousands or a "
            "fraction, and nothing in the file settles it. Give --decimal point or --decimal comma"
        )

    def _figure(self, cell: str) -> str:
        mark, cell = "." if isinstance(cell, Exact) else self._mark, _signed(cell)
        digits = _DIGIT_RUN.search(cell)
        if not (mark and digits and reads_two_ways(digits[0])):
            return cell
        sure = digits[0].replace(mark, ".") + "0" if mark in digits[0] else re.sub("[.,]", "", digits[0])
        return cell.replace(digits[0], sure, 1)

    def moment(self, cell: str) -> str:
        """In ISO 8601. Midnight is the date alone."""
        cell = _unmarked(cell)
        if numbered := numbered_day(cell, self._from_1904):
            return numbered.isoformat().removesuffix("T00:00:00")
        if named := _SHORT_NAMED.fullmatch(cell):
            cell = f"{named[1]}{full_year(named[2])}"
        if not (digits := Digits.of(cell)):
            if ":" not in cell:
                return parse_day(cell).text
            parse_moment(cell, _UTC)
            return cell
        if not (day := day_of(digits, self._order)):
            raise Invalid(f"{quoted(cell)} is no date{f' in the order {self._order}' if self._order else ''}")
        rest = re.sub(r"^(\s?г\.?)?[\s,T]*", "", digits.rest)
        if not rest or re.fullmatch(r"0?0:00(:00(\.0+)?)?", rest) or (clock := clock_of(rest)) == time():
            return day.isoformat()
        if clock:
            return datetime.combine(day, clock).isoformat()
        parse_moment(f"{day}T{rest}", _UTC)
        return f"{day}T{rest}"

    def _measured(self, cell: str, kind: ValueType, currency: str | None) -> str | None:
        """By the unit under the header. An amount of money also takes a scale that the header names."""
        unit = self.unit
        power = (unit.power if unit else 0) or (self.header_power if kind == "money" else 0)
        if not (unit or power):
            return None
        if not is_figure(cell):
            if unit and unit.power and scale_in(cell) != power:
                raise Invalid(
                    f"{quoted(cell)} has a unit of its own, and its column is in {quoted(unit.text)}"
                )
            return None
        number = parse_number(self._figure(cell))
        if not isinstance(cell, ShownInThousands):
            number = number.scaleb(power, EXACT)
        if kind == "number":
            return decimal_text(number)
        own = unit.currency if unit else None
        code = parse_money(f"1 {currency}").currency if currency else own
        if own and code != own:
            raise Invalid(f"its column is in {own}, and the mapping gives {code}")
        return Money(number, code).text if code else None

    def value(self, cell: str, kind: ValueType, currency: str | None) -> str:
        if kind in ("number", "money"):
            if _RAISED.search(cell := _unmarked(cell)):
                raise Invalid(f"{quoted(cell)} has raised digits, which may be a power or a note's mark")
            if (measured := self._measured(cell, kind, currency)) is not None:
                return measured
        if kind == "number":
            return decimal_text(parse_number(self._figure(cell)))
        if kind == "money":
            figure = self._figure(cell)
            return parse_money(
                f"{figure} {currency}" if currency and _FIGURE.fullmatch(figure) else figure
            ).text
        if kind == "date":
            return parse_day(self.moment(cell).partition("T")[0]).text
        if kind == "boolean":
            return str(parse_value(cell, kind).data).lower()
        return str(cell)
