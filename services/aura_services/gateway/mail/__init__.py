"""Follows IMAP folders, and imports each letter as a file."""
