"""Follows an expression back to its text, across files, without running anything."""
