"""Setting an installation up, and copying and restoring it."""
