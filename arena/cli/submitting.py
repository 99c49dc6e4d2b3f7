"""The command that hands bots in: `submit`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from arena.cli.options import ContestFile, Insecure, NoSandbox, OwnResults, Workers, time_received
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS, DEFAULT_SUBMISSIONS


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
    results: OwnResults = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Check bots, and put those that pass in the submissions folder.

    They are checked under the tournaments.yaml beside that folder, if there is one.
    """
    if server:
        local = (name, each, report, received, none_late, worksheet, timezone, contest, results, workers, no_sandbox)
        if len(bots) > 1 or any(local) or to != DEFAULT_SUBMISSIONS:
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
    from arena.intake.downloads import Dating, bots_to_submit, refuse_folder_inside
    from arena.intake.report import summary_lines, verdict_lines, verdicts_csv
    from arena.intake.worksheet import Worksheet
    from arena.practice.setup import PracticeSetup
    from arena.store import open_for_reading, open_for_writing
    from arena.tournament.lookup import contest_in
    from arena.tournament.placement import Placements

    if to.exists() and not to.is_dir():
        raise UsageError(f"--to names the submissions folder, and {to} is a file.")
    if bool(worksheet) != bool(timezone):
        raise UsageError(
            "--worksheet and --timezone go together, since a worksheet's times name no zone. "
            "Give that of your Moodle profile, such as --timezone Europe/Berlin."
        )
    if none_late and not received:
        raise UsageError("--none-late goes with --received TIME, such as the deadline.")
    time = time_received(received)
    dating = Dating(time, none_late, Worksheet(worksheet, timezone) if worksheet and timezone else None)
    if report:
        report.touch()  # a bad path should fail before the checks, not after
    if not contest and (beside := to.parent / "tournaments.yaml").is_file():
        contest = beside
    reporter = TerminalReporter()
    console = output()
    if contest:
        reporter.say(f"Checking under the rules and limits of {contest}.")
    else:
        reporter.say(
            f"There is no tournaments.yaml beside {to}, so the default rules apply. Nothing leaves this machine."
        )
    results = results or (contest if contest and contest.is_dir() else (contest or to).parent) / DEFAULT_RESULTS
    with open_for_reading(results, missing_ok=True) as store:
        loaded = contest_in(store, contest, reporter.warn) if contest else None
    given = [PracticeSetup(loaded, not no_sandbox).find(bot) for bot in bots]
    refuse_folder_inside(given, to)

    with tempfile.TemporaryDirectory() as scratch:
        folder = loaded.submissions if loaded else None
        is_in_contest = folder is not None and folder.resolve() == to.resolve()
        if folder and not is_in_contest:
            reporter.warn(f"{to} is not the contest's submissions folder, so these bots do not enter the contest.")
            results = Path(scratch, DEFAULT_RESULTS)

        def find_entries() -> list[Entry]:
            found = bots_to_submit(
                given, name, each, to, Path(scratch), reporter.warn, loaded.roster if loaded else None, dating
            )
            return [replace(entry, received=entry.received or time) for entry in found]

        with open_for_writing(results.absolute()) as store:
            checker = Checker(store, PracticeSetup(loaded, not no_sandbox, folder=store.folder), to, reporter.warn)
            placements = Placements(store, loaded) if loaded and is_in_contest else None
            verdicts = []
            where = {}
            for verdict in submitting.submit(find_entries, checker, workers):
                verdicts.append(verdict)
                answer = placements.answer(verdict.hand_in) if placements and verdict.hand_in else ""
                where[verdict.check.bot.name] = answer
                console.print(*verdict_lines(verdict, answer), sep="\n", soft_wrap=True)
    console.print(*summary_lines(verdicts, to), sep="\n", soft_wrap=True)
    if report:
        report.write_text(verdicts_csv(verdicts, where), encoding="utf-8")
    raise typer.Exit(1 if any(verdict.outcome == "refused" for verdict in verdicts) else 0)


def _submit_to_server(typed: str, url: str, insecure: bool) -> NoReturn:
    from arena.cli.console import TerminalReporter
    from arena.cli.remote import server_at
    from arena.practice.setup import PracticeSetup
    from arena.text import count, escape_controls

    server = server_at(url, insecure)
    reporter = TerminalReporter()
    submission = server.upload(PracticeSetup(None, sandboxed=True).find(typed))
    reporter.say(f"Uploaded as {submission.bot}. The check goes on if you stop waiting.")
    submission = server.wait(submission, reporter.say)
    print(
        escape_controls(f"{submission.report}\n{submission.plays}".strip() if submission.report else submission.detail)
    )
    if submission.uploads_left is not None:
        what = f"This is version {submission.version}. " if submission.version else ""
        reporter.say(f"{what}You have {count(submission.uploads_left, 'upload')} left today. See {submission.page}")
    raise typer.Exit(0 if submission.status == "accepted" else 1)
