"""Checks every signature and object, and each cortex's hash chain against its seals."""

from collections import defaultdict
from dataclasses import dataclass, field

from aura.domain.events.base import SEALS, TRUST
from aura.domain.events.files import FileStored
from aura.domain.events.installation import ChainSealed
from aura.log.broker import Broker, Stored
from aura.log.chain import Chain
from aura.log.envelope import NoCommit, Unreadable
from aura.log.layout import LOG
from aura.log.objects import get_object
from aura.log.reader import LogCommit, Reader
from aura.log.seals import KeptSeals


@dataclass
class Report:
    commits: int = 0
    sealed_to: dict[str, int] = field(default_factory=dict)
    quarantined: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class _Walk:
    def __init__(self, broker: Broker, reader: Reader) -> None:
        self._broker, self._reader = broker, reader
        self._chains: dict[str, Chain] = defaultdict(Chain)
        self._unsealed: dict[str, dict[int, str]] = defaultdict(dict)
        self.report = Report()

    async def step(self, stored: Stored) -> None:
        commit = None
        try:
            commit = await self._reader.open(stored)
            self._chains[commit.cortex].extend(commit)
            self.report.commits += 1
            self._seals(commit)
            for event, _ in commit.entries:
                for part in event.parts if isinstance(event, FileStored) else ():
                    await get_object(self._broker, part)
        except NoCommit as cause:
            # A damaged certificate voids the very seals that would show the damage.
            proof = commit is None and stored.subject.endswith((f".{TRUST}", f".{SEALS}"))
            findings = self.report.faults if proof else self.report.quarantined
            findings.append(f"position {stored.position} on {stored.subject}: {cause}")
        except Unreadable as cause:
            self.report.faults.append(f"position {stored.position}: {cause}")

    def _seals(self, commit: LogCommit) -> None:
        cortex, links = commit.cortex, self._unsealed[commit.cortex]
        links[commit.position] = self._chains[cortex].hash
        proven = self.report.sealed_to.get(cortex, 0)
        for seal in (event for event, _ in commit.entries if isinstance(event, ChainSealed)):
            if links.get(seal.position) == seal.chain:
                self.report.sealed_to[cortex] = seal.position
                self._unsealed[cortex] = {at: link for at, link in links.items() if at >= seal.position}
            elif seal.position >= proven:  # an older one, from a slower replica, adds nothing
                self.report.faults.append(
                    f"the history of {cortex} does not match its seal at position {commit.position}: "
                    f"a commit after position {proven} was changed, removed or moved"
                )


async def verify(broker: Broker, reader: Reader, root_key: str, kept: KeptSeals | None = None) -> Report:
    walk, end, last = _Walk(broker, reader), await broker.end_of(LOG), 0
    faults, expected = walk.report.faults, {each.position: each for each in (kept.seals if kept else ())}
    if kept and kept.root_key != root_key:
        faults.append("the kept seals are of an installation with another root key")
    async for stored in broker.scan(LOG, "aura.log.>"):
        if stored.position != last + 1:
            faults.append(f"positions {last + 1} to {stored.position - 1} are missing from the log")
        last = stored.position
        await walk.step(stored)
        if last in expected and expected[last].message.encode() == stored.data:
            del expected[last]
        if last >= end:
            break
    if last < end:
        faults.append(f"positions {last + 1} to {end} are missing from the log")
    faults += [
        f"the kept seal of {seal.cortex} is not at position {position}: "
        + (f"the log was cut, and ends at {last}" if position > last else "the log was rewritten")
        for position, seal in expected.items()
    ]
    return walk.report
