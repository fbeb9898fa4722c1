"""Turns a plan's edits into bytes, and checks them."""
