"""Questions to the register that a team keeps under names."""

from aura.api import SavedView, Written
from aura.core import Core
from aura.domain.events.base import CHARTER
from aura.domain.register.query import RegisterQuery
from aura.language.text import normal
from aura.store.register.plan import planned


async def save(core: Core, cortex: str, name: str, query: RegisterQuery, by: str) -> Written:
    await planned(await core.latest(cortex), query)  # refuses a query that cannot run
    namer = core.namer(cortex)
    position = await core.charters.change(
        cortex, CHARTER, lambda charter: charter.save_register_view(name, query, by, namer)
    )
    return Written(id=name, position=position)


async def remove(core: Core, cortex: str, name: str, by: str) -> Written:
    namer = core.namer(cortex)
    position = await core.charters.change(
        cortex, CHARTER, lambda charter: charter.remove_register_view(name, by, namer)
    )
    return Written(id=name, position=position)


async def listed(core: Core, cortex: str) -> list[SavedView]:
    saved = (await core.charter(cortex)).register_views.values()
    views = [SavedView(name=each.content.name, saved_by=each.by, **each.content.query) for each in saved]
    return sorted(views, key=lambda each: normal(each.name))
