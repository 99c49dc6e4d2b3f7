"""The command that hands bots in: `submit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from arena.cli.options import (
    ContestFile,
    Insecure,
    NoSandbox,
    ResultsBesideContest,
    Workers,
    results_beside,
    time_received,
)
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS, DEFAULT_SUBMISSIONS

if TYPE_CHECKING:
    from arena.cli.console import TerminalReporter
    from arena.intake.downloads import ReceiptOptions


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
    none_late: Annotated[
        bool, typer.Option("--none-late", help="With --received: no work in this download came after that time.")
    ] = False,
    worksheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="Take the times from Moodle's grading worksheet."
        ),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="With --worksheet: the time zone of your Moodle profile.")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Upload one bot to this server, with the token in ARENA_TOKEN.")
    ] = None,
    insecure: Insecure = False,
    contest: ContestFile = None,
    results: ResultsBesideContest = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Check bots, and put those that pass in the submissions folder.

    They are checked under the tournaments.yaml beside that folder, if there is one.
    """
    if server:
        flags = (name, each, report, received, none_late, worksheet, timezone, contest, results, workers, no_sandbox)
        has_local_flag = any(flags) or to != DEFAULT_SUBMISSIONS
        if len(bots) > 1 or has_local_flag:
            raise UsageError(
                "--server takes one bot and no flag but --insecure: the server names it, checks it and notes the time."
            )
        _submit_to_server(bots[0], server, insecure)
    if insecure:
        raise UsageError("--insecure goes with --server. Without that, nothing leaves this machine.")

    import tempfile
    from dataclasses import replace

    from arena.cli.console import TerminalReporter, output
    from arena.intake import submit as submitting
    from arena.intake.checking import Checker
    from arena.intake.course_sites import Entry
    from arena.intake.downloads import bots_to_submit, refuse_folder_inside
    from arena.intake.report import summary_lines, verdict_lines, verdicts_csv
    from arena.practice.setup import PracticeSetup
    from arena.store import open_for_reading, open_for_writing
    from arena.tournament.lookup import contest_in
    from arena.tournament.placement import Placements

    if to.exists() and not to.is_dir():
        raise UsageError(f"--to names the submissions folder, and {to} is a file.")
    receipt_options = _receipt_options(received, none_late, worksheet, timezone)
    if report:
        report.touch()  # a bad path should fail before the checks, not after
    reporter = TerminalReporter()
    console = output()
    contest = _choose_contest(contest, to, reporter)
    if not results:
        results = results_beside(contest) if contest else to.parent / DEFAULT_RESULTS
    with open_for_reading(results, missing_ok=True) as store:
        loaded = contest_in(store, contest, reporter.warn) if contest else None
    sources = [PracticeSetup(loaded, not no_sandbox).find(bot) for bot in bots]
    refuse_folder_inside(sources, to)

    with tempfile.TemporaryDirectory() as scratch:
        contest_folder = loaded.submissions if loaded else None
        enters_contest = contest_folder is not None and contest_folder.resolve() == to.resolve()
        if contest_folder and not enters_contest:
            reporter.warn(f"{to} is not the contest's submissions folder, so these bots do not enter the contest.")
            results = Path(scratch, DEFAULT_RESULTS)

        def find_entries() -> list[Entry]:
            roster = loaded.roster if loaded else None
            entries = bots_to_submit(sources, name, each, to, Path(scratch), reporter.warn, roster, receipt_options)
            return [replace(entry, received=entry.received or receipt_options.received) for entry in entries]

        with open_for_writing(results.absolute()) as store:
            setup = PracticeSetup(loaded, not no_sandbox, folder=store.folder)
            checker = Checker(store, setup, to, reporter.warn)
            placements = Placements(store, loaded) if loaded and enters_contest else None
            verdicts = []
            placement_by_bot = {}  # a sentence on where each bot plays
            for verdict in submitting.submit(find_entries, checker, workers):
                verdicts.append(verdict)
                placement = placements.answer(verdict.hand_in) if placements and verdict.hand_in else ""
                placement_by_bot[verdict.check.bot.name] = placement
                console.print(*verdict_lines(verdict, placement), sep="\n", soft_wrap=True)
    console.print(*summary_lines(verdicts, to), sep="\n", soft_wrap=True)
    if report:
        report.write_text(verdicts_csv(verdicts, placement_by_bot), encoding="utf-8")
    any_refused = any(verdict.outcome == "refused" for verdict in verdicts)
    raise typer.Exit(1 if any_refused else 0)


def _receipt_options(
    received: str | None, none_late: bool, worksheet: Path | None, timezone: str | None
) -> "ReceiptOptions":
    """Read the flags that say when the bots were handed in. Raises UsageError."""
    from arena.intake.downloads import ReceiptOptions
    from arena.intake.worksheet import Worksheet

    if bool(worksheet) != bool(timezone):
        raise UsageError(
            "--worksheet and --timezone go together, since a worksheet's times name no zone. "
            "Give that of your Moodle profile, such as --timezone Europe/Berlin."
        )
    if none_late and not received:
        raise UsageError("--none-late goes with --received TIME, such as the deadline.")
    time = time_received(received)
    return ReceiptOptions(time, none_late, Worksheet(worksheet, timezone) if worksheet and timezone else None)


def _choose_contest(given: Path | None, submissions: Path, reporter: "TerminalReporter") -> Path | None:
    """The tournament file that was given, or else the one beside the submissions folder. Says which rules apply."""
    contest = given
    beside = submissions.parent / "tournaments.yaml"
    if not contest and beside.is_file():
        contest = beside
    if contest:
        reporter.say(f"Checking under the rules and limits of {contest}.")
    else:
        reporter.say(
            f"There is no tournaments.yaml beside {submissions}, so the default rules apply. "
            "Nothing leaves this machine."
        )
    return contest


def _submit_to_server(typed: str, url: str, insecure: bool) -> NoReturn:
    from arena.cli.console import TerminalReporter
    from arena.cli.remote import server_at
    from arena.practice.setup import PracticeSetup
    from arena.text import count, escape_controls

    server = server_at(url, insecure)
    reporter = TerminalReporter()
    source = PracticeSetup(None, sandboxed=True).find(typed)
    submission = server.upload(source)
    reporter.say(f"Uploaded as {submission.bot}. The check goes on if you stop waiting.")
    submission = server.wait(submission, reporter.say)
    verdict = f"{submission.report}\n{submission.plays}".strip() if submission.report else submission.detail
    print(escape_controls(verdict))
    if submission.uploads_left is not None:
        version = f"This is version {submission.version}. " if submission.version else ""
        reporter.say(f"{version}You have {count(submission.uploads_left, 'upload')} left today. See {submission.page}")
    raise typer.Exit(0 if submission.status == "accepted" else 1)
