"""Pairs requests, then simulates or replays them."""
