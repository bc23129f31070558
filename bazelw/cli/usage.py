"""Bad input to one of bazelw's own commands."""


class UsageError(Exception):
    """Ends the command with its message and exit code 2."""
