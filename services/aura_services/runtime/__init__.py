"""What every service shares: logging, retry, shutdown, health and fault points."""
