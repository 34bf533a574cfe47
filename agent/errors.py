"""The error that ends a command with a message instead of a traceback."""


class Failure(Exception):
    """Its text names the cause and, where there is one, the remedy."""
