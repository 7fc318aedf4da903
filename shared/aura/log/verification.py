"""Checks every signature and object, and each cortex's hash chain against its seals."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256

from aura.domain.events.base import SEALS, TRUST
from aura.domain.events.files import FileStored
from aura.domain.events.installation import ChainSealed
from aura.log.broker import Broker, Stored
from aura.log.chain import Chain
from aura.log.envelope import NoCommit, Unreadable
from aura.log.layout import LOG
from aura.log.objects import get_object
from aura.log.reader import LogCommit, Reader, TooLate
from aura.log.seals import KeptSeals


@dataclass
class Report:
    commits: int = 0
    sealed_to: dict[str, int] = field(default_factory=dict)
    quarantined: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@dataclass
class _History:
    chain: Chain = field(default_factory=Chain)
    unsealed: dict[int, str] = field(default_factory=dict)
    sealed_to: int = 0


class _Walk:
    def __init__(self, broker: Broker, reader: Reader) -> None:
        self._broker, self._reader = broker, reader
        self._histories: dict[tuple[str, int], _History] = defaultdict(_History)  # by cortex and stay
        self.report = Report()

    async def step(self, stored: Stored) -> LogCommit | None:
        commit = None
        try:
            commit = await self._reader.open(stored)
            history = self._histories[commit.cortex, commit.stay.since]
            history.chain.extend(commit)
            self.report.commits += 1
            self._seals(commit, history)
            for event, _ in commit.entries:
                for part in event.parts if isinstance(event, FileStored) else ():
                    await get_object(self._broker, part)
        except TooLate:
            pass
        except NoCommit as cause:
            # A damaged certificate voids the very seals that would show the damage.
            proof = commit is None and stored.subject.endswith((f".{TRUST}", f".{SEALS}"))
            findings = self.report.faults if proof else self.report.quarantined
            findings.append(f"position {stored.position} on {stored.subject}: {cause}")
        except Unreadable as cause:
            self.report.faults.append(f"position {stored.position}: {cause}")
        return commit

    def _seals(self, commit: LogCommit, history: _History) -> None:
        cortex, links, proven = commit.cortex, history.unsealed, history.sealed_to
        links[commit.position] = history.chain.hash
        for seal in (event for event, _ in commit.entries if isinstance(event, ChainSealed)):
            if links.get(seal.position) == seal.chain:
                history.sealed_to = seal.position
                history.unsealed = {at: link for at, link in links.items() if at >= seal.position}
                if not commit.stay.ended:
                    self.report.sealed_to[cortex] = seal.position
            elif seal.position >= proven:  # an older one, from a slower replica, adds nothing
                self.report.faults.append(
                    f"the history of {cortex} does not match its seal at position {commit.position}: "
                    f"a commit after position {proven} was changed, removed or moved"
                )


async def verify(broker: Broker, reader: Reader, root_key: str, kept: KeptSeals | None = None) -> Report:
    walk, end, last = _Walk(broker, reader), await broker.end_of(LOG), 0
    faults, seals = walk.report.faults, kept.seals if kept else []
    if kept and kept.root_key != root_key:
        with suppress(Unreadable):  # the walk reports it
            await reader.trust.read(end)
        if not (seals := [each for each in seals if kept.root_key in reader.trust.stays.roots(each.cortex)]):
            faults.append("the kept seals are of an installation with another root key")
    expected = {(each.cortex, each.position): sha256(each.message.encode()).hexdigest() for each in seals}
    async for stored in broker.scan(LOG, "aura.log.>"):
        if stored.position != last + 1:
            faults.append(f"positions {last + 1} to {stored.position - 1} are missing from the log")
        last = stored.position
        if (commit := await walk.step(stored)) and expected.get(
            (commit.cortex, commit.position)
        ) == commit.digest:
            del expected[commit.cortex, commit.position]
        if last >= end:
            break
    if last < end:
        faults.append(f"positions {last + 1} to {end} are missing from the log")
    faults += [
        f"the kept seal of {cortex} is not at position {position}: "
        + (
            f"the log was cut, and ends at {last}"
            if reader.trust.stays.now(cortex).sequence_for(position) > last
            else "the log was rewritten"
        )
        for cortex, position in expected
    ]
    return walk.report
