"""`aura up` for more than one person. Another loopback address stands for the network's."""

import json
import socket

import psutil
import pytest

from aura import Cortex
from aura.errors import Conflict, Invalid
from aura.settings import Settings
from aura_services.embedded import team
from tests.harness.certificates import certificate
from tests.harness.installation import aura

HOST = "127.0.0.2"
PUBLIC = "https://aura.example.com"


def test_only_the_gateway_serves_the_team_and_trouble_is_a_failing_exit(tmp_path, monkeypatch):
    env = {"AURA_HOME": str(tmp_path / "home"), "AURA_MODEL": "none", "AURA_EMBEDDER": "none"}
    cert, key = certificate(tmp_path, HOST)
    try:
        flags = ("--host", HOST, "--port", 0, "--tls-cert", cert, "--tls-key", key)
        url = json.loads(aura("up", "--detach", "--json", *flags, env=env).stdout)["url"]
        assert url.startswith(f"https://{HOST}:")
        status = json.loads(aura("status", "--check", "--json", env=env).stdout)
        exposed = {
            name
            for name, pid in status["processes"].items()
            for each in psutil.Process(pid).net_connections()
            if each.status == "LISTEN" and each.laddr.ip != "127.0.0.1"
        }
        assert (exposed, status["troubles"]) == ({"gateway"}, [])

        link = aura("console", "Anna", "--role", "reviewer", "--expires-in", "12h", env=env).stdout
        address, _, token = link.partition("/#token=")
        monkeypatch.setenv("AURA_TLS_CA", cert)
        with Cortex(url=address, token=token) as anna:
            assert anna.whoami().expires_at
            anna.pause("a drill")
            anna.audit()  # waits for the pause to be folded
        failed = aura("status", "--check", env=env, check=False)
        assert (failed.returncode, "effects are paused" in failed.stderr) == (1, True)
        assert "troubles: 1" in aura("status", env=env).stdout
    finally:
        aura("down", env=env)
    assert aura("status", "--check", env=env, check=False).returncode == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"host": "0.0.0.0"}, "in the clear"),
        ({"host": "192.0.2.1", "public_url": "http://aura.example.com"}, "in the clear"),
        ({"host": "aura.example.com"}, "must be an IP address"),
        ({"host": HOST, "tls_cert": __file__, "tls_key": __file__}, "a certificate and its own key"),
        ({"host": "::", "tls_cert": __file__, "tls_key": __file__}, "needs --public-url"),
    ],
)
def test_settings_that_would_expose_tokens_or_not_work_are_refused(settings, cause):
    with pytest.raises(Invalid, match=cause):
        team.require_safe(Settings(**settings))


def test_links_lead_to_the_proxy_and_the_machines_own_commands_skip_it():
    settings = Settings(host="0.0.0.0", public_url=f"{PUBLIC}/")
    team.require_safe(settings)
    assert (settings.console_url, team.own_url(settings, 8420)) == (PUBLIC, "http://127.0.0.1:8420")


def test_a_teams_port_does_not_give_way():
    with socket.create_server((HOST, 0)) as taken, pytest.raises(Conflict, match="another --port"):
        team.team_port(Settings(host=HOST, port=taken.getsockname()[1]))
