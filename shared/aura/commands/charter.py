"""Setting a cortex up."""

from aura.core import Core
from aura.domain import answers, policy
from aura.domain.answers import Written
from aura.domain.charter import OperationDeclaration, PredicateDeclaration, SettingsChange
from aura.domain.events.base import CHARTER
from aura.domain.names import plain


async def configure(core: Core, cortex: str, change: SettingsChange, by: str) -> Written:
    position = await core.charters.change(
        plain(cortex), CHARTER, lambda charter: charter.configure(change, by)
    )
    return Written(id=cortex, position=position)


async def declare_predicate(
    core: Core, cortex: str, name: str, declared: PredicateDeclaration, by: str
) -> Written:
    await core.charter(cortex)
    namer = core.namer(cortex)
    position = await core.charters.change(
        cortex, CHARTER, lambda charter: charter.declare_predicate(name, declared, by, namer)
    )
    return Written(id=name, position=position)


async def declare_operation(
    core: Core, cortex: str, name: str, declared: OperationDeclaration, by: str
) -> Written:
    await core.charter(cortex)
    position = await core.charters.change(
        cortex, CHARTER, lambda charter: charter.declare_operation(name, declared, by)
    )
    return Written(id=name, position=position)


async def set_policy(core: Core, cortex: str, cedar: str, by: str) -> Written:
    await core.charter(cortex)
    policy.parsed(cedar)
    return Written(
        position=await core.charters.change(cortex, CHARTER, lambda charter: charter.set_policy(cedar, by))
    )


async def described(core: Core, cortex: str) -> answers.Charter:
    charter = await core.charter(cortex)
    return answers.Charter(
        name=cortex,
        settings=charter.settings.model_dump(),
        predicates={
            each.content.name: each.model_dump(include={"cardinality", "type", "protected"})
            | {"description": each.content.description}
            for each in charter.predicates.values()
        },
        # A webhook's URL is often its only secret, so readers do not get the adapter's settings.
        operations={name: each.model_dump(exclude={"settings"}) for name, each in charter.operations.items()},
        policy=charter.cedar,
        policy_version=charter.policy_version,
    )
