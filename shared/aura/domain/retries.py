"""How long to leave another party's server alone after it has failed."""

from datetime import timedelta

LONGEST_PAUSE = timedelta(minutes=15)


def retry_pause(usual: timedelta, failures: int) -> timedelta:
    """It doubles with each failure in a row after the first, since servers lock out those who insist."""
    return max(usual, min(usual * (1 << min(max(failures - 1, 0), 10)), LONGEST_PAUSE))
