"""The server's log: everything goes to server.log in the results folder, and warnings also to stderr."""

import logging
from pathlib import Path

from arena.workers.logs import LogFile

SERVER_LOG = "server.log"


def start_logging(results: Path) -> None:
    """Send this process's log of the server's own work, and of errors in Django, to server.log and stderr."""
    stderr = logging.StreamHandler()
    stderr.setLevel(logging.WARNING)
    handlers: list[logging.Handler] = [LogFile(results, SERVER_LOG), stderr]
    # Django's and uvicorn's warnings are about strangers' requests, which could fill the disk and quote links.
    for name, level in (("arena.server", logging.INFO), ("django", logging.ERROR), ("uvicorn", logging.ERROR)):
        logger = logging.getLogger(name)
        logger.setLevel(level)
        logger.handlers = list(handlers)
        logger.propagate = False
    logging.getLogger("django.security").setLevel(logging.CRITICAL)
    # An answer such as 503 is no news. Only an error in the code has a traceback.
    logging.getLogger("django.request").addFilter(lambda record: bool(record.exc_info))
