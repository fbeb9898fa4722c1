"""The rules of `check`, one to a file."""
