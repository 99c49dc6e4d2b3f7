"""Running this program's own calculations on every core. No bot is involved, so they need no sandbox."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self, TypeVar

from arena.errors import HostError
from arena.system import START_METHOD, starting_workers
from arena.workers.cores import usable_cores
from arena.workers.worker import exit_with_parent

Outcome = TypeVar("Outcome")


class Computer:
    """Runs calls side by side, in processes that last until the `with` block ends.

    After each call, `progress` gets the name of the step, the number of calls done, and the number in all.
    """

    def __init__(
        self, workers: int | None = None, progress: Callable[[str, int, int], object] = lambda *_: None
    ) -> None:
        self._workers = workers or usable_cores()
        self._progress = progress
        self._pool: ProcessPoolExecutor | None = None

    def run(self, calls: Sequence[Callable[[], Outcome]], step: str = "") -> list[Outcome]:
        """The outcome of each call, in order. Calls and outcomes must pickle."""
        outcomes = []
        try:
            # With one worker, each call runs here when its outcome is wanted.
            getters = calls if self._workers == 1 else self._submit(calls)
            for get_outcome in getters:
                outcomes.append(get_outcome())
                self._progress(step, len(outcomes), len(calls))
        except BrokenProcessPool:
            raise HostError(
                "A worker was killed, perhaps for want of memory. Try again, with fewer --workers."
            ) from None
        return outcomes

    def _submit(self, calls: Sequence[Callable[[], Outcome]]) -> Sequence[Callable[[], Outcome]]:
        """Start the calls in the pool. For each, return a function that waits for its outcome."""
        if not self._pool:
            context = multiprocessing.get_context(START_METHOD)
            self._pool = ProcessPoolExecutor(
                self._workers, context, initializer=_set_up_worker, initargs=(os.getpid(),)
            )
        with starting_workers():
            return [self._pool.submit(call).result for call in calls]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _set_up_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=exit_with_parent, args=(parent,), daemon=True).start()
