"""A service's configuration, from AURA_* variables, and its secrets, from a file."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FilePath, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from aura.errors import Invalid, Unavailable

SERVICES = ("ingest", "projector", "tick-runner", "authorizer", "action-adapters", "gateway")
MAX_KEY_BYTES = 16_384


def current_key(key: str | None, file: Path | None, variable: str) -> str | None:
    """A file is read at each use, so that another program can renew a token that expires."""
    if file is None:
        return key
    try:
        with file.open("rb") as opened:
            held = opened.read(MAX_KEY_BYTES + 1)
    except OSError as error:
        raise Invalid(f"cannot read {variable}_FILE, {file}: {error.strerror}") from None
    if len(held) > MAX_KEY_BYTES or not re.fullmatch(rb"\s*[!-~]+\s*", held):
        raise Invalid(f"{variable}_FILE, {file}, must hold the key alone, in at most {MAX_KEY_BYTES} bytes")
    return held.decode().strip()


EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and how this machine then reaches itself

_PUBLIC_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~-]*)?")


class Secrets(BaseModel):
    """What one service, and no other, holds."""

    nats_user: str
    nats_password: str
    postgres_user: str
    postgres_password: str
    signing_key: str
    root_public_key: str

    @classmethod
    def read(cls, path: Path) -> "Secrets":
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not a secrets file"
            raise Unavailable(f"cannot read {path}: {cause}. `aura init` writes it.") from None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AURA_", env_ignore_empty=True, protected_namespaces=())

    home: Path = Path("~/.aura")
    secrets: Path | None = None
    operation_secrets: Path | None = None
    nats_url: str | None = None
    postgres_url: str | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8420, ge=0, le=65535)
    public_url: str | None = Field(default=None, max_length=200)
    health_port: int | None = Field(default=None, ge=1, le=65535)
    stream_replicas: int = Field(default=1, ge=1, le=5)
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    tls_ca: FilePath | None = None
    rate_limit: float = Field(default=500, ge=0)
    mcp_origins: str = ""
    read_seconds: float = Field(default=20, gt=0)
    stall_seconds: float = Field(default=30, gt=0)
    seal_seconds: float = Field(default=300, gt=0)

    model: str = "local"
    model_url: str | None = None
    model_key: str | None = None
    model_key_file: Path | None = None
    model_context_tokens: int | None = Field(default=None, ge=2048)
    model_profile: Literal["full", "small"] = "full"
    model_timeout_seconds: float = Field(default=300, gt=0)
    model_concurrency: int = Field(default=32, ge=1)
    reading_concurrency: int = Field(default=8, ge=1, le=64)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    local_model: str | None = None
    view_tokens: int = Field(default=4000, ge=200)
    reply_tokens: int = Field(default=2000, ge=50)
    max_reply_tokens: int = Field(default=32_000, ge=50)

    embedder: str = "local"
    embedder_url: str | None = None
    embedder_key: str | None = None
    embedder_key_file: Path | None = None
    embedder_query_prefix: str = ""
    embedder_text_prefix: str = ""
    reranker: str = "none"

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            settings = cls()
        except ValidationError as error:
            causes = (f"AURA_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            raise Invalid("; ".join(causes)) from None
        if bool(settings.tls_cert) != bool(settings.tls_key):
            raise Invalid("AURA_TLS_CERT and AURA_TLS_KEY go together; set both or neither")
        if settings.public_url and not _PUBLIC_URL.fullmatch(settings.public_url):
            raise Invalid("AURA_PUBLIC_URL, --public-url: must be like https://aura.example.com")
        if settings.embedder_url and not settings.embedder_url.startswith(("http://", "https://")):
            raise Invalid("AURA_EMBEDDER_URL: must be an http(s) URL")
        if settings.embedder_url and settings.embedder == "local":
            raise Invalid("AURA_EMBEDDER_URL is set, so AURA_EMBEDDER must name a model that it serves")
        for name in ("model_key", "embedder_key"):
            if getattr(settings, name) and getattr(settings, f"{name}_file"):
                raise Invalid(f"AURA_{name.upper()} and AURA_{name.upper()}_FILE are both set; keep one")
        paths = {name: getattr(settings, name) for name in ("home", "model_key_file", "embedder_key_file")}
        return settings.model_copy(
            update={name: path.expanduser().absolute() for name, path in paths.items() if path}
        )

    def url_at(self, host: str, port: int) -> str:
        return f"{'https' if self.tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    @property
    def console_url(self) -> str:
        """Where people reach the gateway."""
        host = EVERY_ADDRESS.get(self.host, self.host)
        return (self.public_url or self.url_at(host, self.port)).rstrip("/")

    def require_endpoint(self) -> None:
        if self.model == "local":
            raise Invalid(
                "AURA_MODEL is 'local', and only `aura up` runs the embedded model. Name a model at "
                "AURA_MODEL_URL, or set AURA_MODEL=none to tick from your own agent."
            )
        if not (self.model_url or "").startswith(("http://", "https://")):
            raise Invalid(
                f"AURA_MODEL is {self.model!r}, so AURA_MODEL_URL must be the http(s) URL that serves it"
            )
