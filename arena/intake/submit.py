"""`arena submit`: check each bot that was handed in, file it if it passes, and sum up."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from pathlib import Path

from rich.text import Text

from arena.errors import BotError, UsageError
from arena.intake.downloads import bots_in
from arena.intake.filing import check_name, file_bot
from arena.model.bot import Bot, BotSource
from arena.practice.check import CheckResult, check
from arena.practice.setup import PracticeSetup
from arena.render.check import failures, headline
from arena.render.exports import csv_text
from arena.render.narration import fault_text
from arena.text import count, escape_controls, join_words
from arena.tournament.file.paths import absolute

_MEANINGS = {
    "accepted": "accepted",
    "replaced": "accepted in place of its earlier version, which is kept in .history",
    "unchanged": "passed, and is already there",
}


@dataclass
class Intake:
    """One call of `arena submit`. `refused` and `verdicts` fill up as `take_in` goes."""

    setup: PracticeSetup
    to: Path
    workers: int | None
    warn: Callable[[str], object]

    def __post_init__(self) -> None:
        self.refused: list[CheckResult] = []
        self.verdicts: list[dict[str, str]] = []

    def take_in(self, typed: Sequence[str], name: str | None, each: bool) -> Iterator[Text]:
        """A line for each bot as its check ends, then the evidence for each refusal, then a summary."""
        for result in self._results(typed, name, each):
            label = escape_controls(result.bot.name)
            if result.passed:
                filing = file_bot(result.bot, self.setup.builder.snapshots, self.to)
                self._note(result, filing, " ".join(result.warnings()))
                yield Text.assemble(("ok      ", "green"), f"{label}: {_MEANINGS[filing]}")
                yield from (Text(f"        {warning}", "yellow") for warning in result.warnings())
            else:
                self.refused.append(result)
                self._note(result, "refused", headline(result))
                yield Text.assemble(("REFUSED ", "red"), f"{label}: {escape_controls(headline(result))}")
        self.refused.sort(key=lambda result: result.bot.name)
        for result in self.refused:
            if result.failed or "\n" in (result.refusal or ""):
                yield from failures(result)
        total = len(self.verdicts)
        summary = f"\n{total - len(self.refused):,} of {count(total, 'bot')} passed, into {self.to}."
        if self.refused:
            names = join_words((result.bot.name for result in self.refused), most=len(self.refused))
            summary += f" Refused, with any earlier version left as it was: {names}."
        yield Text(escape_controls(summary), "bold")

    def report(self) -> str:
        """CSV: a line for each bot, with what to tell its author."""
        return csv_text(["bot", "verdict", "reason", "evidence"], sorted(self.verdicts, key=itemgetter("bot")))

    def _note(self, result: CheckResult, verdict: str, reason: str) -> None:
        evidence = fault_text(result.bot.name, result.fault).plain.strip() if result.fault else result.refusal
        self.verdicts.append({"bot": result.bot.name, "verdict": verdict, "reason": reason, "evidence": evidence or ""})

    def _results(self, typed: Sequence[str], name: str | None, each: bool) -> Iterator[CheckResult]:
        bots: list[Bot] = []
        with tempfile.TemporaryDirectory() as scratch:
            for submission in self._submissions(typed, name, each, Path(scratch)):
                try:
                    check_name(submission.name)
                    bots.append(self.setup.snapshot(submission))
                except BotError as error:
                    yield CheckResult(Bot(submission.name, ""), refusal=str(error))
        with self.setup.dispatcher(self.workers, self.warn) as dispatcher:
            for _, result in dispatcher.run_calls({bot: partial(check, bot, self.setup.tournaments) for bot in bots}):
                yield result

    def _submissions(self, typed: Sequence[str], name: str | None, each: bool, scratch: Path) -> list[BotSource]:
        found: list[BotSource] = []
        for one in [self.setup.find(text) for text in typed]:
            if one.path in absolute(self.to).parents:
                raise UsageError(
                    f"{self.to} would lie inside {one.path.name} itself. Run this from the contest's folder, "
                    "or pass --to DIR. To try a bot without filing it, use `arena check`."
                )
            members = None if name else bots_in(one.path, each, scratch, self.warn)
            # Only its files go into the submissions folder, so it must work without the organiser's commands.
            found += [BotSource(one.name, one.path)] if members is None else members
        if not found:
            raise UsageError(f"There are no bots in {join_words(typed)}.")
        if name and (each or len(found) > 1):
            raise UsageError("--name is for one bot. Several are each named after their file or folder.")
        if twice := [text for text, uses in Counter(one.name.casefold() for one in found).items() if uses > 1]:
            raise UsageError(f"More than one bot is named {join_words(twice)}. Rename one, or submit it with --name.")
        return [replace(one, name=name or one.name) for one in found]
