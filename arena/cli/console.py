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
_FIRST_PLAIN_LINE_SECONDS = 1.0
_UNLIMITED_WIDTH = 500


def output() -> Console:
    """The console for data. A pipe or a file has no width to wrap to."""
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)


def _stderr_console() -> Console:
    return Console(stderr=True, highlight=False, markup=False, emoji=False)


def _progress_bar(console: Console, description: TextColumn) -> Progress:
    # `auto_refresh` would start a thread, and workers are forked from this process.
    columns = BarColumn(bar_width=24), description
    return Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False)


class TerminalReporter:
    """Prints messages on stderr, above a live progress bar. Outside a terminal, progress is a line now and then.

    `capped` means that the total of games is a cap, which may not be reached. With `to_stdout`, `say` prints on stdout.
    """

    def __init__(self, capped: bool = False, to_stdout: bool = False) -> None:
        self.played = 0
        self._at_most = "at most " if capped else ""
        self._console = _stderr_console()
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
        is_terminal = self._console.is_terminal
        self.played = played
        if self._started is None:
            self._started = now
            self._next_update = now if is_terminal else now + _FIRST_PLAIN_LINE_SECONDS
        if now < self._next_update:
            return
        self._next_update = now + (_REDRAW_SECONDS if is_terminal else _PLAIN_LINE_SECONDS)
        line = self._progress_line(played, total, seconds=now - self._started)
        if note and played:
            line += f", {note()}"
        if is_terminal:
            self._draw_bar(line, played, total)
        else:
            self.say(line)

    def _progress_line(self, played: int, total: int, seconds: float) -> str:
        line = f"{played:,} of {self._at_most}{total:,} games"
        if played and seconds > 0:
            rate = played / seconds
            time_left = timedelta(seconds=round((total - played) / rate))
            line += f", {rate:,.1f} games/s, {self._at_most}{time_left} left"
        return line

    def _draw_bar(self, line: str, played: int, total: int) -> None:
        if not self._bar:
            self._bar = _progress_bar(self._console, TextColumn("{task.description}"))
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
def review_workers(title: str, workers: int | None = None) -> Iterator["Computer"]:
    """Workers for reviews, whose progress is a bar on stderr. Outside a terminal it is a line now and then."""
    from arena.workers.computing import Computer

    console = _stderr_console()
    bar = _progress_bar(console, TextColumn("{task.description}", markup=False))
    task = bar.add_task(escape_controls(title))
    next_line_at = time.monotonic() + _PLAIN_LINE_SECONDS

    def progress(step: str, done: int, total: int) -> None:
        nonlocal next_line_at
        description = escape_controls(f"{title}: {step}")
        if console.is_terminal:
            bar.update(task, description=description, completed=done, total=total, refresh=True)
        elif time.monotonic() > next_line_at:
            next_line_at = time.monotonic() + _PLAIN_LINE_SECONDS
            console.print(Text(f"{description}, {done / total:.0%} done"), soft_wrap=True)

    display = bar if console.is_terminal else nullcontext()
    with display, Computer(workers, progress) as computer:
        yield computer
