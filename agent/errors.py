"""The errors that end a command with a message instead of a traceback."""


class Failure(Exception):
    """Its text names the cause and, where there is one, the remedy."""


class WrongCall(Failure):
    """The command line leaves out something that only the stored data shows to be needed."""
