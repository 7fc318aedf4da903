"""Real NATS and PostgreSQL: in containers where a Docker engine answers, else the embedded programs."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import yaml

from aura_services.local.nats import nats_child
from aura_services.local.ports import free_port
from aura_services.local.postgres import postgres_child
from aura_services.local.supervisor import Supervisor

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


@contextmanager
def servers(folder, secrets):
    """Yields the two URLs. NATS runs on the configuration that docker-compose.yml gives it."""
    config = folder / "etc"
    shutil.copytree(secrets / "nats", config / "secrets")
    shutil.copy(PROJECT / "infra" / "nats.conf", config)
    password = (secrets / "postgres" / "password").read_text()
    with (_in_containers if docker_answers() else _embedded)(folder, config, password) as urls:
        yield urls


@contextmanager
def _embedded(folder, config, password):
    nats, postgres = free_port(), free_port()
    (config / "local.conf").write_text(f'include nats.conf\nport: {nats}\nstore_dir: "{folder / "nats"}"\n')
    with Supervisor() as supervisor:
        supervisor.start(nats_child(config / "local.conf", nats, folder / "nats.log"))
        supervisor.start(postgres_child(folder / "postgres", postgres, password, folder / "postgres.log"))
        supervisor.wait_ready("nats", 60)
        supervisor.wait_ready("postgres", 60)
        yield f"nats://127.0.0.1:{nats}", f"postgresql://127.0.0.1:{postgres}/postgres"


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
