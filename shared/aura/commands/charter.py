"""Setting a cortex up."""

from collections.abc import Callable, Sequence

from pydantic import TypeAdapter

from aura import api
from aura.adapters.registry import adapter_named
from aura.api import Written
from aura.core import Core
from aura.domain.actions import policy
from aura.domain.actions.limits import Limit
from aura.domain.charter import (
    CharterState,
    OperationDeclaration,
    PredicateDeclaration,
    SettingsChange,
    Vocabulary,
)
from aura.domain.events.base import CHARTER
from aura.domain.events.charter import Operation
from aura.domain.inputs import validated
from aura.domain.names import plain
from aura.language.text import clean_json


async def configure(core: Core, cortex: str, change: SettingsChange, by: str) -> Written:
    position = await core.charters.change(
        plain(cortex), CHARTER, lambda charter: charter.configure(change, by)
    )
    await core.charter(cortex)  # a change of nothing writes nothing, so the writer would not see a move
    return Written(id=cortex, position=position)


async def declare_predicate(
    core: Core, cortex: str, name: str, declared: PredicateDeclaration, by: str
) -> Written:
    return await _change(
        core, cortex, lambda charter: charter.declare_predicate(name, declared, by, core.namer(cortex)), name
    )


async def declare_vocabulary(core: Core, cortex: str, vocabulary: Vocabulary, by: str) -> Written:
    return await _change(
        core, cortex, lambda charter: charter.declare_vocabulary(vocabulary, by, core.namer(cortex))
    )


async def _change(
    core: Core, cortex: str, command: Callable[[CharterState], None], about: str | None = None
) -> Written:
    await core.charter(cortex)
    return Written(id=about, position=await core.charters.change(cortex, CHARTER, command))


async def declare_operation(
    core: Core, cortex: str, name: str, declared: OperationDeclaration, by: str
) -> Written:
    kind = adapter_named(declared.adapter)
    adapter = validated(TypeAdapter(kind), clean_json(declared.model_extra))
    operation = Operation(
        settings=adapter.model_dump(mode="json", exclude_unset=True),
        description=declared.description or "",
        arguments_schema=kind.arguments if declared.arguments_schema is None else declared.arguments_schema,
        idempotent=declared.idempotent or kind.read_only,
        **declared.model_dump(include={"adapter", "approval_seconds", "timeout_seconds", "max_tries"}),
    )
    return await _change(core, cortex, lambda charter: charter.declare_operation(name, operation, by), name)


async def set_policy(core: Core, cortex: str, cedar: str, by: str) -> api.PolicyWritten:
    # Only a warning, since a policy may rightly come before its operations.
    unknown = policy.check(cedar) - (await core.charter(cortex)).operations.keys()
    written = await _change(core, cortex, lambda charter: charter.set_policy(cedar, by))
    warnings = [f"the policy names the operation {name!a}, which is not declared" for name in sorted(unknown)]
    return api.PolicyWritten(position=written.position, warnings=warnings)


async def set_limits(core: Core, cortex: str, limits: Sequence[Limit], by: str) -> Written:
    return await _change(core, cortex, lambda charter: charter.set_limits(limits, by))


async def pause(core: Core, cortex: str, reason: str, by: str) -> Written:
    return await _change(core, cortex, lambda charter: charter.pause(reason, by))


async def resume(core: Core, cortex: str, by: str) -> Written:
    return await _change(core, cortex, lambda charter: charter.resume(by))


async def described(core: Core, cortex: str) -> api.Charter:
    charter = await core.charter(cortex)
    return api.Charter(
        name=cortex,
        settings=charter.settings.model_dump(),
        predicates={
            each.content.name: each.model_dump(include={"cardinality", "type", "protected", "kind"})
            | {"description": each.content.description}
            | each.content.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
            for each in charter.predicates.values()
        },
        # A webhook's URL is often its only secret, so readers do not get the adapter's settings.
        operations={name: each.model_dump(exclude={"settings"}) for name, each in charter.operations.items()},
        policy=charter.cedar,
        policy_version=charter.policy_version,
        limits=[each.model_dump(mode="json") for each in charter.limits],
        effects_paused=charter.paused,
    )
