"""Turning whatever goes wrong while one bot's files are handled into a verdict on that bot."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from arena.errors import ArenaError, BotError
from arena.interrupts import restoring_interrupts

HANDLING_SECONDS = 120
"""The processor time that this program may spend on one bot's files. The largest lawful bot needs a few seconds."""

_ADVICE = "Leave out whatever it does not need to play. If that does not help, tell the organiser."

log = logging.getLogger(__name__)


class _OutOfTime(BaseException):
    """HANDLING_SECONDS have been spent. This is not an Exception, so that no `except Exception` catches it."""


@contextmanager
def blaming_the_files() -> Iterator[None]:
    """Raise BotError if the block fails in a way that nothing foresaw, or computes for too long.

    An OSError, an ArenaError or an interrupt passes through unchanged.
    """
    try:
        with restoring_interrupts(), _time_limit():
            yield
    except _OutOfTime:
        raise BotError(f"Handling its files took over {HANDLING_SECONDS} seconds. {_ADVICE}") from None
    except (ArenaError, OSError):
        raise
    except Exception as error:
        log.info("a bot's files could not be handled", exc_info=True)
        raise BotError(f"Its files could not be handled ({type(error).__name__}). {_ADVICE}") from None


@contextmanager
def _time_limit() -> Iterator[None]:
    """Raise _OutOfTime in the block once it has used HANDLING_SECONDS of processor time.

    There is no limit outside the main thread, which alone gets signals, or on Windows, which has no such timer.
    Within another such block, the outer limit holds.
    """
    can_be_timed = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not can_be_timed or _is_timer_running():
        yield
        return
    signal.signal(signal.SIGVTALRM, _raise_out_of_time)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANDLING_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _is_timer_running() -> bool:
    seconds_left, _ = signal.getitimer(signal.ITIMER_VIRTUAL)
    return seconds_left > 0


def _raise_out_of_time(*_: object) -> NoReturn:
    raise _OutOfTime
