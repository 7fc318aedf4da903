"""Where a web fetch may go."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

_USUAL_PORTS = {"http": 80, "https": 443}
_CARRY_IPV4 = (IPv6Network("64:ff9b::/96"), IPv6Network("::/96"), IPv6Network("::ffff:0:0:0/96"))
# Some versions of Python call parts of these global.
_NEVER_PUBLIC = (
    IPv4Network("192.0.0.0/24"),
    IPv6Network("64:ff9b:1::/48"),
    IPv6Network("fec0::/10"),
    IPv6Network("2001::/32"),
)


def host_is_allowed(scheme: str, host: str, port: int | None, allowed: Iterable[str]) -> bool:
    """Each entry is `name` or `*.name`, for the scheme's usual port, or either with `:port`."""
    if scheme not in _USUAL_PORTS:
        return False
    host = f"[{host}]" if ":" in host else host.lower().removesuffix(".")
    port = port or _USUAL_PORTS[scheme]
    spellings = [f"{host}:{port}", *[host] * (port == _USUAL_PORTS[scheme])]
    return any(
        spelling.endswith(entry[1:]) if entry.startswith("*.") else spelling == entry
        for entry in map(str.lower, allowed)
        for spelling in spellings
    )


def address_is_allowed(text: str, private_networks: Iterable[IPv4Network | IPv6Network]) -> bool:
    """A public address, or one in a network that the operation names."""
    address = ip_address(text.partition("%")[0])
    if any(address in network for network in private_networks):
        return True
    if isinstance(address, IPv6Address):
        carried = (
            IPv4Address(int(address) & 0xFFFFFFFF) if any(address in each for each in _CARRY_IPV4) else None
        )
        address = address.ipv4_mapped or address.sixtofour or carried or address
    return (
        address.is_global and not address.is_multicast and not any(address in each for each in _NEVER_PUBLIC)
    )
