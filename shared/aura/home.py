"""AURA_HOME: where an embedded installation keeps its data, and how others find it running."""

import os
from pathlib import Path

from pydantic import BaseModel

from aura.errors import Unavailable


class Running(BaseModel):
    """What the supervisor tells of itself. It outlasts a stop, so that the next start keeps its ports."""

    pid: int = 0
    ready: bool = False
    ports: dict[str, int] = {}
    processes: dict[str, int] = {}
    client: dict[str, str] = {}  # what `aura env` prints
    tokens: dict[str, str] = {}  # by role: for the console and for `aura mcp`
    services: dict[str, str] = {}  # the settings that the services were given, less the model's key
    public_url: str = ""  # where the team reaches the gateway
    model: str = ""
    notice: str = ""


class Home:
    def __init__(self, path: Path | None = None) -> None:
        self.path = (path or Path(os.environ.get("AURA_HOME") or "~/.aura")).expanduser().absolute()
        self.secrets = self.path / "secrets"
        self.operation_secrets = self.secrets / "operations"
        self.logs = self.path / "logs"
        self.state = self.path / "stack.json"
        self.lock = self.path / "stack.lock"

    def last_state(self) -> Running:
        try:
            return Running.model_validate_json(self.state.read_bytes())
        except (FileNotFoundError, ValueError):
            return Running()

    def is_up(self) -> bool:
        """The supervisor holds the lock for as long as it lives, however it ends."""
        try:
            with self.lock.open("rb") as file:
                import fcntl  # here, since the client also runs where there is none

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except (FileNotFoundError, NotADirectoryError):
            pass
        return False

    def running(self) -> Running:
        if not self.is_up():
            raise Unavailable(f"AURA is not running in {self.path}; start it with `aura up --detach`")
        state = self.last_state()
        if not state.ready:
            raise Unavailable(f"AURA is still starting in {self.path}; try again in a moment")
        return state
