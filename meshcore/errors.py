"""The error that every unreadable model file raises."""


class ModelError(ValueError):
    """A model cannot be loaded. The message names the file, the place in it and the cause."""
