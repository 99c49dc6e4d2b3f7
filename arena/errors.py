"""The errors that a user is shown as a message, never as a traceback."""


class ArenaError(Exception):
    """The job could not be done. The message names the cause and the fix."""

    exit_status = 1


class UsageError(ArenaError):
    """Bad arguments or a bad tournament file. Nothing was played."""

    exit_status = 2


class BotError(ArenaError):
    """One bot cannot take part. The message is the reason given to its author."""


class HostError(ArenaError):
    """This machine failed. No bot is to blame, so none may lose a game because of it."""


class DamagedDataError(Exception):
    """Stored results hold something that this program never writes. The store turns it into a HostError."""
