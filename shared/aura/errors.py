"""The ways a request can fail. Each message says what was wrong, where, and what to do."""


class AuraError(Exception):
    """A failure whose message is fit to show to the user."""

    status = 500

    def __init__(self, detail: str, **extra: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.extra = extra


class Invalid(AuraError, ValueError):
    status = 422


class Unauthenticated(AuraError):
    status = 401


class Forbidden(AuraError):
    status = 403


class NotFound(AuraError):
    status = 404


class Conflict(AuraError):
    status = 409


class TooLarge(AuraError):
    status = 413


class TooMany(AuraError):
    status = 429


class Unavailable(AuraError):
    """A server or a service that the request needs is down or behind. Trying again is safe."""

    status = 503
