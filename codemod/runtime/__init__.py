"""The module that is copied into the user's project. Validation runs it too."""
