"""Setting a cortex up."""

from collections.abc import Sequence
from os import PathLike

from aura import api
from aura.api import Written
from aura.client.calls import (
    Call,
    Calls,
    part,
    request,
)
from aura.vocabularies import read_vocabulary


class Setup(Calls):
    @request
    def configure(self, /, **settings: object) -> Call[Written]:
        """Create the cortex, or change `identity`, `timezone` and its other settings."""
        return self._put("", **settings)

    @request
    def describe(self) -> Call[api.Charter]:
        return self._read(api.Charter, "")

    @request
    def declare_predicate(
        self,
        name: str,
        cardinality: str,
        *,
        type: str = "text",
        protected: bool = False,
        kind: str | None = None,
        description: str | None = None,
        phrases: Sequence[str] = (),
        holds_from: str | None = None,
        last_day_of: Sequence[str] | None = None,
    ) -> Call[Written]:
        return self._put(
            f"/predicates/{part(name)}",
            cardinality=cardinality,
            type=type,
            protected=protected,
            kind=kind,
            description=description,
            phrases=list(phrases),
            holds_from=holds_from,
            last_day_of=last_day_of and list(last_day_of),
        )

    @request
    def load_predicates(self, vocabulary: str | PathLike[str]) -> Call[Written]:
        """Declare a vocabulary: the built-in `contracts`, or a file's."""
        return self._write(Written, "POST", "/predicates", read_vocabulary(vocabulary))

    @request
    def declare_operation(self, /, name: str, **declaration: object) -> Call[Written]:
        return self._put(f"/operations/{part(name)}", **declaration)

    @request
    def set_policy(self, cedar: str) -> Call[api.PolicyWritten]:
        return self._write(api.PolicyWritten, "PUT", "/policy", {"cedar": cedar})
