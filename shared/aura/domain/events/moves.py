"""The steps of a cortex's move between two installations. Only a root writes them, each in its own log."""

from aura.domain.events.base import TRUST, Event, Record


class MoveStep(Event):
    topics = (TRUST,)
    id: str  # the same in both logs
    cortex: str


class MoveBegun(MoveStep, name="move.begun"):
    """From here on, this log takes no commit of the cortex."""

    peer: str  # the other installation's root key
    leaving: bool


class MoveCancelled(MoveStep, name="move.cancelled"):
    pass


class NamingKey(Record):
    key: str


class MoveCopying(MoveStep, name="move.copying"):
    """The cortex's commits follow. They take the place of whatever this log had under its name."""

    position: int  # the last that the source gave out
    roots: tuple[str, ...]  # of each installation that the cortex has been in
    signers: dict[str, tuple[str, ...]]  # the keys that they certified, each with its events
    content: NamingKey


class MoveArrived(MoveStep, name="move.arrived"):
    position: int  # of the last commit that was copied
    sequence: int  # of its copy


class MoveLeft(MoveStep, name="move.left"):
    """The cortex's commits in this log no longer count, and their keys may be destroyed."""
