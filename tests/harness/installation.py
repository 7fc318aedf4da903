"""An installation run as docker-compose.yml runs it: `aura init`, `aura provision`,
then `aura serve NAME`.
"""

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
from aura_services.health import answers_healthy
from aura_services.installation import read_root, secrets_file
from aura_services.local.cache import cache_dir
from aura_services.local.ports import free_port
from aura_services.local.supervisor import Child, Supervisor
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
    def __init__(self, folder, nats_url, postgres_url, supervisor, settings):
        self.folder, self.nats_url, self.postgres_url = folder, nats_url, postgres_url
        self.supervisor, self.settings = supervisor, settings
        self.root = read_root(secrets_file(folder / "secrets", "root"))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.client_nats_url = nats_url.replace("//", f"//client:{self.root.client_password}@")
        self._made = 0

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
        ports = [int(env["AURA_HEALTH_PORT"]), *([self.port] if service == "gateway" else [])]
        log = self.folder / f"{name}.log"
        self.supervisor.start(
            Child(
                name,
                [*AURA, *COMPOSE[service]["command"]],
                env,
                log,
                lambda: all(map(answers_healthy, ports)),
            )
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

    def cli(self, *arguments, cortex=None, check=True):
        env = {
            "AURA_URL": self.url,
            "AURA_TOKEN": self.root.admin_token,
            "AURA_CORTEX": cortex.name if cortex else "default",
        }
        return aura(*arguments, env=self.environment("projector") | env, check=check)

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

    def tables_holding(self, text):
        tables = self.sql(
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname LIKE 'aura%'"
        )
        return [
            table
            for (table,) in tables
            if self.sql(f"SELECT 1 FROM {table} t WHERE t::text ILIKE %s LIMIT 1", [f"%{text}%"])
        ]


@contextmanager
def installed(folder, services=SERVICES, **settings):
    aura(COMPOSE["init"]["command"][0], folder / "secrets", env={})
    with servers(folder, folder / "secrets") as urls, Supervisor() as supervisor:
        installation = Installation(
            folder,
            *urls,
            supervisor,
            {
                "AURA_MODEL": "none",
                "AURA_EMBEDDER": "none",
                "AURA_CACHE": str(cache_dir()),
                "AURA_OPERATION_SECRETS": str(folder / "secrets" / "operations"),
                **settings,
            },
        )
        aura(*COMPOSE["provision"]["command"], env=installation.environment("provision"))
        for service in services:
            installation.start(service, wait=False)
        for service in services:
            supervisor.wait_ready(service, 60)
        yield installation
