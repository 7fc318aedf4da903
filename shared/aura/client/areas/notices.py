"""Where people are told of what waits."""

from aura.api import Channel, Written
from aura.client.calls import Call, Calls, given, items, one, part, request


class NoticeCalls(Calls):
    @request
    def add_channel(
        self, url: str, *, content: bool | None = None, gather_seconds: float | None = None
    ) -> Call[Written]:
        """Send notices to an Apprise URL. They hold only counts and a link, unless `content` is true."""
        body = given(url=url, content=content, gather_seconds=gather_seconds)
        return self._write(Written, "POST", "/channels", body)

    @request
    def channels(self) -> Call[list[Channel]]:
        return self._get(items(Channel), "/channels")

    @request
    def test_channel(self, id: str) -> Call[Channel]:
        """Send a test notice now. If it does not go out, the error has the cause."""
        return Call("POST", f"{self._path}/channels/{part(id)}/test", one(Channel))

    @request
    def remove_channel(self, id: str) -> Call[Written]:
        return self._write(Written, "DELETE", f"/channels/{part(id)}", None)
