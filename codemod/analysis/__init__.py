"""Sends and messages, then templates, then verdicts, then a plan for each site."""
