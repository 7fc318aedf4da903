"""The server's lists and limits that the console's forms offer, so that its scripts keep no copy of them."""

from typing import get_args

from aura.domain.access import roles_with
from aura.domain.actions.states import STATES
from aura.domain.files import MAX_FILE_BYTES
from aura.domain.knowledge.values import ValueType
from aura.domain.register.query import MAX_COLUMNS, MAX_CONDITIONS, SUBJECT, operators_for
from aura.files import kinds
from aura.messages.translation import Language
from aura.reports.local_forms import words_of
from aura.settings import Settings
from aura.vocabularies import read_vocabulary


def constants(settings: Settings) -> dict[str, object]:
    """Anyone may read these, so they say nothing of a cortex."""
    return {
        "publicUrl": settings.public_url,
        "roles": roles_with("read"),
        "actionStates": STATES,
        "operators": {kind: operators_for(kind) for kind in get_args(ValueType)},
        "register": {"subject": SUBJECT, "maxColumns": MAX_COLUMNS, "maxConditions": MAX_CONDITIONS},
        "vocabulary": read_vocabulary("contracts"),
        "predicateNames": {language: words_of(language)["facts"] for language in get_args(Language)},
        "files": {
            "documents": kinds.DOCUMENTS,
            "tables": kinds.TABLES,
            "mapName": kinds.MAP_NAME,
            "litter": kinds.LITTER.pattern,
            "maxBytes": MAX_FILE_BYTES,
        },
    }
