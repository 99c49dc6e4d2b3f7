"""Interrupts, which are Ctrl-C and SIGTERM. Each ends a process by KeyboardInterrupt, wherever it arrives.

Python raises KeyboardInterrupt in whatever code is running, and some code cannot pass it on. An import may turn it
into another error, and it is dropped while an object is being freed.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RESEND_SECONDS = 0.01

_interrupts_raised = 0


@contextmanager
def handling_interrupts() -> Iterator[None]:
    """Wrap all of a process's work in this. After the block, an interrupt ends the process at once, and silently."""
    sys.unraisablehook = _resend_if_dropped
    for number in _SIGNALS:
        signal.signal(number, _raise_interrupt)
    try:
        with restoring_interrupts():
            yield
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def restoring_interrupts() -> Iterator[None]:
    """If the block is interrupted and then fails, raise KeyboardInterrupt in the place of its error."""
    raised_before = _interrupts_raised
    try:
        yield
    except Exception:
        if _interrupts_raised > raised_before:
            raise KeyboardInterrupt from None
        raise


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold interrupts back until the block ends, so that its work is not dropped half-way."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []

    def hold(number: int, _frame: object) -> None:
        held.append(number)

    previous_handlers = {number: signal.signal(number, hold) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])


def _raise_interrupt(*_: object) -> NoReturn:
    global _interrupts_raised
    _interrupts_raised += 1
    raise KeyboardInterrupt


def _resend_if_dropped(unraisable: "sys.UnraisableHookArgs") -> None:
    """Interrupt this process again a moment later, if the error that Python has dropped is an interrupt."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(_RESEND_SECONDS, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(unraisable)
