"""An installation run as docker-compose.yml runs it: `aura init`, `provision`, then `serve NAME`."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psycopg

from aura import Cortex
from aura.core import Core
from aura.settings import SERVICES, Secrets
from aura_services.admin.installation import read_root, secrets_file
from aura_services.embedded.cache import cache_dir
from aura_services.embedded.ports import free_port
from aura_services.embedded.supervisor import Child, Supervisor
from aura_services.runtime.health import answers
from tests.harness.servers import COMPOSE, servers

AURA = [sys.executable, "-m", "aura_services"]


def aura(*arguments, env, check=True, input=None):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("AURA_") or name == "AURA_CACHE"
    }
    done = subprocess.run(
        [*AURA, *map(str, arguments)],
        env=inherited | env,
        capture_output=True,
        text=True,
        timeout=280,
        input=input,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Installation:
    def __init__(self, folder, servers, supervisor, settings):
        self.folder, (self.nats_url, self.postgres_url, self.servers) = folder, servers
        self.supervisor, self.settings = supervisor, settings
        self.root = read_root(secrets_file(folder / "secrets", "root"))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        if "AURA_TLS_CERT" in settings:
            self.url, self.nats_url = (
                self.url.replace("http", "https"),
                self.nats_url.replace("nats:", "tls:"),
            )
        self.client_nats_url = self.nats_url.replace("//", f"//client:{self.root.client_password}@")
        self.health_ports, self._made = {}, 0

    def environment(self, container):
        """The container's own variables, with this machine's addresses in place of the network's."""
        given = {
            name: value for name, value in COMPOSE[container]["environment"].items() if "${" not in value
        }
        here = {
            "AURA_NATS_URL": self.nats_url,
            "AURA_POSTGRES_URL": self.postgres_url,
            "AURA_SECRETS": f"{self.folder}{given['AURA_SECRETS']}",
            "AURA_HEALTH_PORT": str(free_port()),
            "AURA_HOST": "127.0.0.1",
        }
        return {name: here.get(name, value) for name, value in given.items()} | {"AURA_PORT": str(self.port)}

    def start(self, service, name=None, wait=True, **settings):
        name, env = name or service, self.environment(service) | self.settings | settings
        port = self.health_ports[name] = int(env["AURA_HEALTH_PORT"])
        log = self.folder / f"{name}.log"
        self.supervisor.start(
            Child(name, [*AURA, *COMPOSE[service]["command"]], env, log, lambda: answers(port))
        )
        if wait:
            self.supervisor.wait_ready(name, 60)

    def kill(self, name):
        os.kill(self.supervisor.pids()[name], signal.SIGKILL)
        self.supervisor.stop_child(name)

    @contextmanager
    def without(self, service):
        self.kill(service)
        try:
            yield
        finally:
            self.start(service)

    def cortex(self, **settings):
        self._made += 1
        cortex = Cortex(f"c{self._made}", url=self.url, token=self.root.admin_token)
        cortex.configure(**{"identity": f"You are {cortex.name}.", **settings})
        return cortex

    def acting_as(self, cortex, role, **options):
        return Cortex(cortex.name, url=self.url, token=cortex.create_token(role, **options).token)

    def http(self, cortex):
        headers = {"Authorization": f"Bearer {self.root.admin_token}"}
        return httpx.Client(
            base_url=f"{self.url}/v1/cortexes/{cortex.name}", headers=headers, timeout=60, trust_env=False
        )

    def cli(self, *arguments, cortex=None, check=True, holder="projector"):
        env = {
            "AURA_URL": self.url,
            "AURA_TOKEN": self.root.admin_token,
            "AURA_CORTEX": cortex.name if cortex else "default",
        }
        return aura(*arguments, env=self.environment(holder) | self.settings | env, check=check)

    def core(self, role):
        return Core.open(
            self.nats_url, self.postgres_url, Secrets.read(secrets_file(self.folder / "secrets", role))
        )

    def sql(self, statement, parameters=None):
        with psycopg.connect(
            self.postgres_url, user="aura", password=self.root.postgres_password, autocommit=True
        ) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def tables_holding(self, text, cortex=None):
        """With `cortex`, rows that belong to other cortexes are left out."""
        tables = self.sql(
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname LIKE 'aura%'"
        )
        return [
            table
            for (table,) in tables
            if self.sql(
                f"""SELECT 1 FROM {table} t
                    WHERE t::text ILIKE %s AND (to_jsonb(t) ->> 'cortex' = %s) IS NOT FALSE LIMIT 1""",
                [f"%{text}%", cortex and cortex.name],
            )
        ]


@contextmanager
def installed(folder, services=SERVICES, nodes=None, nats_lines="", backup=None, **settings):
    aura(COMPOSE["init"]["command"][0], folder / "secrets", *(["--from", backup] if backup else []), env={})
    with servers(folder, folder / "secrets", nodes, nats_lines) as started, Supervisor() as supervisor:
        installation = Installation(
            folder,
            started,
            supervisor,
            {
                "AURA_MODEL": "none",
                "AURA_EMBEDDER": "none",
                "AURA_STREAM_REPLICAS": str(nodes or 1),
                "AURA_CACHE": str(cache_dir()),
                "AURA_OPERATION_SECRETS": str(folder / "secrets" / "operations"),
                **settings,
            },
        )
        installation.cli(
            *(["restore", backup] if backup else COMPOSE["provision"]["command"]), holder="provision"
        )
        for service in services:
            installation.start(service, wait=False)
        for service in services:
            supervisor.wait_ready(service, 60)
        yield installation
