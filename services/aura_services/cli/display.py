"""Answers as people read them in a terminal."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from rich.text import Text
from rich.tree import Tree

from aura import api
from aura.domain.knowledge.claim_text import claim_line, clause_text, moment_text, place_text, value_text
from aura.domain.knowledge.entities import DATE_SCHEME, outside_ids
from aura.language.text import canonical, shortened
from aura_services.cli.options import console, safe, say
from aura_services.cli.tables import command_for

if TYPE_CHECKING:
    from aura.llm.replay import Difference

_STYLES = {"held": "green", "disputed": "red", "open": "red", "unknown": "yellow"}


def _brief(text: str, longest: int = 240) -> str:
    return shortened(" ".join(text.split()), longest)


def _values(answer: api.Belief | api.Stretch) -> str:
    def said(side: api.Side) -> str:
        shaken = [flag.replace("_", " ") for flag in side.flags if flag != "unconfirmed"]
        return value_text(side.value) + f" [{', '.join(shaken)}]" * bool(shaken)

    values = [*map(said, answer.values), *(f"not {said(side)}" for side in answer.denied)]
    return (" vs " if answer.status == "disputed" else ", ").join(values)


def _evidence(claim: api.Claim, indent: str, zone: ZoneInfo) -> None:
    for evidence in claim.evidence:
        say(
            f"{indent}“{_brief(evidence.quote)}”"
            + f" ({clause_text(evidence.clause or '')})" * bool(evidence.clause)
        )
    source = "".join(
        f", {place_text(each.place)}" if each.place else f", signal {each.signal}"
        for each in claim.evidence[:1]
    )
    confirmed = f", confirmed by {claim.confirmed_by}" * bool(claim.confirmed_by)
    if claim.correction_by and claim.said_at:
        source, confirmed = f"corrected by {claim.correction_by} on {moment_text(claim.said_at, zone)}", ""
    elif not source.startswith(f", {claim.origin_label}"):
        source = claim.origin_label + source
    since = f", since {moment_text(claim.holds_from, zone)}" if claim.holds_from else ""
    say(f"{indent}{source.removeprefix(', ')}, {claim.id}{since}{confirmed}", "dim")
    if marks := [*claim.flags, *(["retracted"] if claim.retracted else [])]:
        say(f"{indent}{', '.join(marks).replace('_', ' ')}", "yellow" if marks == ["unconfirmed"] else "red")


def refused_reading(found: api.RefusedReading, _: ZoneInfo) -> None:
    say(f"{place_text(found.place) if found.place else found.signal}: {found.reason}", "yellow")
    say(f"  {found.id}  {_brief(canonical(found.proposal))}", "dim")


def claim(found: api.Claim, zone: ZoneInfo, indent: str = "") -> None:
    say(f"{indent}{claim_line(found, zone)}")
    _evidence(found, f"{indent}  ", zone)


def belief(found: api.Belief, zone: ZoneInfo) -> None:
    mode = "" if found.mode == "stated" else f" ({found.mode})"
    answer = f"{_values(found)} ({found.status})" if found.status != "unknown" else "unknown"
    subject = found.subject_name if found.subject.startswith("ent_") and found.subject_name else found.subject
    say(
        f"{subject}, {found.predicate}{mode} on {moment_text(found.valid_at, zone)}: {answer}",
        _STYLES[found.status],
    )
    for side in (*found.values, *found.denied):
        for each in side.claims:
            _evidence(each, "  ", zone)
    _more(found.next)


def _more(cursor: str | None) -> None:
    if cursor:
        say(f"There is more: add --cursor {cursor}", "dim")


def history(found: api.History, zone: ZoneInfo) -> None:
    say(found.predicate + ("" if found.mode == "stated" else f" ({found.mode})"), "bold")
    for era in found.eras:
        say(f"  known from {moment_text(era.recorded_at, zone)} (position {era.position})", "dim")
        for band in era.bands:
            values = [*band.values, *(f"not {each}" for each in band.denied)]
            period = f"{moment_text(band.start, zone)} → {moment_text(band.end, zone) if band.end else '…'}"
            say(
                f"    {period}: {(' vs ' if band.status == 'disputed' else ', ').join(values)}",
                _STYLES[band.status],
            )


def stretch(found: api.Stretch, zone: ZoneInfo) -> None:
    claims = [each for side in (*found.values, *found.denied) for each in side.claims]
    origins = dict.fromkeys(each.origin_label for each in claims)
    end = moment_text(found.end, zone) if found.end else "…"
    say(
        f"{moment_text(found.start, zone)} → {end:10}  {found.status:8}  {_values(found)}  "
        f"[{', '.join(origins)}]" + "  unconfirmed" * any("unconfirmed" in each.flags for each in claims),
        _STYLES[found.status],
    )


def _remark_text(remark: api.Remark) -> str:
    details, why = remark.details, f": {remark.reason}" if remark.reason else ""
    if "policy_version" in details:
        why += f" (version {details['policy_version']}, rule {', '.join(details['rules']) or 'none'})"
    return f"{remark.event} by {remark.by}{why}"


def _remark(remark: api.Remark, zone: ZoneInfo) -> None:
    say(f"  {moment_text(remark.recorded_at, zone)}  {_remark_text(remark)}", "dim")


def contradiction(found: api.Contradiction, zone: ZoneInfo) -> None:
    say(f"{found.id}: {found.state}, from {moment_text(found.start, zone)}", _STYLES.get(found.state))
    for side in found.sides:
        claim(side, zone, "  ")
    for remark in filter(None, [found.report, found.resolution]):
        _remark(remark, zone)


def change(found: api.Change, zone: ZoneInfo) -> None:
    by = f" by {found.by}" if found.by else ""
    say(
        f"{moment_text(found.recorded_at, zone)}  "
        f"{found.kind}{by}{f': {found.reason}' if found.reason else ''}  {found.id}",
        "bold",
    )
    for each in found.claims:
        say(f"  {claim_line(each, zone)}")
    for each in found.replaces:
        say(f"  in place of {claim_line(each, zone)}", "dim")


def entity_name(found: api.EntityName, _: ZoneInfo) -> None:
    others = [
        *found.aliases[1:],
        *(f"dated {day}" for day in found.ids.get(DATE_SCHEME, ())),
        *(f"{scheme}:{value}" for scheme, values in outside_ids(found.ids).items() for value in values),
    ]
    say(found.name + f" ({'; '.join(others)})" * bool(others) + f"  {found.id}", "bold")


def entity(found: api.Entity, zone: ZoneInfo) -> None:
    entity_name(found, zone)
    for each in found.beliefs:
        belief(each, zone)
    for remark in found.merges:
        _remark(remark.model_copy(update={"event": f"{remark.event} {remark.details['merge']}"}), zone)
    _more(found.next)


def suggestion(found: api.Suggestion, _: ZoneInfo) -> None:
    say(f"{found.similarity:.2f}  " + "  ~  ".join(f"{each.name} ({each.id})" for each in found.entities))


def graph(found: api.Graph, _: ZoneInfo) -> None:
    names = {each.id: each.name for each in found.entities}
    for edge in found.edges:
        say(
            f"{names[edge.source]} ─{edge.predicate}→ {names[edge.target]}  ({edge.status})",
            _STYLES[edge.status],
        )
    if found.next:
        _more(found.next)
    else:
        say("There is more than is shown." if found.truncated else "" if found.edges else "No connection.")


def _node(node: api.Node, relation: str) -> Text:
    label = Text(f"{relation} " if relation else "", "dim")
    label.append(f"{node.kind} ", "bold not dim").append(safe(_brief(node.text, 160)), "not dim")
    label.append(safe(f"  {node.id}"))
    if node.flags:
        label.append(f"  {', '.join(node.flags).replace('_', ' ')}", "red not dim")
    if node.kind == "action":
        label.append(
            safe(f"\nproposed by {node.details['proposed_by']}: {node.details['reason'] or 'erased'}")
        )
        for step in map(api.Remark.model_validate, node.details["steps"]):
            if step.event in ("action.approved", "action.authorized", "action.denied"):
                label.append(safe(f"\n{_remark_text(step)}"))
    for evidence in map(api.Evidence.model_validate, node.details.get("evidence", ())):
        origin = node.details["origin_label"]
        place = f", {place_text(evidence.place)}" if evidence.place else ""
        label.append(safe(f"\n“{_brief(evidence.quote)}” ({origin}{place})"), "cyan not dim")
    return label


def provenance(found: api.Provenance, down: bool) -> None:
    nodes, onward = {node.id: node for node in found.nodes}, defaultdict(list)
    for link in found.links:
        start, end = (link.dependent, link.premise) if down else (link.premise, link.dependent)
        upward = "in place of" if link.relation == "replaced_by" else ""
        onward[start].append(
            (link.relation.replace("evidence", "quoted from").replace("_", " ") if down else upward, end)
        )
    tree = Tree(_node(nodes[found.id], ""))
    growing, seen = [(found.id, tree)], {found.id}
    for thing, branch in growing:
        for relation, other in onward[thing]:
            if other not in seen:
                seen.add(other)
                growing.append((other, branch.add(_node(nodes[other], relation))))
            elif relation not in ("read", "side", "disputed in", "outcome of", "led to"):
                branch.add(Text(safe(f"{relation} {nodes[other].kind} {other}".strip()), "dim"))
    console().print(tree)
    if found.truncated:
        say("There is more than is shown.")


def signal_line(found: api.Signal, _: ZoneInfo, longest: int = 80) -> None:
    say(
        f"{found.id}: {found.status}, from {found.origin or 'an erased origin'}, {len(found.claims)} claims"
        + f", {found.refused} refused (see `aura refusals`)" * bool(found.refused),
        "bold",
    )
    for line in filter(None, [found.text and shortened(found.text, longest), found.cause]):
        say(f"  {line}")


def signal(found: api.Signal, zone: ZoneInfo) -> None:
    signal_line(found, zone, longest=len(found.text or ""))
    if found.place:
        say(f"  from {place_text(found.place)} ({found.place.file})", "dim")
    if document := found.document:
        amends = f", amends {document.amends.name}" if document.amends else ""
        say(f"  read as {document.subject.name}, dated {document.date or 'by its signal'}{amends}", "dim")


def rejection(found: api.Rejection, _: ZoneInfo) -> None:
    say(f"{found.id}: {found.detail or found.cause}", "bold")
    say(f"  {_brief(found.body or '(erased)')}")


def action(found: api.Action, zone: ZoneInfo) -> None:
    say(f"{found.id}: {found.operation}, {found.state}", "bold")
    if found.arguments is None:
        say("  its arguments and reason were erased")
    else:
        say(f"  arguments: {canonical(found.arguments)}\n  reason: {found.reason}")
    say(f"  proposed by: {found.proposed_by}")
    say(f"  premises: {', '.join([*found.premises, *found.flags]) or 'none'}\n  digest: {found.digest}")
    for step in found.steps:
        _remark(step, zone)


def trial(found: api.Trial, _: ZoneInfo) -> None:
    changed, rules = found.was != found.would, f" ({', '.join(found.rules)})" if found.rules else ""
    verdict = f"{found.was} → {found.would}" if changed else f"{found.would}, as before"
    say(f"{found.id} {found.operation}: {verdict}: {found.reason}{rules}", "yellow" if changed else None)


def _schedule(kept: dict[str, Any]) -> str:
    if counted := kept.get("due_from"):
        way = next((each for each in ("before", "after") if each in counted), None)
        return f"{counted[way]} {way} {counted['predicate']}" if way else f"on {counted['predicate']}"
    return f"{kept['repeat']} from {kept['from']}" if "repeat" in kept else kept.get("day", "")


def item(found: api.Item, zone: ZoneInfo) -> None:
    details, day = found.details or {}, found.due and moment_text(found.due, zone).removesuffix(" 23:59")
    marks = [
        "paid" if getattr(found, "status", "") == "paid" else found.outcome or found.state,
        not found.due and _schedule(details.get("schedule", {})),
        " vs ".join(map(value_text, getattr(found, "amounts", ()))),
        (paid := getattr(found, "paid", None)) and f"received {value_text(paid)}",
        "debtor" in details and f"{details['debtor']} owes {details['creditor']}",
        found.probability is not None and f"probability {found.probability}",
        day and f"{'OVERDUE since' if found.overdue else 'due'} {day}",
        *found.flags,
    ]
    say(
        f"{found.kind}: {found.text}  ({', '.join(str(each) for each in marks if each)})  {found.id}",
        "red" if found.overdue else None,
    )


def state(found: api.WorkingState, zone: ZoneInfo) -> None:
    say(f"At position {found.position}. Identity: {found.settings.get('identity') or 'none'}", "bold")
    for each in found.items:
        item(each, zone)
    for cursor in found.cursors:
        say(f"waiting: {cursor.id}, {cursor.delivered} of {cursor.length} characters read", "dim")
    for parked in found.parked:
        say(f"parked: {parked}, until `aura retry`", "yellow")


def state_change(found: api.StateChange, zone: ZoneInfo) -> None:
    say(f"From position {found.since} to {found.position}:", "bold")
    for name, (before, after) in found.settings.items():
        say(f"{name}: {before!r} → {after!r}")
    for title, changed in (("Opened", found.opened), ("Accepted", found.accepted), ("Closed", found.closed)):
        if changed:
            say(title, "bold")
        for each in changed:
            item(each, zone)
    for cursor in found.delivered:
        say(f"read: {cursor.id}, up to {cursor.delivered} of {cursor.length} characters", "dim")


def calibration(found: api.Calibration, _: ZoneInfo) -> None:
    say(f"{found.model}: Brier score {found.brier:.3f} over {found.resolved} predictions", "bold")
    for each in found.bins:
        say(f"  said {each.predicted:.0%}, happened {each.observed:.0%} ({each.count})")


def reply(found: api.Reply, _: ZoneInfo) -> None:
    say(found.answer, _STYLES.get(found.status, "bold"))
    for quote in found.quotes:
        say(f"  “{_brief(quote.quote)}”")
        say(
            f"  {quote.origin_label or quote.origin}, signal {quote.signal}"
            + ", unconfirmed" * quote.unconfirmed,
            "dim",
        )
    if found.query:
        say(f"Query: {command_for(found.query)}", "dim")
    for notice in found.notices:
        say(f"Partial: {notice}", "yellow")
    if found.unread and found.status != "no_evidence" and not found.query:
        say(f"Signals still unread: {found.unread}.", "yellow")


def difference(found: "Difference") -> None:
    say(
        f"{found.tick}, made by {found.model}: {found.failure or f'{len(found.same)} decisions the same'}",
        "bold",
    )
    for mark, lines, style in (
        ("-", found.only_then, "red"),
        ("+", found.only_now, "green"),
        ("refused:", found.refused, "yellow"),
    ):
        for line in lines:
            say(f"  {mark} {line}", style)


def refusals(refused: Sequence[dict[str, object]]) -> None:
    for each in refused:
        say(f"  refused {_brief(canonical(each['proposal']), 200)}\n    because {each['reason']}", "yellow")


def tick_line(found: api.Tick, zone: ZoneInfo) -> None:
    tokens = found.usage["prompt_tokens"] + found.usage["completion_tokens"]
    say(
        f"{moment_text(found.recorded_at, zone)}  {found.id}  {found.model}: {len(found.accepted)} accepted, "
        f"{tokens} tokens, {found.usage['seconds']:.1f} s"
    )
    refusals(found.refusals or ())


def tick(found: api.InspectedTick, zone: ZoneInfo) -> None:
    tick_line(found, zone)
    say("View, as it was:" if found.intact else "View, which no longer matches its hash:", "bold")
    say(found.text)
    say("Reply:", "bold")
    say(found.reply or "(erased)")


def audit_entry(entry: api.AuditEntry, zone: ZoneInfo) -> None:
    about = [" ".join(str(each[key]) for key in ("id", "cause") if key in each) for each in entry.items[:3]]
    more = f" and {len(entry.items) - 3} more" if len(entry.items) > 3 else ""
    say(
        f"{entry.position:>7}  {entry.recorded_at.astimezone(zone):%Y-%m-%d %H:%M:%S}  {entry.name:26} "
        f"{', '.join(about)}{more}"
    )
