"""Bank statements in the 1CClientBankExchange format: a signal for each payment and each balance."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from aura.domain.files import MAX_COLUMNS
from aura.domain.mind.obligations import PAYMENT
from aura.errors import Invalid
from aura.files.cells import Exact
from aura.files.encodings import lines_of, share_read
from aura.files.file_dates import Digits
from aura.files.findings import (
    FileNotice,
    Findings,
    Format,
    FoundSignal,
    ReadFailure,
    ReadProgress,
    Source,
    content_id,
    label,
)
from aura.files.grids import Grid, Line
from aura.files.table_choice import choice_for, maps_for
from aura.files.tables import tables
from aura.language.spelling import quoted
from aura.language.text import clean, normal

_PAYMENT, _BALANCE, _END = "СекцияДокумент", "СекцияРасчСчет", "КонецФайла"
_PURPOSE = "НазначениеПлатежа"
_FIELD = re.compile(r"([А-ЯЁA-Z][^\W_]*)\s*=(.*)")
_AMOUNT = re.compile(r"-?\d{1,20}([.,]\d{1,2})?", re.ASCII)
# Digits 6 to 8 of a Russian account number.
_CURRENCIES = {
    **{"810": "RUB", "643": "RUB", "840": "USD", "978": "EUR", "156": "CNY", "826": "GBP", "756": "CHF"},
    **{"392": "JPY", "398": "KZT", "933": "BYN", "784": "AED", "949": "TRY", "344": "HKD", "356": "INR"},
    **{"051": "AMD", "417": "KGS", "860": "UZS"},
}
_BALANCES = {
    "НачальныйОстаток": "начальный остаток",
    "ВсегоПоступило": "поступило",
    "ВсегоСписано": "списано",
    "КонечныйОстаток": "конечный остаток",
}
_DIRECTIONS = {"out": "Списание со счёта", "in": "Поступление на счёт"}


class _Section(NamedTuple):
    kind: str
    line: int
    fields: dict[str, str]
    is_closed: bool = True

    def first(self, *names: str) -> str:
        return next((self.fields[each] for each in names if self.fields.get(each)), "")

    def account(self, party: str) -> str:
        return self.first(f"{party}Счет", f"{party}РасчСчет")

    def day(self, *names: str) -> date:
        digits = Digits.of(written := self.first(*names))
        if not (digits and (day := digits.read("dmy"))):
            raise Invalid(f"{names[0]}: {quoted(written)} is no date")
        return day

    def amount(self, name: str) -> str:
        if not _AMOUNT.fullmatch(digits := "".join(self.first(name).split())):
            raise Invalid(f"{name}: {quoted(self.first(name))} is no amount")
        return f"{Decimal(digits.replace(',', '.')):.2f}"

    def party(self, role: str) -> str:
        name = re.sub(r"^ИНН ?\d+(?: ?[/\\]\d+)?\s*", "", self.first(f"{role}1", role))
        within = re.match(r"ИНН ?(\d+)", self.first(role))
        ids = {"ИНН": self.first(f"{role}ИНН") or (within[1] if within else ""), "счёт": self.account(role)}
        return ", ".join(filter(None, [name, *(f"{key} {each}" for key, each in ids.items() if each)]))


def _sections(source: Source, encoding: str) -> Iterator[tuple[_Section, float]]:
    """Each with the share of the file that is read. A field outside them is a section of its own."""
    section, last = None, ""
    with source.path.open(encoding=encoding) as file:
        for number, line in enumerate(lines_of(file), 1):
            text = clean(line).strip()
            key, value = found.groups() if (found := _FIELD.fullmatch(text)) else (text, "")
            closes = key in ("КонецДокумента", "КонецРасчСчет")
            if section and (closes or key in (_PAYMENT, _BALANCE, _END)):
                yield _with_purpose(section._replace(is_closed=closes)), share_read(file)
                section = None
            if key in (_PAYMENT, _BALANCE):
                section, last = _Section(key, number, {key: value.strip()} if value else {}), key
            elif not section:
                yield _Section(key, number, {key: value.strip()}), 0
            elif found:
                section.fields[last := key] = (
                    " ".join([*section.first(key).split(), *value.split()])
                    if key == _PURPOSE
                    else value.strip()
                )
            elif text:  # some banks break a long value over lines
                section.fields[last] = f"{section.first(last)} {text}".strip()
    if section:
        yield section._replace(is_closed=False), 1


def _with_purpose(section: _Section) -> _Section:
    """The purpose comes whole, or in numbered lines, or both ways."""
    numbered = sorted(key for key in section.fields if re.fullmatch(rf"{_PURPOSE}\d", key))
    whole, parts = section.first(_PURPOSE), " ".join(filter(None, map(section.fields.pop, numbered)))
    tight_whole, tight_parts = ("".join(each.split()) for each in (whole, parts))
    if tight_parts not in tight_whole:
        section.fields[_PURPOSE] = parts if tight_whole in tight_parts else f"{whole} {parts}"
    return section


def _currency(account: str) -> str | None:
    """The format states amounts in roubles, but banks also use it for other accounts."""
    if not account:
        return "RUB"
    return _CURRENCIES.get(account[5:8]) if re.fullmatch(r"\d{20}", account) else None


class _Statement:
    def __init__(self, source: Source, encoding: str) -> None:
        self._source, self._encoding = source, encoding
        self.accounts: dict[str, None] = {}
        self.fields: dict[str, None] = {}
        self.is_whole = False
        self._seen = Counter[str]()
        for section, _ in _sections(source, encoding):
            self.is_whole = section.kind == _END or (
                self.is_whole and section.kind not in (_PAYMENT, _BALANCE)
            )
            if section.kind != _PAYMENT and (account := section.first("РасчСчет")):
                self.accounts[account] = None
            elif section.kind == _PAYMENT and len(self.fields) <= MAX_COLUMNS:
                self.fields |= dict.fromkeys(section.fields)

    def _sides(self, payment: _Section) -> list[tuple[str, str]]:
        """The statement's accounts that it touches, each with its direction."""
        dated = {"out": payment.first("ДатаСписано"), "in": payment.first("ДатаПоступило")}
        sides = [(payment.account("Плательщик"), "out"), (payment.account("Получатель"), "in")]
        if own := [each for each in sides if each[0] in self.accounts]:
            return [each for each in own if dated[each[1]]] or own
        only = next(iter(self.accounts)) if len(self.accounts) == 1 else ""
        booked = [(only or account, way) for account, way in sides if dated[way]]
        return booked if len(booked) == 1 else [(only, "")]

    def _times(self, *parts: object) -> tuple[str, int]:
        self._seen[key := content_id(*parts)] += 1
        return key, self._seen[key]

    def _signal(
        self, key: str, account: str, day: date, text: str, metadata: dict[str, Any]
    ) -> dict[str, Any]:
        letter, given = self._source.letter, self._source.options.origin
        said = letter or {
            "origin": given or label(f"bank:{account or 'unknown'}"),
            "occurred_at": day.isoformat(),
        }
        name = f"bank-{content_id(letter['origin'] if letter else given, key)}"
        return {"id": name, **said, "text": text, "interpret": False, "metadata": metadata}

    def payment(self, section: _Section) -> dict[str, Any]:
        day, amount = section.day("Дата", "ДатаСписано", "ДатаПоступило"), section.amount("Сумма")
        number, purpose = section.first("Номер"), section.first(_PURPOSE)
        accounts = section.account("Плательщик"), section.account("Получатель")
        facts = [number, day.isoformat(), amount, *accounts, "".join(normal(purpose).split())]
        # A transfer between two of its accounts is listed once for each.
        sides = self._sides(section)
        account, way = sides[(self._times(facts, sides)[1] - 1) % len(sides)]
        key, times = self._times(facts, account, way)
        currency = _currency(account)
        kind = section.first(_PAYMENT) or "Документ"
        booked = section.first({"out": "ДатаСписано", "in": "ДатаПоступило"}.get(way, ""))
        lines = {
            "": f"{kind}{f' № {number}' if number else ''} от {day:%d.%m.%Y}",
            "Сумма: ": f"{amount} {currency or ''}".strip(),
            f"{_DIRECTIONS.get(way)} ": way and f"{account}{f', проведено {booked}' if booked else ''}",
            "Плательщик: ": section.party("Плательщик"),
            "Получатель: ": section.party("Получатель"),
            "Назначение платежа: ": purpose,
        }
        text = "\n".join(opening + each for opening, each in lines.items() if each)
        metadata = {"account": account, "direction": way, "amount": amount, "currency": currency}
        metadata = {name: each for name, each in (metadata | section.fields).items() if each}
        signal = self._signal(f"{key}-{times}", account, day, text, metadata)
        payer = re.sub(r"^ИНН ?\d+(?: ?[/\\]\d+)?\s*", "", section.first("Плательщик1", "Плательщик"))
        if way == "in" and currency and payer and self._source.types.get(PAYMENT) == "money":
            inn = section.first("ПлательщикИНН").strip("0") and section.first("ПлательщикИНН")
            about = {
                "subject": {"name": label(payer), "ids": {"inn": inn} if inn else {}},
                "valid_from": str(day),
            }
            paid = {"predicate": PAYMENT, "value": f"{amount} {currency}", "quote": f"{amount} {currency}"}
            why = {"predicate": "payment_purpose", "value": purpose or kind, "quote": purpose or kind}
            signal["claims"] = [about | paid, about | why]
        return signal

    def balance(self, section: _Section) -> dict[str, Any] | None:
        account, currency = section.first("РасчСчет"), _currency(section.first("РасчСчет"))
        amounts = [
            f"{words} {section.amount(name)} {currency or ''}".strip()
            for name, words in _BALANCES.items()
            if section.first(name)
        ]
        if not amounts:
            return None
        start, end = section.day("ДатаНачала", "ДатаКонца"), section.day("ДатаКонца", "ДатаНачала")
        text = f"Остатки по счёту {account} с {start:%d.%m.%Y} по {end:%d.%m.%Y}: {'; '.join(amounts)}"
        return self._signal(text, account, end, text, {"account": account, **section.fields})

    def signals(self, *kinds: str) -> Findings:
        for count, (section, share) in enumerate(_sections(self._source, self._encoding), 1):
            if section.kind not in kinds:
                continue
            where = self._source.at(line=section.line)
            try:
                if not section.is_closed:
                    raise Invalid(_unclosed(section))
                signal = self.payment(section) if section.kind == _PAYMENT else self.balance(section)
            except Invalid as error:
                yield ReadFailure(where, error.detail)
                continue
            if signal:
                yield FoundSignal(where, signal)
                if section.kind == _PAYMENT and "direction" not in signal["metadata"]:
                    yield FileNotice(where, "nothing shows whether this payment came in or went out")
            if count % 200 == 0:
                yield ReadProgress(share)

    def lines(self) -> Iterator[Line]:
        yield Line(0, list(self.fields))
        for section, _ in _sections(self._source, self._encoding):
            if section.kind == _PAYMENT:
                fields = dict(section.fields)
                with suppress(Invalid):  # the table says what is wrong with it
                    currency = _currency(self._sides(section)[0][0])
                    fields["Сумма"] = Exact(f"{section.amount('Сумма')} {currency or ''}".strip())
                fault = None if section.is_closed else _unclosed(section)
                yield Line(section.line, [fields.get(each, "") for each in self.fields], fault)


def _unclosed(section: _Section) -> str:
    return f"this {section.kind} breaks off before its end, and was not read"


def statement(source: Source) -> Findings:
    encoding = source.encoding
    yield Format(f"a 1C bank statement in {encoding}")
    found = _Statement(source, encoding)
    if not found.is_whole:
        yield ReadFailure(
            source.where, f"it is cut short: there is no {_END}, so payments may be missing. Export it again"
        )
    elif not found.fields:
        yield FileNotice(source.where, "it holds no payment")
    for account in found.accounts:
        if not _currency(account):
            yield FileNotice(
                source.where, f"the currency of account {account} is not known, so its amounts have none"
            )
    grid = Grid(source.where, found.lines(), "line", header_first=True, decimal=".")
    maps = maps_for(source, grid)
    is_table = found.fields and (
        (maps and source.options.subject) or choice_for(source, grid, [Line(0, list(found.fields))], maps).map
    )
    if is_table:
        yield from tables(source, [grid])
        yield from found.signals(_BALANCE)
    else:
        yield from found.signals(_PAYMENT, _BALANCE)
