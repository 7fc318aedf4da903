"""Sends a notice through Apprise. Everything here blocks."""

import re
from typing import TYPE_CHECKING, NamedTuple

from aura.adapters.secrets import MissingSecret, Vault
from aura.domain.notices.wording import Message
from aura.errors import Invalid
from aura.language.text import clean, shortened

if TYPE_CHECKING:  # imported on use: it is slow to load, and many installations have no channel
    from apprise import NotifyBase

SEND_SECONDS = 30
MAX_CAUSE_CHARACTERS = 500

_SECRET = re.compile(r"\$\{([A-Z][A-Z0-9_]{0,63})\}")
# A cortex's admin need not be the machine's, and must not reach its files or its desktop.
_FILE_OPTIONS = {"template", "keyfile", "subfile", "pgpkey", "pgppub", "pgpprv"}
_LOCAL_SCHEMES = {"blink1", "dbus", "gio", "glib", "gnome", "kde", "macosx", "qt", "syslog", "windows"}


class Destination(NamedTuple):
    service: str
    shown_url: str


def _plugin(url: str, vault: Vault) -> "NotifyBase":
    """No error repeats the URL, which holds a password."""
    from apprise import Apprise, AppriseAsset
    from apprise.utils.parse import parse_qsd

    try:
        url = _SECRET.sub(lambda found: vault.get(found[1]), url).strip()
    except MissingSecret as missing:
        raise Invalid(f"url: {missing}") from None
    if not url.isprintable():
        raise Invalid("url: holds a line break or another control character")
    if url.partition(":")[0].lower() in _LOCAL_SCHEMES:
        raise Invalid("url: this service would show notices on the server itself; name a remote one")
    if options := _FILE_OPTIONS.intersection(parse_qsd(url.partition("?")[2])["qsd"]):
        raise Invalid(f"url: the option {min(options)} would read a file on the server; leave it out")
    # With no logo, a reader's program fetches nothing from a host that the admin did not name.
    asset = AppriseAsset(app_id="AURA", app_desc="AURA Cortex", image_url_mask="", image_url_logo="")
    plugin = Apprise.instantiate(url, asset=asset)
    if plugin is None:
        raise Invalid(
            "url: Apprise does not know this service, or a part is missing or malformed; "
            "a URL looks like tgram://BOT_TOKEN/CHAT_ID or mailtos://USER:PASSWORD@HOST?to=ADDRESS"
        )
    return plugin


def destination(url: str, vault: Vault) -> Destination:
    plugin = _plugin(url, vault)
    shown = plugin.url(privacy=True).partition("?")[0]
    if {"path", "fullpath"} & plugin.template_tokens.keys():  # a webhook's path is often its secret
        shown = "/".join(shown.split("/")[:3])
    return Destination(str(plugin.service_name), clean(vault.scrubbed(shown)))


def send(url: str, vault: Vault, message: Message) -> str | None:
    """Why it did not go out, if it did not."""
    from apprise import Apprise, NotifyFormat

    try:
        plugin = _plugin(url, vault)
    except Invalid as error:
        return error.detail
    plugin.optional = False  # or a failure would pass for a success
    with Apprise(plugin).notify(
        message.body, message.title, body_format=NotifyFormat.TEXT, timeout=SEND_SECONDS
    ) as result:
        if result:
            return None
        said = " ".join(dict.fromkeys(each.message for each in result.logs()))
    cause = said or f"{plugin.service_name} did not take the notice"
    return shortened(clean(vault.scrubbed(cause)), MAX_CAUSE_CHARACTERS)
