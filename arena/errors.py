"""The errors that a user is shown as a message, never as a traceback."""

import errno

_ADVICE = {
    errno.EACCES: "Check its owner and its permissions.",
    errno.ENOSPC: "Free some space, and try again.",
    errno.EMFILE: "Raise the limit with `ulimit -n`, or use fewer `--workers`.",
    errno.ENFILE: "Close other programs, or use fewer `--workers`.",
    errno.ENOMEM: "Free some memory, or use fewer `--workers`.",
}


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


class HostWarning(UserWarning):
    """This machine cannot measure a limit, or allow something that bots are promised. The job goes on."""


class DamagedDataError(Exception):
    """Stored results hold something that this program never writes. The store turns it into a HostError."""


def explain(error: OSError) -> str:
    """Return a message about an OSError for the user, with the usual fix if there is one."""
    where = f": {error.filename}" if error.filename else ""
    advice = f". {_ADVICE[error.errno]}" if error.errno in _ADVICE else ""
    return f"{error.strerror or error}{where}{advice}"
