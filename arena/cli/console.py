"""The terminal: data goes to stdout, and progress and warnings to stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from arena.text import escape_controls

if TYPE_CHECKING:
    from arena.workers.computing import Computer

_REDRAW_SECONDS = 0.2
_PLAIN_LINE_SECONDS = 5.0
_UNLIMITED_WIDTH = 500


def output() -> Console:
    """The console for data. A pipe or a file has no width to wrap to."""
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)


class TerminalReporter:
    """Prints messages on stderr, above a live progress bar. Outside a terminal, progress is a line now and then."""

    def __init__(self, capped: bool = False, to_stdout: bool = False) -> None:
        self.played = 0
        self._at_most = "at most " if capped else ""  # the total is a cap, which may not be reached
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False)
        self._messages = output() if to_stdout else self._console
        self._bar: Progress | None = None
        self._started: float | None = None
        self._next_update = 0.0

    def say(self, sentence: str) -> None:
        self._messages.print(Text(escape_controls(sentence)), soft_wrap=True)

    def warn(self, sentence: str) -> None:
        self._console.print(Text.assemble(("Warning: ", "bold yellow"), escape_controls(sentence)), soft_wrap=True)

    def progress(self, played: int, total: int, note: Callable[[], str] | None = None) -> None:
        """Show how far the games have got. `note` is asked for more text only when a line is due."""
        now = time.monotonic()
        live = self._console.is_terminal
        self.played = played
        if self._started is None:
            self._started = now
            self._next_update = now + (0 if live else 1)
        if now < self._next_update:
            return
        self._next_update = now + (_REDRAW_SECONDS if live else _PLAIN_LINE_SECONDS)
        line = f"{played:,} of {self._at_most}{total:,} games"
        if played and now > self._started:
            rate = played / (now - self._started)
            line += f", {rate:,.1f} games/s, {self._at_most}{timedelta(seconds=round((total - played) / rate))} left"
        if note and played:
            line += f", {note()}"
        if not live:
            self.say(line)
            return
        if not self._bar:
            # No thread of its own: workers are forked from this process.
            columns = BarColumn(bar_width=24), TextColumn("{task.description}")
            self._bar = Progress(
                *columns, console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
            )
            self._bar.add_task("")
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=line, completed=played, total=total, refresh=True)

    def pace(self, played: int) -> str:
        """How long the games took, and how many that makes in a second."""
        seconds = time.monotonic() - (self._started or 0)
        return f"in {seconds:,.1f} s ({played / seconds:,.1f} games/s)"

    def end_progress(self) -> None:
        """Take the progress bar away."""
        if self._bar:
            self._bar.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_progress()


@contextmanager
def reviewing(title: str, workers: int | None = None) -> Iterator["Computer"]:
    """Workers for reviews, whose progress is a bar on stderr. Outside a terminal it is a line now and then."""
    from arena.workers.computing import Computer

    console = Console(stderr=True, highlight=False, markup=False, emoji=False)
    columns = BarColumn(bar_width=24), TextColumn("{task.description}", markup=False)
    # No thread of its own: workers are forked from this process.
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    task = bar.add_task(escape_controls(title))
    next_line = time.monotonic() + _PLAIN_LINE_SECONDS

    def progress(step: str, done: int, total: int) -> None:
        nonlocal next_line
        doing = escape_controls(f"{title}: {step}")
        if console.is_terminal:
            bar.update(task, description=doing, completed=done, total=total, refresh=True)
        elif time.monotonic() > next_line:
            next_line = time.monotonic() + _PLAIN_LINE_SECONDS
            console.print(Text(f"{doing}, {done / total:.0%} done"), soft_wrap=True)

    with bar if console.is_terminal else nullcontext(), Computer(workers, progress) as computer:
        yield computer
