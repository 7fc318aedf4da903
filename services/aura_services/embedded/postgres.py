"""The embedded PostgreSQL server."""

import signal
from contextlib import suppress
from pathlib import Path

from aura_services.embedded.child import Child
from aura_services.embedded.ports import LOOPBACK
from aura_services.embedded.postgres_data import SUPERUSER, data_argument, prepare, server_user
from aura_services.embedded.programs import postgres_bin

_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "fsync": "on",
    "jit": "off",  # compiling takes longer than our queries do
    "max_connections": "200",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "256MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    # Containers give /dev/shm 64 MB, too little for a parallel index build.
    "dynamic_shared_memory_type": "mmap",
    "timezone": "UTC",
    "log_timezone": "UTC",
    # Statements and their errors can quote content, which an erasure could not reach in a log file.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


def postgres_child(data: Path, port: int, password: str, log: Path) -> Child:
    """Connect as `aura` to the database `postgres`. `password` is set when the cluster is created."""
    data, programs, user = data.resolve(), postgres_bin(), server_user()
    prepare(data, programs, user, password)
    settings = [f"--{name}={value}" for name, value in {**_SETTINGS, "port": port}.items()]
    return Child(
        "postgres",
        [str(programs / "postgres"), "-D", data_argument(data, user), *settings],
        {"LC_ALL": "C"},
        log,
        ready=lambda: _answers(port, password),
        cwd=data,
        user=user,
        stop_signal=signal.SIGINT,  # fast shutdown: SIGTERM would wait for every client to leave
        orphan_signal=signal.SIGQUIT,  # immediate shutdown, which takes the backends along
        before_start=lambda: _clear_after_crash(data),
    )


def _answers(port: int, password: str) -> bool:
    from aura.store.server import answers  # the driver is slow to load

    return answers(LOOPBACK, port, SUPERUSER, password)


def _clear_after_crash(data: Path) -> None:
    """End the backends of a killed server, which would keep a new one from starting.

    Each backend leads its own process group, and a busy one does not notice that its server is gone.
    What marks them as ours is that they work in our data directory.
    """
    lock_file = data / "postmaster.pid"
    try:
        server_pid = int(lock_file.read_bytes().partition(b"\n")[0])
    except FileNotFoundError:
        return
    except ValueError:
        server_pid = None  # a power cut can leave the file empty

    import psutil

    backends = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name() != "postgres" or process.status() == psutil.STATUS_ZOMBIE:
                continue
            if process.pid == server_pid:
                return  # perhaps a live server: PostgreSQL's own check decides, and says so
            if process.cwd() == str(data):
                backends.append(process)
    for backend in backends:
        with suppress(psutil.Error):
            backend.kill()
    # PostgreSQL would refuse an empty file, and take a program that got the same number for a server.
    if server_pid is None or (not backends and psutil.pid_exists(server_pid)):
        lock_file.unlink()
