"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from arena import __version__
from arena.cli import (
    authoring,
    checking,
    comparing,
    course,
    jury,
    learning,
    matchups,
    playing,
    publishing,
    reading,
    remote,
    replaying,
    reviewing,
    running,
    serving,
    storage,
    submitting,
    tuning,
)
from arena.cli.streams import reopen_streams
from arena.errors import ArenaError, HostWarning, explain
from arena.interrupts import handling_interrupts
from arena.text import escape_controls

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the default of 700, importing spends a tenth of its time collecting

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Write a bot": [authoring.new, checking.check, matchups.watch, playing.play, checking.trust],
    "Improve it": [reviewing.review, comparing.compare, tuning.tune, replaying.ask, learning.dataset],
    "Enter a contest": [submitting.submit, remote.challenge, remote.pull],
    "Run a contest": [authoring.init, checking.doctor, running.run, publishing.publish],
    "Read its results": [reading.leaderboard, reading.games, replaying.replay, reading.history, reading.verify],
    "Act as its jury": [jury.freeze, jury.release, jury.disqualify, jury.rejudge, jury.reveal],
    "Teach a course": [course.grades, course.feedback],
    "Look after the results": [storage.backup, storage.export, storage.prune],
    "Host a server": [serving.serve, serving.invite, serving.token],
}
"""Every command, under its heading in `arena --help`."""


def _summary(command: Callable[..., None]) -> str:
    return (command.__doc__ or "").partition("\n")[0]


class _GroupedHelp(TyperGroup):
    """Lists the commands under their headings. Typer's own panels need rich, which would make `--help` slow."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, commands in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(command.__name__.ljust(width), _summary(command)) for command in commands])


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def make_app(wanted: str | None = None) -> typer.Typer:
    """The Typer application, with only the `wanted` command if there is one of that name, or else with them all.

    Typer reads the signature of every command that it is given, which takes longer than many commands do.
    """
    app = typer.Typer(
        cls=_GroupedHelp,
        callback=_options,
        help="Tournaments between UNO bots. Start a bot with `arena new`, or a contest with `arena init`.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    commands = [command for group in _COMMANDS.values() for command in group]
    named = [command for command in commands if command.__name__ == wanted]
    for command in named or commands:
        app.command()(command)
    return app


def main() -> None:
    """Run the `arena` command."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Its threads cost more than they save, and do not survive a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reopen_streams()
    warnings.simplefilter("default", HostWarning)
    warnings.showwarning = lambda message, *_, **__: print(escape_controls(f"Warning: {message}"), file=sys.stderr)
    try:
        with handling_interrupts():
            _run_command()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # or the exit would collect it all once more


def _run_command() -> None:
    """Run the command that the arguments name, and turn what goes wrong into a message and an exit status."""
    app = make_app(sys.argv[1] if len(sys.argv) > 1 else None)
    try:
        try:
            app(prog_name="arena")
        finally:
            sys.stdout.flush()  # here, so that a full disk is reported like any other error
    except ArenaError as error:
        print(f"Error: {escape_controls(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        sys.exit(escape_controls(f"Error: {explain(error)}"))
