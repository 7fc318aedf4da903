"""Search, and the bounded view that a tick reads."""
