"""What the provider does: tokens, prices, cache rules and rejected parameters."""
