"""Python's garbage collector, set for a process that has loaded its code."""

import gc


def tune_collector() -> None:
    """A bulk load makes many short-lived objects; by default they would be scanned again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
