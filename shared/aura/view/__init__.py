"""The bounded view of the state that a model reads, at a tick or for a question."""
