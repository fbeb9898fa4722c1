"""The measured level: both arms replayed against the provider."""
