"""Which spellings are one document or one firm. Numbers, dates and ids decide; likeness never does.

The fold applies these rules, so they are part of the format.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from aura.domain.events.reality import LinkKey, Spelling
from aura.domain.knowledge.entities import DATE_SCHEME, PARTIES_SCHEME, TAX_SCHEMES, connected
from aura.domain.names import Namer
from aura.language.references import Reference, describing_words, firm_form, kind_of, parse_reference

MAX_FAMILY = 100  # the later spellings of a larger family are left to a person
MIN_RARE_DIGITS = 5

Verdict = Literal["same", "doubtful", "apart"]
Pair = tuple[str, str]


class Member(NamedTuple):
    """A mention in a family."""

    mention: str
    position: int
    key: LinkKey
    ids: dict[str, str]


class Links(NamedTuple):
    sure: set[Pair]
    doubtful: set[Pair]


@lru_cache(maxsize=4096)
def _parsed(name: str) -> Reference | str | None:
    return parse_reference(name) or firm_form(name)


def link_keys(spelling: Spelling, namer: Namer) -> tuple[LinkKey, ...]:
    date, parties = spelling.ids.get(DATE_SCHEME), spelling.ids.get(PARTIES_SCHEME)
    found = _parsed(spelling.name)
    if (date or parties) and not isinstance(found, Reference):  # a document with no number
        title = spelling.name.rpartition(" (")[0] or spelling.name
        found = Reference(kind_of(title) or "contract", None, describing_words(title), None, title)
    if isinstance(found, str):
        return (LinkKey(family=namer.hash("firm", found), kind="firm"),)
    if found is None or found.kind == "addendum":  # each contract numbers its addenda from 1
        return ()
    date, number = date or (found.day.text if found.day else None), found.normal_number
    hashed = number and namer.hash("number", number)
    key = LinkKey(
        family=hashed or "",
        kind=found.kind,
        number=hashed,
        common=bool(number and number.isdigit() and len(number) < MIN_RARE_DIGITS),
        words=tuple(sorted(namer.hash("word", each) for each in found.words)),
        date=date and namer.hash("date", date),
        parties=tuple(sorted(namer.hash("party", each) for each in parties.split("; "))) if parties else (),
    )
    # An addendum may name its contract by date alone, and then only the parties can bear that out.
    by_date = (key.model_copy(update={"family": key.date}),) if key.date and key.parties else ()
    return (key, *by_date) if key.number else by_date


def compare(first: Member, second: Member) -> Verdict:
    a, b = first.key, second.key
    if a.kind != b.kind and "number" not in (a.kind, b.kind):
        return "apart"
    shared_ids = (first.ids.keys() & second.ids.keys()) - {DATE_SCHEME, PARTIES_SCHEME}
    if differing := {scheme for scheme in shared_ids if first.ids[scheme] != second.ids[scheme]}:
        return "apart" if differing & TAX_SCHEMES else "doubtful"
    if a.number and b.number and a.number != b.number:
        return "apart"
    ours, theirs = set(a.parties), set(b.parties)
    if ours and theirs and ours.isdisjoint(theirs):
        return "doubtful" if a.number and b.number and a.date == b.date and not a.common else "apart"
    if a.date and b.date and a.date != b.date:
        return "doubtful" if ours == theirs and not a.common else "apart"
    if not (_nested(ours, theirs) and _nested(set(a.words), set(b.words))):
        return "doubtful"
    return "doubtful" if a.common and a.kind != b.kind and not (a.date and b.date) else "same"


def _nested(ours: set[str], theirs: set[str]) -> bool:
    return ours <= theirs or theirs <= ours


def links(family: Sequence[Member]) -> Links:
    """A spelling that fits two different things is linked to neither."""
    members = sorted(family, key=lambda each: (each.position, each.mention))[:MAX_FAMILY]
    verdicts = {_pair(a, b): compare(a, b) for a, b in combinations(members, 2)}
    found = Links(set(), {pair for pair, verdict in verdicts.items() if verdict == "doubtful"})
    for a, b in combinations(members, 2):
        if verdicts[_pair(a, b)] == "same":
            rivals = (*_rivals(a, b, members), *_rivals(b, a, members))
            torn = any(
                verdicts[_pair(one, rival)] == "same" and verdicts[_pair(other, rival)] != "same"
                for one, other, rival in rivals
            )
            (found.doubtful if torn else found.sure).add(_pair(a, b))
    return found


def fewest_links(family: Sequence[Member], sure: set[Pair], kept: Sequence[Pair]) -> list[Pair]:
    """Those to add to `kept`, each from the fuller spelling to the other. With no spare link, undoing one
    parts them.
    """

    def fullness(member: Member) -> tuple[int, int, str]:
        key = member.key
        known = (key.kind != "number", key.date, key.parties, key.words, member.ids)
        return -sum(map(bool, known)), member.position, member.mention

    members, added = sorted(family, key=fullness), list[Pair]()
    joined = [*kept, *(_pair(a, b) for a, b in combinations(members, 2) if _share_a_tax_id(a, b))]
    groups = {
        mention: group
        for group in connected(
            (*(each.mention for each in members), *(m for pair in kept for m in pair)), joined
        )
        for mention in group
    }
    for a, b in combinations(members, 2):
        if _pair(a, b) in sure and groups[a.mention] is not groups[b.mention]:
            added.append((a.mention, b.mention))
            both = groups[a.mention] | groups[b.mention]
            groups |= dict.fromkeys(both, both)
    return added


def _share_a_tax_id(a: Member, b: Member) -> bool:
    return any(scheme in TAX_SCHEMES and b.ids.get(scheme) == each for scheme, each in a.ids.items())


def _rivals(one: Member, other: Member, members: Sequence[Member]) -> Iterator[tuple[Member, Member, Member]]:
    """An invoice that comes later does not take a bare number from the contract that already has it."""
    settled_at = max(one.position, other.position) if other.key.kind == "contract" else None
    for rival in members:
        late = settled_at and rival.position > settled_at and rival.key.kind not in ("contract", "number")
        if rival is not one and rival is not other and not late:
            yield one, other, rival


def _pair(a: Member, b: Member) -> Pair:
    return min(a.mention, b.mention), max(a.mention, b.mention)
