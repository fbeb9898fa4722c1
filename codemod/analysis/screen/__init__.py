"""In a very large tree: which functions long text can reach, so that only those are traced."""
