"""The Python client."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack
from urllib.parse import quote

from aura.client.connection import Connection, CortexError
from aura.client.uploads import Reading, upload
from aura.domain import answers
from aura.domain.answers import Answer, Written

__all__ = ["Cortex", "CortexError"]

ASKING_SECONDS = 600

A = TypeVar("A", bound=Answer)


class Times(TypedDict, total=False):
    valid_at: str | date | None
    known_at: str | date | int | None
    after: str | int | None


def _part(name: str) -> str:
    # Dots too: an id of '..' must not be taken for a step up the path.
    return quote(name, safe="", errors="replace").replace(".", "%2E")


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


class Cortex:
    """One cortex. The URL and token default to AURA_URL and AURA_TOKEN, then to the stack in AURA_HOME.

    Reads wait for this object's own writes. Those of knowledge take `valid_at`, `known_at` and `after`.
    """

    def __init__(self, name: str = "default", *, url: str | None = None, token: str | None = None) -> None:
        self.name = name
        self.position = 0
        self._connection = Connection(url, token)
        self._path = f"/v1/cortexes/{_part(name)}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def _write(self, method: str, path: str, body: object) -> Any:
        reply = self._connection.call(method, self._path + path, body).json()
        self.position = max(
            self.position, *(each["position"] for each in (reply if isinstance(reply, list) else [reply])), 0
        )
        return reply

    def _put(self, path: str, **body: object) -> Written:
        return Written.model_validate(self._write("PUT", path, _given(**body)))

    def _post(self, path: str, **body: object) -> Written:
        return Written.model_validate(self._write("POST", path, body))

    def _get(self, path: str, query: Mapping[str, Any]) -> Any:
        return self._connection.call(
            "GET", self._path + path, query={"after": self.position, **_given(**query)}
        )

    def _read(self, kind: type[A], path: str, /, **query: Any) -> A:
        return kind.model_validate_json(self._get(path, query).content)

    def _list(self, kind: type[A], path: str, /, **query: Any) -> Iterator[A]:
        while True:
            page = self._get(path, query).json()
            yield from map(kind.model_validate, page["items"])
            if not page["next"]:
                return
            query["cursor"] = page["next"]

    # Setting up

    def configure(self, **settings: object) -> Written:
        """Create the cortex, or change `identity`, `timezone` and its other settings."""
        return self._put("", **settings)

    def describe(self) -> answers.Charter:
        return self._read(answers.Charter, "")

    def declare_predicate(
        self,
        name: str,
        cardinality: str,
        *,
        type: str = "text",
        protected: bool = False,
        kind: str | None = None,
        description: str | None = None,
    ) -> Written:
        return self._put(
            f"/predicates/{_part(name)}",
            cardinality=cardinality,
            type=type,
            protected=protected,
            kind=kind,
            description=description,
        )

    def declare_operation(self, name: str, **declaration: object) -> Written:
        return self._put(f"/operations/{_part(name)}", **declaration)

    def set_policy(self, cedar: str) -> answers.PolicyWritten:
        return answers.PolicyWritten.model_validate(self._write("PUT", "/policy", {"cedar": cedar}))

    # Signals

    def send(self, **signal: object) -> answers.Receipt:
        return answers.Receipt.model_validate(self._write("POST", "/signals", signal))

    def send_many(self, signals: Sequence[Mapping[str, object]]) -> list[answers.Receipt]:
        """Up to 1,000. If any is refused, none is stored."""
        return [
            answers.Receipt.model_validate(each) for each in self._write("POST", "/signals", list(signals))
        ]

    def signal(self, id: str, **times: Unpack[Times]) -> answers.Signal:
        return self._read(answers.Signal, f"/signals/{_part(id)}", **times)

    def signals(self, *, status: str | None = None, **times: Unpack[Times]) -> Iterator[answers.Signal]:
        return self._list(answers.Signal, "/signals", status=status, **times)

    def rejections(self, **times: Unpack[Times]) -> Iterator[answers.Rejection]:
        return self._list(answers.Rejection, "/rejections", **times)

    def erase(self, signal: str, reason: str) -> Written:
        return self._post(f"/signals/{_part(signal)}/erase", reason=reason)

    def retry(self, signal: str) -> Written:
        return self._post(f"/signals/{_part(signal)}/retry")

    # Files

    def ingest(
        self,
        path: str | PathLike[str],
        *,
        progress: Callable[[float], object] | None = None,
        **reading: Unpack[Reading],
    ) -> answers.FileReport:
        """One file, with the options of `aura ingest`. What could not be read is in `failed`."""
        with (
            upload(Path(path), reading) as (file, query),
            self._connection.streamed("POST", f"{self._path}/files", query, file) as response,
        ):
            for line in map(json.loads, response.iter_lines()):
                if "detail" in line:
                    raise CortexError(line["status"], line["detail"])
                if "name" in line:
                    self.position = max(self.position, line["position"])
                    return answers.FileReport.model_validate(line)
                if progress:
                    progress(line["progress"])
        raise CortexError(503, "the gateway stopped before the file was read; send it again")

    def files(self, **times: Unpack[Times]) -> Iterator[answers.File]:
        return self._list(answers.File, "/files", **times)

    def original(self, file: str, path: str | PathLike[str]) -> None:
        """Save a file exactly as it came."""
        address = f"{self._path}/files/{_part(file)}/original"
        with (
            self._connection.streamed("GET", address, {"after": self.position}) as response,
            Path(path).open("wb") as copy,
        ):
            copy.writelines(response.iter_bytes())

    # Knowledge

    def belief(
        self, subject: str, predicate: str, *, mode: str | None = None, **times: Unpack[Times]
    ) -> answers.Belief:
        return self._read(answers.Belief, "/belief", subject=subject, predicate=predicate, mode=mode, **times)

    def timeline(
        self, subject: str, predicate: str, *, mode: str | None = None, **times: Unpack[Times]
    ) -> Iterator[answers.Stretch]:
        return self._list(
            answers.Stretch, "/timeline", subject=subject, predicate=predicate, mode=mode, limit=1000, **times
        )

    def claim(self, id: str, **times: Unpack[Times]) -> answers.Claim:
        return self._read(answers.Claim, f"/claims/{_part(id)}", **times)

    def contradictions(
        self, *, state: str | None = None, subject: str | None = None, **times: Unpack[Times]
    ) -> Iterator[answers.Contradiction]:
        return self._list(answers.Contradiction, "/contradictions", state=state, subject=subject, **times)

    def contradiction(self, id: str, **times: Unpack[Times]) -> answers.Contradiction:
        return self._read(answers.Contradiction, f"/contradictions/{_part(id)}", **times)

    def changes(
        self, since: str | date | int = 0, *, subject: str | None = None, **times: Unpack[Times]
    ) -> Iterator[answers.Change]:
        return self._list(answers.Change, "/changes", since=since, subject=subject, **times)

    def entity(self, subject: str, **times: Unpack[Times]) -> answers.Entity:
        return self._read(answers.Entity, "/entity", subject=subject, **times)

    def entities(self, **times: Unpack[Times]) -> Iterator[answers.EntityName]:
        return self._list(answers.EntityName, "/entities", **times)

    def suggestions(self, **times: Unpack[Times]) -> Iterator[answers.Suggestion]:
        return self._list(answers.Suggestion, "/suggestions", **times)

    def graph(self, subject: str, *, depth: int | None = None, **times: Unpack[Times]) -> answers.Graph:
        return self._read(answers.Graph, "/graph", subject=subject, depth=depth, **times)

    def path(
        self, subject: str, to: str, *, depth: int | None = None, **times: Unpack[Times]
    ) -> answers.Graph:
        return self._read(answers.Graph, "/path", subject=subject, to=to, depth=depth, **times)

    def why(self, id: str, **times: Unpack[Times]) -> answers.Provenance:
        return self._read(answers.Provenance, f"/why/{_part(id)}", **times)

    def impact(self, id: str, **times: Unpack[Times]) -> answers.Provenance:
        return self._read(answers.Provenance, f"/impact/{_part(id)}", **times)

    def search(
        self,
        query: str,
        *,
        k: int | None = None,
        kind: str | None = None,
        budget: int | None = None,
        without: Sequence[str] = (),
        **times: Unpack[Times],
    ) -> answers.Hits:
        """`budget` is in tokens. `without` names channels to leave out, or 'reranker'."""
        left_out = (without if isinstance(without, str) else ",".join(without)) or None
        return self._read(
            answers.Hits, "/search", q=query, k=k, kind=kind, budget=budget, without=left_out, **times
        )

    def mark(self, query: str, hit: str, *, useful: bool = True) -> Written:
        return self._post("/marks", query=query, hit=hit, useful=useful)

    def tune(self) -> answers.Tuning:
        reply = self._connection.call("POST", f"{self._path}/weights/tune", seconds=ASKING_SECONDS)
        return answers.Tuning.model_validate_json(reply.content)

    def weights(self) -> answers.Ranking:
        return self._read(answers.Ranking, "/weights")

    def approve_weights(self, id: str) -> Written:
        return self._post(f"/weights/{_part(id)}/approve")

    def roll_back_weights(self, reason: str) -> Written:
        return self._post("/weights/rollback", reason=reason)

    def ask(self, question: str, **times: Unpack[Times]) -> answers.Reply:
        query = {"after": self.position, **_given(**times)}
        reply = self._connection.call(
            "POST", f"{self._path}/ask", {"question": question}, query, ASKING_SECONDS
        )
        return answers.Reply.model_validate_json(reply.content)

    def dossier(
        self, subject: str, *, format: str = "html", language: str = "en", **times: Unpack[Times]
    ) -> str:
        return str(
            self._get("/dossier", {"subject": subject, "format": format, "language": language, **times}).text
        )

    # A person's decisions

    def retract(self, claim: str, reason: str) -> Written:
        return self._post(f"/claims/{_part(claim)}/retract", reason=reason)

    def correct(self, claim: str, value: object, reason: str) -> Written:
        return self._post(f"/claims/{_part(claim)}/correct", value=value, reason=reason)

    def report(self, claims: Sequence[str], reason: str) -> Written:
        return self._post("/contradictions", claims=list(claims), reason=reason)

    def resolve(self, contradiction: str, claim: str, reason: str) -> Written:
        return self._post(f"/contradictions/{_part(contradiction)}/resolve", claim=claim, reason=reason)

    def merge(self, entities: Sequence[str], reason: str) -> Written:
        return self._post("/merges", entities=list(entities), reason=reason)

    def unmerge(self, merge: str, reason: str) -> Written:
        return self._post(f"/merges/{_part(merge)}/undo", reason=reason)

    # The mind

    def view(self, *, budget: int | None = None, **times: Unpack[Times]) -> answers.View:
        return self._read(answers.View, "/view", budget=budget, **times)

    def commit_tick(
        self, view: str, proposals: Sequence[Mapping[str, object]], *, model: str | None = None
    ) -> answers.TickResult:
        body = _given(view=view, proposals=list(proposals), model=model)
        return answers.TickResult.model_validate(self._write("POST", "/ticks", body))

    def tick(self, id: str, **times: Unpack[Times]) -> answers.InspectedTick:
        return self._read(answers.InspectedTick, f"/ticks/{_part(id)}", **times)

    def ticks(self, **times: Unpack[Times]) -> Iterator[answers.Tick]:
        return self._list(answers.Tick, "/ticks", **times)

    def items(
        self, *, kind: str | None = None, state: str | None = None, **times: Unpack[Times]
    ) -> Iterator[answers.Item]:
        return self._list(answers.Item, "/items", kind=kind, state=state, **times)

    def item(self, id: str, **times: Unpack[Times]) -> answers.Item:
        return self._read(answers.Item, f"/items/{_part(id)}", **times)

    def state(self, **times: Unpack[Times]) -> answers.WorkingState:
        return self._read(answers.WorkingState, "/state", **times)

    def state_change(self, since: str | date | int, **times: Unpack[Times]) -> answers.StateChange:
        return self._read(answers.StateChange, "/state/diff", since=since, **times)

    def due(
        self, *, kind: str | None = None, until: str | date | None = None, **times: Unpack[Times]
    ) -> Iterator[answers.Item]:
        return self._list(answers.Item, "/due", kind=kind, until=until, **times)

    def calibration(self, **times: Unpack[Times]) -> Iterator[answers.Calibration]:
        return self._list(answers.Calibration, "/calibration", **times)

    def experience(self, **times: Unpack[Times]) -> Iterator[answers.Experience]:
        return self._list(answers.Experience, "/experience", limit=20, **times)

    def add_item(self, kind: str, text: str, **fields: object) -> Written:
        return self._post("/items", kind=kind, text=text, **_given(**fields))

    def close_item(
        self, item: str, reason: str, *, outcome: str | None = None, premises: Sequence[str] = ()
    ) -> Written:
        return self._post(
            f"/items/{_part(item)}/close", reason=reason, outcome=outcome, premises=list(premises)
        )

    def accept(self, item: str) -> Written:
        return self._post(f"/items/{_part(item)}/accept")

    def reflect(self) -> Written:
        return self._post("/reflect")

    # Actions

    def propose(
        self, operation: str, arguments: Mapping[str, object], reason: str, *, premises: Sequence[str] = ()
    ) -> Written:
        return self._post(
            "/actions", operation=operation, arguments=dict(arguments), reason=reason, premises=list(premises)
        )

    def action(self, id: str, **times: Unpack[Times]) -> answers.Action:
        return self._read(answers.Action, f"/actions/{_part(id)}", **times)

    def actions(self, *, state: str | None = None, **times: Unpack[Times]) -> Iterator[answers.Action]:
        return self._list(answers.Action, "/actions", state=state, **times)

    def approve(self, action: str, digest: str) -> Written:
        return self._post(f"/actions/{_part(action)}/approve", digest=digest)

    def reject(self, action: str, reason: str) -> Written:
        return self._post(f"/actions/{_part(action)}/reject", reason=reason)

    def settle(self, action: str, outcome: str, reason: str) -> Written:
        return self._post(f"/actions/{_part(action)}/settle", outcome=outcome, reason=reason)

    def pause(self, reason: str) -> Written:
        return self._post("/pause", reason=reason)

    def resume(self) -> Written:
        return self._post("/resume")

    def set_limits(self, limits: Sequence[Mapping[str, object]]) -> Written:
        return self._put("/limits", limits=list(limits))

    def test_policy(self, cedar: str, *, last: int | None = None) -> list[answers.Trial]:
        reply = self._connection.call("POST", f"{self._path}/policy/test", {"cedar": cedar}, {"last": last})
        return answers.Page[answers.Trial].model_validate_json(reply.content).items

    # The audit, and the installation that the cortex is in

    def audit(
        self, *, since: int | None = None, commits: int | None = None, **times: Unpack[Times]
    ) -> list[answers.AuditEntry]:
        """The events of the commits after a position or, with none, of the latest ones."""
        return self._read(
            answers.Page[answers.AuditEntry], "/audit", since=since, commits=commits, **times
        ).items

    def status(self) -> answers.Status:
        return answers.Status.model_validate_json(
            self._connection.call("GET", "/v1/status", seconds=5).content
        )

    def create_token(
        self,
        role: str,
        *,
        cortexes: Sequence[str] | None = None,
        origins: Sequence[str] | None = None,
        name: str | None = None,
    ) -> answers.Token:
        """For this cortex alone, unless `cortexes` names others, or '*'."""
        body = _given(role=role, cortexes=list(cortexes or [self.name]), origins=origins, name=name)
        return answers.Token.model_validate_json(self._connection.call("POST", "/v1/tokens", body).content)

    def tokens(self) -> list[answers.Token]:
        return (
            answers.Page[answers.Token]
            .model_validate_json(self._connection.call("GET", "/v1/tokens").content)
            .items
        )

    def revoke_token(self, id: str) -> Written:
        return Written.model_validate_json(self._connection.call("DELETE", f"/v1/tokens/{_part(id)}").content)
