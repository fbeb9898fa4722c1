"""Rewrites Python programs so that their prompts hit GPT-5.6's cache, and proves it."""

__version__ = "0.1.0"
