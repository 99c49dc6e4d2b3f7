"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import os
import signal
import sys
import warnings
from typing import Annotated

import typer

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
from arena.text import escape_controls

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the default of 700, importing spends a tenth of its time collecting

app = typer.Typer(
    help="Tournaments between UNO bots. Start a contest with `arena init`, or a bot with `arena new`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in (
    *(authoring.init, running.run, reading.leaderboard, reading.games, publishing.publish, replaying.replay),
    *(authoring.new, checking.check, matchups.watch, reviewing.review, comparing.compare, tuning.tune),
    *(submitting.submit, remote.challenge, remote.pull, playing.play, replaying.ask, learning.dataset),
    *(checking.doctor, checking.trust, reading.history, jury.freeze, jury.disqualify, jury.rejudge, jury.release),
    *(reading.verify, jury.reveal),
    *(course.grades, course.feedback, storage.export, storage.backup, storage.prune),
    *(serving.serve, serving.invite, serving.token),
):
    app.command(short_help=(_command.__doc__ or "").partition("\n")[0])(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command, and turn what goes wrong into a message and an exit status."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Its threads cost more than they save, and do not survive a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reopen_streams()
    warnings.simplefilter("default", HostWarning)
    warnings.showwarning = lambda message, *_, **__: print(escape_controls(f"Warning: {message}"), file=sys.stderr)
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
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # or the exit would collect it all once more
