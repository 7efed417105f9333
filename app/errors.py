"""Faults that are the user's to mend."""


class UsageError(Exception):
    """The command cannot do what was asked. The message says why, and the exit status is 2."""
