"""Which mentions are one entity. Ids and exact names identify; similarity only suggests."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from anyascii import anyascii

from aura.domain.events.reality import Mention, Spelling
from aura.domain.names import Namer
from aura.errors import Invalid
from aura.language.text import normal

TAX_SCHEMES = frozenset({"inn", "ogrn", "ogrnip", "tax_id", "tin", "vat", "ein", "lei"})
# Thousands of firms share each of these, so they tell namesakes apart and never join anything.
# The last two are a document's, and tell two contracts numbered 1 apart.
DATE_SCHEME, PARTIES_SCHEME = "aura_date", "aura_parties"
SHARED_SCHEMES = frozenset({"kpp", "bik", "bic", DATE_SCHEME, PARTIES_SCHEME})

CATCHWORD_WORDS = 4

_SCHEME_NAMES = {"инн": "inn", "огрн": "ogrn", "кпп": "kpp", "e_mail": "email", "mail": "email"}
_LEGAL_FORMS = frozenset(
    {"ooo", "oao", "zao", "pao", "ao", "ip", "llc", "ltd", "inc", "jsc", "gmbh", "plc", "corp", "co"}
)
_FORMS_IN_FULL = re.compile(
    r"\b(limited( liability company)?|incorporated|corporation|общество с ограниченной ответственностью"
    r"|((публичное|закрытое|открытое) )?акционерное общество|индивидуальный предприниматель)\b"
)


def normal_id(scheme: str, value: str) -> tuple[str, str]:
    scheme = normal(scheme).replace("-", "_")
    scheme = _SCHEME_NAMES.get(scheme, scheme)
    value = normal(value)
    if scheme == "phone":
        value = re.sub(r"^8(?=\d{10}$)", "7", re.sub(r"\D", "", value)) or value
    elif scheme in TAX_SCHEMES:
        value = re.sub(r"[\s-]", "", value)
    return scheme, value


def mention_of(spelling: Spelling, namer: Namer) -> Mention:
    name = namer.hash("name", normal(spelling.name))
    pairs = [normal_id(*each) for each in spelling.ids.items()]
    for scheme, value in pairs:
        if not any(character.isalnum() for character in value):
            raise Invalid(f"the id {scheme} holds no letter or digit; leave it out if it is not known")
    ids = {scheme: namer.hash("id", scheme, value) for scheme, value in pairs}
    return Mention(id=namer.id("ent", name, *sorted(ids.values())), name=name, ids=ids)


def handles(mention: Mention) -> list[str]:
    """The hashes through which this mention can meet another."""
    return [mention.name, *(handle for scheme, handle in mention.ids.items() if scheme not in SHARED_SCHEMES)]


def connected(members: Iterable[str], links: Iterable[Sequence[str]]) -> list[set[str]]:
    groups = {member: {member} for member in members}
    for first, *others in links:
        for other in others:
            larger, smaller = sorted((groups[first], groups[other]), key=len, reverse=True)
            if larger is not smaller:
                larger |= smaller
                groups.update(dict.fromkeys(smaller, larger))
    return list({id(group): group for group in groups.values()}.values())


def entities(mentions: Sequence[Mention], merges: Iterable[Sequence[str]]) -> list[set[str]]:
    """Group mentions, from the strongest sign of identity to the weakest, in any order of arrival."""
    by_id = {mention.id: mention for mention in mentions}
    merges, known_by = list(merges), [each for mention in by_id.values() for each in handles(mention)]
    if len(by_id) == 1 or (not merges and len(set(known_by)) == len(known_by)):
        return [{each} for each in by_id]
    by_tax_id = _sharing(mentions, lambda m: [h for scheme, h in m.ids.items() if scheme in TAX_SCHEMES])
    found = connected(by_id, [*merges, *by_tax_id])
    by_other_id = _sharing(mentions, lambda mention: handles(mention)[1:])
    found = _joined(found, by_other_id, by_id, lambda scheme: scheme in TAX_SCHEMES)
    return _joined(found, _sharing(mentions, lambda mention: [mention.name]), by_id, lambda _: True)


def _sharing(mentions: Sequence[Mention], keys: Callable[[Mention], list[str]]) -> list[list[str]]:
    sharing = defaultdict(list)
    for mention in mentions:
        for key in keys(mention):
            sharing[key].append(mention.id)
    return list(sharing.values())


def _joined(
    groups: list[set[str]],
    links: list[list[str]],
    by_id: Mapping[str, Mention],
    tells_apart: Callable[[str], bool],
) -> list[set[str]]:
    """Follow each link, unless it would join groups whose ids say that they differ."""
    place = {member: index for index, group in enumerate(groups) for member in group}
    ids: list[dict[str, set[str]]] = [defaultdict(set) for _ in groups]
    for member, index in place.items():
        for scheme, handle in by_id[member].ids.items():
            if tells_apart(scheme):
                ids[index][scheme].add(handle)

    def differ(members: Iterable[str]) -> bool:
        involved = [ids[index] for index in {place[member] for member in members}]
        schemes = {scheme for each in involved for scheme in each}
        return any(not set.intersection(*(each[s] for each in involved if s in each)) for s in schemes)

    kept = [list(group) for group in groups]
    tried = connected(by_id, [*kept, *(link for link in links if not differ(link))])
    return connected(by_id, [*kept, *(list(group) for group in tried if not differ(group))])


def likeness(name: str) -> tuple[str, str]:
    """A name without script, legal form or word order, and the block in which look-alikes are sought.

    The block holds every number in the name, since "Договор 41/26" is nothing like "Договор 47/26".
    """
    words = re.findall(
        r"[a-z]+|\d+", anyascii(_FORMS_IN_FULL.sub(" ", normal(name))).lower().replace("'", "")
    )
    letters = " ".join(sorted(word for word in words if word.isalpha() and word not in _LEGAL_FORMS))
    return letters, f"{letters[:3]} {' '.join(word for word in words if word.isdigit())}"[:200]


def name_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", normal(text)) if anyascii(word) not in _LEGAL_FORMS]


def catchword(words: Sequence[str]) -> str:
    """A key that a name keeps in every grammatical case, by which it is spotted in prose."""
    return " ".join(word[:3] if word.isalpha() else word for word in words[:CATCHWORD_WORDS])[:200]


def told_apart(first: Sequence[Mapping[str, str]], second: Sequence[Mapping[str, str]]) -> bool:
    """Whether two entities' tax ids, or two documents' dates and parties, prove that they are two."""
    if any(_differ(first, second, scheme) for scheme in TAX_SCHEMES):
        return True
    return all(_differ(first, second, scheme) for scheme in (DATE_SCHEME, PARTIES_SCHEME))


def _differ(first: Sequence[Mapping[str, str]], second: Sequence[Mapping[str, str]], scheme: str) -> bool:
    ours, theirs = ({ids[scheme] for ids in side if scheme in ids} for side in (first, second))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def outside_ids(ids: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Those that people know, without the ones that only keep two documents apart."""
    return {scheme: values for scheme, values in ids.items() if scheme not in (DATE_SCHEME, PARTIES_SCHEME)}
