"""The fetch guard's rules, as pure functions. Nothing here opens a connection."""

from ipaddress import ip_network

import pytest

from aura.domain.actions.addresses import address_is_allowed, host_is_allowed

HOSTS = ["registry.example", "*.docs.example", "alt.example:8443"]


@pytest.mark.parametrize(
    ("scheme", "host", "port", "allowed"),
    [
        ("https", "Registry.Example.", None, True),
        ("http", "a.b.docs.example", 80, True),
        ("https", "alt.example", 8443, True),
        ("https", "alt.example", None, False),
        ("https", "registry.example", 22, False),
        ("https", "docs.example", None, False),
        ("https", "evildocs.example", None, False),
        ("https", "registry.example.evil.example", None, False),
        ("file", "registry.example", None, False),
    ],
)
def test_only_the_hosts_and_ports_named_are_allowed(scheme, host, port, allowed):
    assert host_is_allowed(scheme, host, port, HOSTS) == allowed


NOT_PUBLIC = """
127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.192 224.0.0.1
255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1
64:ff9b::10.0.0.1 2002:0a00:0001:: ::ffff:0:a00:1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_in_any_disguise(address):
    assert not address_is_allowed(address, [])


def test_a_public_address_or_a_named_network_is_allowed():
    assert all(
        address_is_allowed(each, []) for each in ("93.184.215.14", "2606:2800::1", "::ffff:93.184.215.14")
    )
    assert [address_is_allowed(each, [ip_network("10.1.0.0/16")]) for each in ("10.1.2.3", "10.2.0.1")] == [
        True,
        False,
    ]
