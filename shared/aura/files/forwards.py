"""How every reader speaks of forwarded words whose author is not named."""

UNKNOWN_AUTHOR = "Unknown author"
NO_AUTHOR = f"it forwards words without naming their author; their speaker is stored as {UNKNOWN_AUTHOR!r}"
