"""Real NATS and PostgreSQL: in containers where a Docker engine answers, else the embedded programs."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import yaml

from aura_services.admin.installation import CLUSTER_HOSTS
from aura_services.embedded.nats import nats_child
from aura_services.embedded.ports import free_port
from aura_services.embedded.postgres import postgres_child
from aura_services.embedded.supervisor import Supervisor

PROJECT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((PROJECT / "docker-compose.yml").read_text())["services"]


def docker_answers():
    if os.environ.get("AURA_TEST_SERVERS") == "embedded":
        return False
    if not os.environ.get("DOCKER_HOST") and not Path("/var/run/docker.sock").exists():
        return False
    import docker

    try:
        return docker.from_env(timeout=3).ping()
    except (docker.errors.DockerException, OSError):
        return False


class Servers(NamedTuple):
    nats_url: str
    postgres_url: str
    supervisor: Supervisor | None = None  # none for containers


@contextmanager
def servers(folder, secrets, nodes=None, nats_lines=""):
    """NATS runs on the configuration that the compose files give it. Name `nodes` to get at the processes."""
    config = folder / "etc"
    shutil.copytree(secrets / "nats", config / "secrets")
    shutil.copytree(PROJECT / "infra", config, dirs_exist_ok=True)
    password = (secrets / "postgres" / "password").read_text()
    if docker_answers() and not nodes:
        with _in_containers(folder, config, password) as urls:
            yield Servers(*urls)
        return
    ports, postgres = {name: free_port() for name in CLUSTER_HOSTS[: nodes or 1]}, free_port()
    routes = {name: f"127.0.0.1:{free_port()}" for name in CLUSTER_HOSTS}
    with Supervisor() as supervisor:
        for name, port in ports.items():
            cluster = (config / "secrets" / "cluster.conf").read_text().replace("0.0.0.0:6222", routes[name])
            for host, address in routes.items():
                cluster = cluster.replace(f"@{host}:6222", f"@{address}")
            own = shutil.copytree(config, folder / f"etc-{name}")
            (own / "secrets" / "cluster.conf").write_text(cluster)
            (own / "local.conf").write_text(
                f"include {'nats-cluster' if len(ports) > 1 else 'nats'}.conf\n{nats_lines}\n"
                f'server_name: {name}\nport: {port}\nstore_dir: "{folder / name}"\n'
            )
            supervisor.start(replace(nats_child(own / "local.conf", port, folder / f"{name}.log"), name=name))
        supervisor.start(postgres_child(folder / "postgres", postgres, password, folder / "postgres.log"))
        for name in (*ports, "postgres"):
            supervisor.wait_ready(name, 60)
        nats_url = ",".join(f"nats://127.0.0.1:{port}" for port in ports.values())
        yield Servers(nats_url, f"postgresql://127.0.0.1:{postgres}/postgres", supervisor)


@contextmanager
def _in_containers(folder, config, password):
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import ExecWaitStrategy

    def container(name, port):
        service, outside = COMPOSE[name], free_port()
        made = DockerContainer(service["image"]).with_command(service["command"])
        made.with_bind_ports(port, ("127.0.0.1", outside))
        return made.waiting_for(ExecWaitStrategy(service["healthcheck"]["test"][1:])), outside

    nats, nats_port = container("nats", 4222)
    nats.with_volume_mapping(str(config), "/etc/aura")
    postgres, postgres_port = container("postgres", 5432)
    environment = {**COMPOSE["postgres"]["environment"], "POSTGRES_PASSWORD": password}
    del environment["POSTGRES_PASSWORD_FILE"]
    with nats, postgres.with_envs(**environment):
        yield f"nats://127.0.0.1:{nats_port}", f"postgresql://127.0.0.1:{postgres_port}/aura"
