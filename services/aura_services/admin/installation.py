"""An installation's secrets: one file for each holder."""

import hmac
import json
import secrets
from pathlib import Path

from aura.commands import tokens
from aura.domain.events.installation import Role
from aura.errors import Invalid
from aura.log.signing import Signer
from aura.settings import SERVICES, Secrets
from aura_services.admin.atomic_files import write_durably
from aura_services.admin.rights import nats_accounts

ROOT = "root"
FIRST_ROLES: tuple[Role, ...] = ("admin", "operator", "agent")
POSTGRES_OWNER = "aura"
POSTGRES_READER = "aura_reader"
CLUSTER_HOSTS = ("nats", "nats-2", "nats-3")  # as in docker-compose.cluster.yml


class RootSecrets(Secrets):
    """Needed to provision, and by no running service."""

    services: dict[str, Secrets]
    admin_token: str
    client_password: str
    reader_password: str

    def token_of(self, role: Role) -> str:
        """The installation's first token of a role."""
        if role == "admin":
            return self.admin_token
        return f"aura_{hmac.new(self.admin_token.encode(), role.encode(), 'sha256').hexdigest()[:43]}"


def secrets_file(folder: Path, role: str) -> Path:
    return folder / role / "secrets.json"


def read_root(path: Path) -> RootSecrets:
    if Secrets.read(path).nats_user != ROOT:
        raise Invalid(f"{path} is a service's, and this takes the root's secrets")
    root = RootSecrets.read(path)
    assert isinstance(root, RootSecrets)
    return root


def _new_root() -> RootSecrets:
    def password() -> str:
        return secrets.token_hex(24)

    seed, owner, reader = secrets.token_hex(32), password(), password()
    public = Signer(seed).public
    services = {
        name: Secrets(
            nats_user=name,
            nats_password=password(),
            postgres_user=POSTGRES_OWNER if name == "projector" else POSTGRES_READER,
            postgres_password=owner if name == "projector" else reader,
            signing_key=secrets.token_hex(32),
            root_public_key=public,
        )
        for name in SERVICES
    }
    return RootSecrets(
        nats_user=ROOT,
        nats_password=password(),
        postgres_user=POSTGRES_OWNER,
        postgres_password=owner,
        signing_key=seed,
        root_public_key=public,
        services=services,
        admin_token=tokens.new_token(),
        client_password=password(),
        reader_password=reader,
    )


def write_secrets(folder: Path) -> RootSecrets:
    """One subfolder for each holder, so that a container mounts only its own. Safe to run again."""
    path = secrets_file(folder, ROOT)
    if not path.exists():
        write_durably(path, _new_root().model_dump_json(indent=2))
    root = read_root(path)
    for name, own in root.services.items():
        write_durably(secrets_file(folder, name), own.model_dump_json(indent=2))
    passwords = {name: own.nats_password for name, own in {ROOT: root, **root.services}.items()}
    accounts = nats_accounts(ROOT, root.client_password, passwords)
    write_durably(folder / "nats" / "users.conf", f"accounts: {json.dumps(accounts, indent=2)}\n")
    route = hmac.new(root.nats_password.encode(), b"route", "sha256").hexdigest()
    cluster = {
        "name": "aura",
        "listen": "0.0.0.0:6222",
        "authorization": {"user": "route", "password": route},
        "routes": [f"nats-route://route:{route}@{host}:6222" for host in CLUSTER_HOSTS],
    }
    write_durably(folder / "nats" / "cluster.conf", f"cluster: {json.dumps(cluster, indent=2)}\n")
    write_durably(folder / "postgres" / "password", root.postgres_password)
    return root
