"""Reads, records and audits real requests."""
