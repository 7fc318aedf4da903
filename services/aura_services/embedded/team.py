"""Where `aura up` serves its gateway, when that is for more people than this machine's."""

import errno
import ipaddress
import ssl

from aura.errors import Conflict, Invalid
from aura.settings import EVERY_ADDRESS, Settings
from aura_services.embedded.ports import LOOPBACK, bind, free_port


def require_safe(settings: Settings) -> None:
    """Tokens cross the network in every request, so they must not do so in the clear."""
    try:
        address = ipaddress.ip_address(settings.host)
    except ValueError:
        raise Invalid(
            "--host: must be an IP address of this machine; its name goes in --public-url"
        ) from None
    if not (address.is_loopback or settings.tls_cert or (settings.public_url or "").startswith("https:")):
        raise Invalid(
            f"--host {settings.host} would send tokens in the clear. Give --tls-cert and --tls-key or, "
            "behind a proxy that does TLS, its https:// address as --public-url."
        )
    if address.is_unspecified and not settings.public_url:
        raise Invalid(f"--host {settings.host} needs --public-url, the address that links will lead to")
    if settings.tls_cert:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
        except OSError as error:
            raise Invalid(
                f"{settings.tls_cert} and {settings.tls_key} must be a certificate and its own key, "
                f"in PEM and with no passphrase: {error}"
            ) from None


def serves_a_team(settings: Settings) -> bool:
    return settings.host != LOOPBACK or bool(settings.public_url)


def team_port(settings: Settings) -> int:
    """A taken port does not give way here, since links and the proxy name it."""
    port = settings.port or free_port()
    try:
        return bind(port, settings.host)
    except OSError as error:
        mend = "give another --port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "check --host"
        raise Conflict(f"cannot listen on {settings.host} port {port}: {error.strerror}; {mend}") from None


def own_url(settings: Settings, port: int) -> str:
    """For this machine's commands. They skip a proxy, but must use the name that the certificate has."""
    if settings.tls_cert and settings.public_url:
        return settings.public_url.rstrip("/")
    return settings.url_at(EVERY_ADDRESS.get(settings.host, settings.host), port)
