"""What each service may do: the events that its key may sign, and its subjects on NATS."""

from collections.abc import Iterable, Mapping

from aura.domain.events import base
from aura.log import layout

_SIGNAL = ("signal.received", "claim.asserted")
_TICK = (
    "tick.committed",
    "claim.asserted",
    "item.opened",
    "item.closed",
    "action.proposed",
    "contradiction.reported",
    "document.read",
    "claim.withdrawn",
    "claim.superseded",
)
_HALTS = ("action.denied", "action.stale", "action.expired")

MAY_WRITE = {
    "ingest": (*_SIGNAL, "signal.rejected"),
    "projector": ("chain.sealed",),
    "tick-runner": (
        *_TICK,
        "tick.attempted",
        "tick.failed",
        "signal.parked",
        "wake.fired",
        "reflection.due",
        "payment.tied",
    ),
    "authorizer": (*_HALTS, "action.awaiting_approval", "action.authorized", "limit.reserved"),
    "action-adapters": (
        *_HALTS,
        "action.started",
        "action.succeeded",
        "action.failed",
        "action.unknown",
        "signal.received",
    ),
    "gateway": (
        *_SIGNAL,
        *_TICK,
        *("signal.erased", "content.erased", "signal.retried", "claim.retracted", "contradiction.resolved"),
        *("claim.confirmed", "claim.reinstated", "refusal.dismissed"),
        *("entities.merged", "entities.unmerged", "action.approved", "action.rejected"),
        *("action.succeeded", "action.failed", "limits.set", "effects.paused", "effects.resumed"),
        *("cortex.configured", "predicate.declared", "operation.declared", "policy.set"),
        *("token.issued", "token.revoked", "item.accepted", "reflection.due"),
        *("file.stored", "file.repeats", "file.read", "table.exported", "table.mapped"),
        *("import.started", "import.ended", "import.undone"),
        *("payment.tied", "payment.assigned"),
        *("entities.distinguished", "register_view.saved", "register_view.removed"),
        *("hit.marked", "weights.proposed", "weights.approved", "weights.rolled_back"),
        *("mailbox.added", "mailbox.removed", "channel.added", "channel.removed"),
    ),
}

_NAMED_TOPICS = (
    base.FACTS,
    base.ERASURES,
    base.CHARTER,
    base.MIND,
    base.LIMITS,
    base.SEALS,
    base.TRUST,
    base.TOKENS,
    base.MAILBOXES,
    base.CHANNELS,
)
_OF_ACTIONS = "*"  # an action's topic is its id
_TOPICS = {
    "ingest": (base.FACTS,),
    "projector": (base.SEALS,),
    "tick-runner": (base.MIND,),
    "authorizer": (base.LIMITS, _OF_ACTIONS),
    "action-adapters": (_OF_ACTIONS,),
    "gateway": (
        *(base.FACTS, base.ERASURES, base.CHARTER, base.MIND, base.TOKENS),
        *(base.MAILBOXES, base.CHANNELS, _OF_ACTIONS),
    ),
}


def _reading(*streams: str) -> list[str]:
    return [f"$JS.API.STREAM.{call}.{stream}" for stream in streams for call in ("INFO", "MSG.GET")]


def _acks(*streams: str) -> list[str]:
    return [
        f"$JS.{kind}{domain}.{stream}.>"
        for kind in ("ACK", "FC")
        for domain in ("", ".*.*")
        for stream in streams
    ]


_EVERY_SERVICE = [
    *_reading(layout.LOG, layout.KEYS, layout.OBJECTS, layout.MARKS),
    "aura.keys.block.*",
    "aura.hint.>",
]
_BESIDES = {
    "ingest": ["aura.objects.>"],
    "projector": [f"$JS.API.STREAM.MSG.DELETE.{layout.KEYS}", "aura.marks.published.*"],
    "tick-runner": ["aura.objects.>", f"aura.marks.snapshot.*.{base.MIND}"],
    "authorizer": [f"aura.marks.snapshot.*.{base.LIMITS}"],
    "action-adapters": ["aura.objects.>", "_AURA.action-adapters.>"],
    "gateway": [
        "aura.objects.>",
        f"aura.marks.snapshot.*.{base.MIND}",
        "aura.marks.mailbox.*.*",
        "aura.marks.channel.*.*",
    ],
}

_INGEST = f"{layout.SIGNALS}.{layout.INGEST_CONSUMER}"
_BACKLOG = [*_reading(layout.SIGNALS), f"$JS.API.CONSUMER.INFO.{_INGEST}"]
_ELSEWHERE = {
    layout.QUEUE: {
        "ingest": [
            *_BACKLOG,
            f"$JS.API.CONSUMER.MSG.NEXT.{_INGEST}",
            f"$JS.API.STREAM.MSG.DELETE.{layout.SIGNALS}",
            f"$JS.API.STREAM.PURGE.{layout.SIGNALS}",
            *_acks(layout.SIGNALS),
        ],
        "gateway": _BACKLOG,
    },
    layout.OUTSIDE: {"projector": ["aura.audit.>", "aura.actions.>"], "action-adapters": ["aura.workers.>"]},
}

_OUTBOUND = (layout.AUDIT, layout.ACTIONS)
_CLIENT = {
    "publish": [
        "aura.signals.>",
        *(f"$JS.API.{call}" for call in ("INFO", "STREAM.NAMES", "STREAM.LIST", "STREAM.INFO.*")),
        *(
            f"$JS.API.{call.format(stream)}"
            for stream in _OUTBOUND
            for call in ("STREAM.MSG.GET.{}", "CONSUMER.CREATE.{}", "CONSUMER.*.{}.>", "CONSUMER.*.*.{}.>")
        ),
        *_acks(*_OUTBOUND),
    ],
    "subscribe": ["aura.audit.>", "aura.actions.>", "aura.workers.>", "_INBOX.>"],
    "allow_responses": {"max": 1, "expires": "1h"},
}


def _on_the_log(topics: Iterable[str]) -> list[str]:
    return [f"aura.log.*.*.{topic}" for topic in topics]


def nats_accounts(root: str, client_password: str, passwords: Mapping[str, str]) -> dict[str, object]:
    """`passwords` has the root's and each service's."""

    def user(account: str, name: str, publish: object, *hears: str) -> dict[str, object]:
        permissions = {"publish": publish, "subscribe": [f"_AURA.{name}.>", *hears]}
        return {
            "user": layout.user_in(account, name),
            "password": passwords[name],
            "permissions": permissions,
        }

    users = {
        account: [user(account, name, may) for name, may in each.items()]
        for account, each in _ELSEWHERE.items()
    }
    users[layout.OUTSIDE].append({"user": "client", "password": client_password, "permissions": _CLIENT})
    users[layout.INSIDE] = [user(layout.INSIDE, name, _inside(name), "aura.hint.>") for name in _TOPICS]
    signals = "aura.signals.>"
    links: dict[str, dict[str, object]] = {
        layout.QUEUE: {"exports": [{"service": signals, "accounts": [layout.OUTSIDE]}]},
        layout.OUTSIDE: {"imports": [{"service": {"account": layout.QUEUE, "subject": signals}}]},
    }
    return {
        account: {
            "jetstream": "enabled",
            "users": [{"user": layout.user_in(account, root), "password": passwords[root]}, *its_users],
            **links.get(account, {}),
        }
        for account, its_users in users.items()
    }


def _inside(service: str) -> dict[str, list[str]]:
    return {
        "allow": [*_EVERY_SERVICE, *_BESIDES[service], *_on_the_log(_TOPICS[service])],
        "deny": _on_the_log(each for each in _NAMED_TOPICS if each not in _TOPICS[service]),
    }
