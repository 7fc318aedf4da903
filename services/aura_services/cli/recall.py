"""Commands that search, and that teach the search."""

from typing import TYPE_CHECKING, Annotated

import typer

from aura.errors import Invalid
from aura_services.cli.options import AsJson, CortexName, KnownAt, ValidAt, say, session, times

if TYPE_CHECKING:
    from aura.api import Hits, Ranking, Tuning

app = typer.Typer()


def _figures(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.3g}" for name, value in figures.items())


def _hits(found: "Hits", explain: bool) -> None:
    from aura.domain.knowledge.claim_text import place_text
    from aura.language.text import shortened

    if found.dates:
        say(f"Understood as about {', '.join(found.dates)}.", "dim")
    for hit in found.items:
        say(shortened(" ".join(f"{hit.speaker + ': ' if hit.speaker else ''}{hit.text}".split()), 300))
        where = place_text(hit.place) if hit.place else f"signal {hit.signal}"
        say(f"  {hit.kind} {hit.id}, {where}, score {hit.score:.3f}", "dim")
        if hit.flags:
            say(
                f"  {', '.join(hit.flags).replace('_', ' ')}",
                "yellow" if hit.flags == ["unconfirmed"] else "red",
            )
        if explain:
            say(f"  {_figures(hit.parts)}", "dim")
    if not found.items:
        say("Nothing found.")
    for notice in found.notices:
        say(notice, "yellow")
    if found.unembedded:
        say(f"Passages that wait for a vector, and are found by words alone: {found.unembedded}.", "dim")


@app.command()
def search(
    query: str,
    k: Annotated[int | None, typer.Option("--k", "-k", help="The most hits. Default: 10.")] = None,
    kind: Annotated[str | None, typer.Option(help="passage or claim")] = None,
    budget: Annotated[
        int | None, typer.Option(help="Give the best hits that fit in this many tokens.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(help="Leave a channel, or the reranker, out.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the parts of each score.")] = False,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Find passages and claims by words, meaning, dates and the entity graph."""
    with session(cortex, as_json) as here:
        found = here.cortex.search(
            query, k=k, kind=kind, budget=budget, without=without or (), **times(valid_at, known_at)
        )
        here.show(found, lambda hits, _: _hits(hits, explain))


@app.command()
def mark(
    query: str,
    hit: Annotated[str, typer.Argument(help="A hit's id, as `aura search` shows it.")],
    useful: Annotated[bool, typer.Option("--useful/--useless")] = True,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Say whether a hit was of use for a query. `aura tune` learns from it."""
    with session(cortex, as_json) as here:
        here.done("Marked", here.cortex.mark(query, hit, useful=useful))


def _tuning(report: "Tuning", _: object) -> None:
    say(f"Examples: {report.examples}.")
    if report.held_out:
        say(
            f"Quality on the latest {report.held_out}, which were not fitted: "
            f"{report.quality_in_force} in force, {report.quality_fitted} fitted."
        )
    if report.weights:
        say(f"Proposed {report.id}: {_figures(report.weights)}")
    say(report.advice, "yellow" if report.degraded else None)


def _ranking(ranking: "Ranking", _: object) -> None:
    say(f"In force ({ranking.id or 'built in'}): {_figures(ranking.weights)}")
    for id, weights in ranking.proposed.items():
        say(f"Proposed {id}: {_figures(weights)}")


@app.command()
def tune(
    approve: Annotated[str | None, typer.Option(metavar="ID", help="Apply proposed weights.")] = None,
    rollback: Annotated[bool, typer.Option("--rollback", help="Restore the weights before these.")] = False,
    show: Annotated[
        bool, typer.Option("--show", help="Show the weights in force, and those proposed.")
    ] = False,
    reason: Annotated[str, typer.Option(help="Why they are rolled back.")] = "Rolled back by hand",
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Fit the ranking's weights to what ticks cited and people marked. They apply once approved."""
    if bool(approve) + rollback + show > 1:
        raise Invalid("give only one of --approve, --rollback and --show")
    with session(cortex, as_json) as here:
        if approve:
            here.done("Approved", here.cortex.approve_weights(approve))
        elif rollback:
            here.done("Rolled back", here.cortex.roll_back_weights(reason))
        elif show:
            here.show(here.cortex.weights(), _ranking)
        else:
            here.show(here.cortex.tune(), _tuning)
