"""Debian's Dovecot on loopback, as a child of the test, with a certificate of its own."""

import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from imapclient import IMAPClient

from aura_services.embedded.ports import free_port
from tests.harness.certificates import certificate
from tests.harness.phrases import eventually

PASSWORD = 'se"same\\ wombat'
RUSSIAN_USER, RUSSIAN_PASSWORD = "irina", "пароль"

_COMMON = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/dovecot.log
protocols = imap
listen = 127.0.0.1
ssl = required
auth_failure_delay = 0
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
    ssl = yes
  }}
}}
"""
_BY_VERSION = {
    "2.3": """{common}
ssl_cert = <{cert}
ssl_key = <{key}
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
""",
    "2.4": """dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
{common}
ssl_server_cert_file = {cert}
ssl_server_key_file = {key}
mail_driver = maildir
mail_path = {folder}/mail/%{{user}}
passdb passwd-file {{
  passwd_file_path = {folder}/users
}}
userdb static {{
  fields {{
    uid = {user}
    gid = {group}
    home = {folder}/mail/%{{user}}
  }}
}}
""",
}


class Dovecot:
    def __init__(self, folder):
        self._folder, self._process = folder, None
        self._program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
        assert self._program, "these tests need Dovecot: apt-get install dovecot-imapd"
        self.port, self.starttls_port = free_port(), free_port()
        self.cert, key = certificate(folder)
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        fields = {"folder": folder, "user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        common = _COMMON.format(port=self.port, starttls_port=self.starttls_port, **fields)
        version = subprocess.check_output([self._program, "--version"], text=True)[:3]
        (folder / "conf").write_text(
            _BY_VERSION[version].format(common=common, cert=self.cert, key=key, **fields)
        )
        users = {f"c{number}": PASSWORD for number in range(100)} | {RUSSIAN_USER: RUSSIAN_PASSWORD}
        (folder / "users").write_text("".join(f"{name}:{{PLAIN}}{word}\n" for name, word in users.items()))
        (folder / "mail").mkdir()
        folder.chmod(0o755)
        os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)

    def start(self):
        self._process = subprocess.Popen([self._program, "-F", "-c", self._folder / "conf"])
        eventually(self._listens)

    def _listens(self):
        assert self._process.poll() is None, "Dovecot did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def client(self, user, password=PASSWORD):
        trust = ssl.create_default_context(cafile=self.cert)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=trust)
        client.plain_login(user, password)
        return client


@contextmanager
def dovecot():
    # Not under pytest's folder, which Dovecot's unprivileged user could not enter.
    with tempfile.TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True) as folder:
        server = Dovecot(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
