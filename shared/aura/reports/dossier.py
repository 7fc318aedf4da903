"""One entity as of one date, as a document."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import TypeAdapter

from aura.api import Belief, Claim, Contradiction, Entity, Evidence, Node, Page, Remark, Stretch
from aura.domain.knowledge.claim_text import moment_text, place_text
from aura.domain.knowledge.origins import is_made_up
from aura.messages.translation import Language
from aura.reports.local_forms import date_in, value_in, words_of
from aura.store.knowledge import Knowledge
from aura.store.queries import beliefs, commits, contradictions, entities, graph, held_values, provenance
from aura.store.queries.claim_ids import built_on, latest_about, overruled_among
from aura.store.queries.claims import claims_by_id
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on
from aura.store.queries.timelines import timeline
from aura.store.reality import Matter

Format = Literal["html", "markdown"]

MOST_ROWS = 2000
_MOMENT = TypeAdapter(datetime)


@dataclass(frozen=True)
class Dossier:
    cortex: str
    zone: ZoneInfo
    valid_at: datetime
    known_at: datetime
    position: int
    chain: str
    entity: Entity
    histories: list[
        tuple[Claim, list[Stretch]]
    ]  # a claim that names the predicate and mode, and their timeline
    contradictions: list[Contradiction]
    decisions: list[Node]
    claims: dict[str, Claim]
    incoming: list[Claim]  # believed claims of other entities whose value is this one
    marks: dict[str, list[str]]
    retractions: dict[str, Remark]
    truncated: bool


async def gathered(known: Knowledge, subject: str) -> Dossier:
    found, everything = await entities.require(known, subject), Slice(0, MOST_ROWS)
    timelines = [await _timeline(known, matter) for matter in await beliefs.matters_of(known, found)]
    disputes = await contradictions.contradictions(known, everything, mentions=found.members)
    entity = await beliefs.entity(known, subject, everything)
    recent = await latest_about(known, found.members, MOST_ROWS + 1)
    histories = [(_claims_in(page.items[0])[0], page.items) for page in timelines if page.items]
    claims = await claims_by_id(known, reversed(recent))
    claims |= {
        claim.id: claim for _, stretches in histories for each in stretches for claim in _claims_in(each)
    }
    claims |= {claim.id: claim for belief in entity.beliefs for claim in _claims_in(belief)}
    claims |= {claim.id: claims.get(claim.id, claim) for each in disputes.items for claim in each.sides}
    around = await graph.edges(known, subject, 1, everything)
    edges = [edge for edge in around.edges if edge.target == found.id]
    incoming = await claims_by_id(known, (claim for edge in edges for claim in edge.claims))
    claims |= incoming
    marks = await _marks(known, claims, histories, disputes.items, all(not page.next for page in timelines))
    decisions: dict[str, Node] = {}
    for premise in await built_on(known, claims):
        nodes = (await provenance.impact(known, premise)).nodes
        decisions |= {
            node.id: node for node in nodes if node.kind not in ("claim", "signal", "tick", "contradiction")
        }
    position, known_at, chain = await commits.last_commit(known)
    return Dossier(
        cortex=known.cortex,
        zone=known.zone,
        valid_at=known.valid_at,
        known_at=known_at,
        position=position,
        chain=chain,
        entity=entity,
        histories=histories,
        contradictions=disputes.items,
        decisions=sorted(decisions.values(), key=lambda node: (node.position or 0, node.id)),
        claims=claims,
        incoming=list(incoming.values()),
        marks=marks,
        retractions={
            each.id: (await remarks_on(known, [each.id]))[-1] for each in claims.values() if each.retracted
        },
        truncated=len(recent) > MOST_ROWS
        or any([disputes.next, entity.next, around.next, *(page.next for page in timelines)]),
    )


async def _timeline(known: Knowledge, matter: Matter) -> Page[Stretch]:
    """A belief with more values than a dossier lists has none, and counts as cut."""
    if len(await held_values.at_valid_time(known, matter, MOST_ROWS)) == MOST_ROWS:
        return Page(items=[], next="cut")
    return await timeline(known, matter, Slice(0, MOST_ROWS))


async def _marks(
    known: Knowledge,
    claims: dict[str, Claim],
    histories: list[tuple[Claim, list[Stretch]]],
    disputes: list[Contradiction],
    is_whole: bool,
) -> dict[str, list[str]]:
    """What has become of each claim, from what the dossier has gathered anyway."""
    overruled = await overruled_among(known, claims)
    believed = {claim.id for _, stretches in histories for each in stretches for claim in _claims_in(each)}
    disputed = {claim for each in disputes if each.state == "open" for claim in each.claims}
    # Where a timeline is cut, a claim may be believed in the part that is left out.
    accounted_for = {*believed, *disputed, *overruled} if is_whole else set(claims)
    return {
        id: [
            *["disputed"] * (id in disputed),
            *["overruled"] * (id in overruled and id not in disputed),
            *claim.flags,
            *["replaced"] * (id not in accounted_for and not claim.retracted and claim.type != "entity"),
        ]
        for id, claim in claims.items()
    }


def _claims_in(answer: Stretch | Belief) -> list[Claim]:
    return [claim for side in (*answer.values, *answer.denied) for claim in side.claims]


def _summary(node: Node) -> str:
    if node.kind != "action":
        return node.text
    arguments = ", ".join(f"{name}: {value}" for name, value in (node.details["arguments"] or {}).items())
    return f"{node.details['operation']} ({arguments})" if arguments else str(node.details["operation"])


def _as_markdown_text(value: object) -> str:
    """Users' text stays text: it can open no link, tag, cell or heading."""
    return re.sub(r"([\\`*_\[\]<>|#~!&$])", r"\\\1", " ".join(str(value).split()))


def rendered(dossier: Dossier, form: Format, language: Language) -> str:
    words = words_of(language)
    environment = Environment(
        loader=PackageLoader("aura.reports"),
        autoescape=form == "html",
        finalize=None if form == "html" else _as_markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    numbers = {claim: number for number, claim in enumerate(dossier.claims, 1)}

    def when(moment: datetime | str | None, precision: str = "day") -> str:
        if not moment:
            return "—"
        return date_in(language, moment_text(_MOMENT.validate_python(moment), dossier.zone, precision))

    def document(evidence: Evidence) -> str:
        if evidence.place:
            return place_text(evidence.place, words)
        return "" if is_made_up(evidence.signal) else evidence.signal

    environment.filters |= {
        "value": lambda claim: value_in(language, claim.value, claim.type),
        "fact": lambda predicate: words["facts"].get(predicate, predicate),
        "when": when,
        "document": document,
        "numbers": lambda claims: [
            numbers[each] for each in (getattr(c, "id", c) for c in claims) if each in numbers
        ],
        "summary": _summary,
        "word": lambda key: words["terms"].get(key, key),
    }
    template = environment.get_template(f"dossier.{'html' if form == 'html' else 'md'}")
    return template.render(d=dossier, w=words, language=language)
