"""Search over passages and claims: its channels, their ranking, and the tuning of its weights."""
