"""The command that hands bots in: `submit`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from arena.cli.options import ContestFile, NoSandbox, Workers
from arena.errors import UsageError
from arena.paths import DEFAULT_SUBMISSIONS


def submit(
    bots: Annotated[list[str], typer.Argument(metavar="BOT", help="Bots, or a class's download.")],
    name: Annotated[str | None, typer.Option(metavar="NAME", help="The name to play under, for one bot.")] = None,
    to: Annotated[Path, typer.Option(metavar="DIR", help="The submissions folder.")] = DEFAULT_SUBMISSIONS,
    each: Annotated[bool, typer.Option("--each", help="Take each item in the folder or archive as a bot.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write each bot's verdict and its evidence as CSV."),
    ] = None,
    received: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it was handed in, for deadlines.  [default: now]")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Upload one bot to this server, with the token in ARENA_TOKEN.")
    ] = None,
    contest: ContestFile = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Check bots, and put those that pass in the submissions folder.

    They are checked under the tournaments.yaml beside that folder, if there is one.
    """
    if server:
        if len(bots) > 1 or any(
            (name, each, report, received, contest, workers, no_sandbox, to != DEFAULT_SUBMISSIONS)
        ):
            raise UsageError(
                "--server takes one bot and no other flag: the server names it, checks it and notes the time."
            )
        _submit_to_server(bots[0], server)

    import tempfile
    from dataclasses import replace

    from arena import times
    from arena.cli.console import TerminalReporter, output
    from arena.intake.downloads import bots_to_submit
    from arena.intake.submit import take_in_all
    from arena.practice.setup import PracticeSetup
    from arena.render.intake import summary_lines, verdict_lines, verdicts_csv

    if to.exists() and not to.is_dir():
        raise UsageError(f"--to names the submissions folder, and {to} is a file.")
    try:
        time = times.with_offset(times.parse_time(received)) if received else None
    except ValueError as error:
        raise UsageError(f"--received: {error}") from None
    if time and time > times.now():
        raise UsageError(f"--received: {times.show_time(time)} is in the future. Check its date and its time zone.")
    if report:
        report.touch()  # a bad path should fail before the checks, not after
    if not contest and (beside := to.parent / "tournaments.yaml").is_file():
        contest = beside
    reporter, console = TerminalReporter(), output()
    if contest:
        reporter.say(f"Checking under the rules and limits of {contest}.")
    else:
        reporter.say(
            f"There is no tournaments.yaml beside {to}, so the default rules apply. Nothing leaves this machine."
        )
    setup, verdicts = PracticeSetup(contest, not no_sandbox), []
    roster = setup.contest.roster if setup.contest else None
    with tempfile.TemporaryDirectory() as scratch:
        sources = bots_to_submit(
            [setup.find(bot) for bot in bots], name, each, to, Path(scratch), reporter.warn, roster
        )
        sources = [replace(source, received=source.received or time) for source in sources]
        for verdict in take_in_all(sources, setup, to, workers, reporter.warn):
            verdicts.append(verdict)
            console.print(*verdict_lines(verdict), sep="\n", soft_wrap=True)
    console.print(*summary_lines(verdicts, to), sep="\n", soft_wrap=True)
    if report:
        report.write_text(verdicts_csv(verdicts), encoding="utf-8")
    raise typer.Exit(1 if any(verdict.outcome == "refused" for verdict in verdicts) else 0)


def _submit_to_server(typed: str, url: str) -> NoReturn:
    import os

    from arena.cli.console import TerminalReporter
    from arena.intake.remote import TOKEN_VARIABLE, Server
    from arena.practice.setup import PracticeSetup
    from arena.text import escape_controls

    server, reporter = Server(url, os.environ.get(TOKEN_VARIABLE, "").strip()), TerminalReporter()
    submission = server.upload(PracticeSetup(None, sandboxed=True).find(typed).path)
    reporter.say(f"Uploaded as {submission.bot}. The check goes on if you stop waiting.")
    submission = server.wait(submission, reporter.say)
    print(escape_controls(submission.report or submission.detail))
    raise typer.Exit(0 if submission.status == "accepted" else 1)
