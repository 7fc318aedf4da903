"""The embedded stack: NATS, PostgreSQL, the model and the services, under one supervisor."""

import asyncio
import fcntl
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from aura.errors import Conflict, Unavailable
from aura.home import Home, Running
from aura.settings import SERVICES, Settings
from aura_services.admin.atomic_files import write_durably
from aura_services.admin.installation import (
    FIRST_ROLES,
    POSTGRES_READER,
    ROOT,
    RootSecrets,
    read_root,
    secrets_file,
    write_secrets,
)
from aura_services.admin.provisioning import provision
from aura_services.embedded import team
from aura_services.embedded.cache import cache_dir
from aura_services.embedded.models import ensure_model
from aura_services.embedded.nats import nats_child
from aura_services.embedded.ollama import ollama_child
from aura_services.embedded.ports import LOOPBACK, free_port
from aura_services.embedded.postgres import postgres_child
from aura_services.embedded.supervisor import Child, Supervisor
from aura_services.runtime.health import answers

READY_SECONDS = 120
REVIVE_SECONDS = 0.1
# A prompt is read at tens of tokens a second on a small machine, so the embedded model gets a small view.
# The same for every embedded model, so that one that we cannot run takes a tested path.
LOCAL_MODEL_SETTINGS: dict[str, object] = {
    "model_profile": "small",
    "model_concurrency": 1,
    "model_timeout_seconds": 900,
    "model_context_tokens": 4096,
    "view_tokens": 1000,
    "reply_tokens": 900,
}

_USUAL_PORTS = {"nats": 4422, "postgres": 5442, "ollama": 11444}
_SET_HERE = {"home", "secrets", "nats_url", "postgres_url", "host", "port", "health_port"}
_KEY_HOLDERS = {
    "model_key": ("tick-runner", "gateway"),
    "embedder_key": ("tick-runner", "gateway", "projector"),
}


class Stack:
    def __init__(self, settings: Settings) -> None:
        self.home = Home(settings.home)
        self.state = Running(pid=os.getpid())
        self._settings = settings
        self._supervisor = Supervisor(self._processes_changed)

    @contextmanager
    def running(self) -> Iterator["Stack"]:
        """Start everything and keep it alive until the block ends."""
        if self._settings.model not in ("local", "none"):
            self._settings.require_endpoint()
        team.require_safe(self._settings)
        stopping = threading.Event()
        reviver = threading.Thread(target=self._revive, args=[stopping], daemon=True)
        with self._alone(), self._supervisor:
            try:
                self._start()
                reviver.start()
                yield self
            finally:
                stopping.set()
                if reviver.is_alive():
                    reviver.join()
                self.state.ready = False

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            self.home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = self.home.lock.open("ab")
        except OSError as error:
            raise Unavailable(f"cannot write to {self.home.path}: {error.strerror}; set AURA_HOME") from None
        with lock:
            for _ in range(20):  # whoever only asks whether it is up holds the lock for a moment
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    yield
                    return
                time.sleep(0.05)
            raise Conflict(f"AURA is already running in {self.home.path}; `aura down` stops it")

    def _revive(self, stopping: threading.Event) -> None:
        while not stopping.wait(REVIVE_SECONDS):
            self._supervisor.revive()

    def _processes_changed(self, pids: dict[str, int]) -> None:
        self.state.processes = pids
        with suppress(OSError):  # a full disk must not end the supervision
            self._save()

    def _save(self) -> None:
        write_durably(self.home.state, self.state.model_dump_json(indent=2))

    @contextmanager
    def servers(self) -> Iterator[Settings]:
        """NATS and PostgreSQL alone, with the root's settings for them."""
        with self._alone(), self._supervisor:
            reach = self._start_servers()
            self._wait_for_servers()
            yield reach

    def _start_servers(self) -> Settings:
        home, supervisor, settings = self.home, self._supervisor, self._settings
        # Two stacks that start at once would both find the usual ports free.
        usual = _USUAL_PORTS if settings.port else dict.fromkeys(_USUAL_PORTS, 0)
        wanted = {**usual, "gateway": settings.port, **home.last_state().ports}
        if "port" in settings.model_fields_set:
            wanted["gateway"] = settings.port
        ports = self.state.ports = {name: free_port(port) for name, port in wanted.items()}
        self._save()
        root = write_secrets(home.secrets)
        supervisor.start(nats_child(self._nats_config(), ports["nats"], home.logs / "nats.log"))
        supervisor.start(
            postgres_child(
                home.path / "postgres", ports["postgres"], root.postgres_password, home.logs / "postgres.log"
            )
        )
        return Settings(
            secrets=secrets_file(home.secrets, ROOT),
            nats_url=f"nats://{LOOPBACK}:{ports['nats']}",
            postgres_url=f"postgresql://{LOOPBACK}:{ports['postgres']}/postgres",
            stream_replicas=1,
        )

    def _wait_for_servers(self) -> None:
        for server in ("nats", "postgres"):
            self._supervisor.wait_ready(server, READY_SECONDS)

    def _start(self) -> None:
        home, supervisor, settings = self.home, self._supervisor, self._settings
        port = team.team_port(settings) if team.serves_a_team(settings) else None
        reach = self._start_servers()
        self.state.ports["gateway"] = port or self.state.ports["gateway"]
        self.state.public_url = (settings.public_url or "").rstrip("/")
        root = read_root(secrets_file(home.secrets, ROOT))
        given = settings.model_dump(include=settings.model_fields_set - _SET_HERE, exclude_none=True)
        services: dict[str, Any] = {
            "operation_secrets": home.operation_secrets,
            **given,
            **(self._start_model(given) if settings.model == "local" else {}),
            **reach.model_dump(include={"nats_url", "postgres_url"}),
        }
        self._wait_for_servers()
        asyncio.run(provision(reach, root))
        for name in reversed(SERVICES):
            supervisor.start(self._service(name, services))
        for name in SERVICES:
            supervisor.wait_ready(name, READY_SECONDS)
        self.state.services = {
            name: str(value) for name, value in services.items() if name not in _KEY_HOLDERS
        }
        self.state.tokens = {role: root.token_of(role) for role in FIRST_ROLES}
        self.state.client, self.state.ready = self._client_environment(root), True
        self.state.model = self.state.model or settings.model
        self._save()

    def _start_model(self, given: dict[str, object]) -> dict[str, object]:
        port = self.state.ports["ollama"]
        self._supervisor.start(ollama_child(port, self.home.logs / "ollama.log"))
        self._supervisor.wait_ready("ollama", READY_SECONDS)
        model = ensure_model(port, self._settings.local_model)
        self.state.model, self.state.notice = model.repo, model.notice
        return {
            **LOCAL_MODEL_SETTINGS,
            **given,
            "model": model.name,
            "model_url": f"http://{LOOPBACK}:{port}/v1",
            "model_key": "",
            "model_key_file": "",
        }

    def _nats_config(self) -> Path:
        path = self.home.secrets / "nats" / "server.conf"
        store = json.dumps(str(self.home.path / "nats"), ensure_ascii=False)
        lines = [
            f"port: {self.state.ports['nats']}",
            f"jetstream {{ store_dir: {store}, sync_interval: always }}",
            "include users.conf",
        ]
        write_durably(path, "\n".join(lines) + "\n")
        return path

    def _service(self, name: str, settings: dict[str, object]) -> Child:
        port = free_port()
        own = {
            "secrets": secrets_file(self.home.secrets, name),
            "host": self._settings.host,
            "port": self.state.ports["gateway"],
            "health_port": port,
        }
        shared = {key: value for key, value in settings.items() if name in _KEY_HOLDERS.get(key, SERVICES)}
        environment = {f"AURA_{key.upper()}": str(value) for key, value in {**shared, **own}.items()}
        environment["AURA_CACHE"] = str(cache_dir())
        if name in ("action-adapters", "gateway"):  # for operations, mailboxes and notices
            environment |= {key: value for key, value in os.environ.items() if key.startswith("AURA_SECRET_")}
        # What goes to this machine's own servers must never go through a proxy.
        environment["no_proxy"] = ",".join(
            filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK, "localhost"])
        )
        argv = [sys.executable, "-P", "-m", "aura_services", "serve", name]
        return Child(name, argv, environment, self.home.logs / f"{name}.log", ready=lambda: answers(port))

    def _client_environment(self, root: RootSecrets) -> dict[str, str]:
        ports, tls = self.state.ports, self._settings.tls_cert
        trusted = self._settings.tls_ca or tls
        return {
            "AURA_URL": team.own_url(self._settings, ports["gateway"]),
            **({"AURA_TLS_CA": str(trusted.absolute())} if tls and trusted else {}),
            "AURA_TOKEN": root.admin_token,
            "AURA_NATS_URL": f"nats://client:{root.client_password}@{LOOPBACK}:{ports['nats']}",
            "AURA_POSTGRES_URL": f"postgresql://{POSTGRES_READER}:{root.reader_password}@{LOOPBACK}:{ports['postgres']}/postgres",
        }
