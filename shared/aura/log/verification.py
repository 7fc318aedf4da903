"""Checks every signature, and each cortex's hash chain against its seals."""

from dataclasses import dataclass, field

from aura.domain.events.installation import ChainSealed
from aura.log.broker import Broker
from aura.log.chain import Chain
from aura.log.envelope import NoCommit, Unreadable
from aura.log.layout import LOG
from aura.log.reader import Reader


@dataclass
class Report:
    commits: int = 0
    sealed_to: dict[str, int] = field(default_factory=dict)
    quarantined: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


async def verify(broker: Broker, reader: Reader) -> Report:
    report = Report()
    chains: dict[str, Chain] = {}
    hashes: dict[tuple[str, int], str] = {}
    end, last = await broker.end_of(LOG), 0
    async for stored in broker.scan(LOG, "aura.log.>"):
        if stored.position != last + 1:
            report.faults.append(f"positions {last + 1} to {stored.position - 1} are missing from the log")
        last = stored.position
        try:
            commit = await reader.open(stored)
            chain = chains.setdefault(commit.cortex, Chain())
            chain.extend(commit)
        except NoCommit as cause:
            report.quarantined.append(f"position {last} on {stored.subject}: {cause}")
            continue
        except Unreadable as cause:
            report.faults.append(f"position {last}: {cause}")
            continue
        report.commits += 1
        hashes[commit.cortex, last] = chain.hash
        for seal in (entry.event for entry in commit.entries if isinstance(entry.event, ChainSealed)):
            if hashes.get((commit.cortex, seal.position)) == seal.chain:
                report.sealed_to[commit.cortex] = seal.position
            else:
                report.faults.append(
                    f"the history of {commit.cortex} does not match its seal at position {last}"
                )
    if last < end:
        report.faults.append(f"positions {last + 1} to {end} are missing from the log")
    return report
