"""Finds the sends and the messages in a project, and links them."""
