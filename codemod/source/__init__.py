"""Finds, reads, diffs and writes the user's files."""
