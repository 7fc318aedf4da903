"""Talking to a language model: prompts, reply schemas, and reading what comes back."""
