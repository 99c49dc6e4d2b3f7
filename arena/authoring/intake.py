"""`arena submit`: check each bot that was handed in, file it if it passes, and sum up."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from pathlib import Path

from rich.text import Text

from arena.authoring.check import Checkup, check
from arena.authoring.checkup_text import failures, headline
from arena.authoring.downloads import bots_in
from arena.authoring.submit import check_name, file_bot
from arena.authoring.workbench import Workbench
from arena.config.paths import absolute
from arena.errors import BotError, UsageError
from arena.model.bot import Bot, Submission
from arena.reports.exports import csv_text
from arena.reports.narration import fault_text
from arena.text import count, harmless, listing

_MEANINGS = {
    "accepted": "accepted",
    "replaced": "accepted in place of its earlier version, which is kept in .history",
    "unchanged": "passed, and is already there",
}


@dataclass
class Intake:
    """One call of `arena submit`. `refused` and `verdicts` fill up as `take_in` goes."""

    bench: Workbench
    to: Path
    workers: int | None
    warn: Callable[[str], object]

    def __post_init__(self) -> None:
        self.refused: list[Checkup] = []
        self.verdicts: list[dict[str, str]] = []

    def take_in(self, typed: Sequence[str], name: str | None, each: bool) -> Iterator[Text]:
        """A line for each bot as its check ends, then the evidence for each refusal, then a summary."""
        for checkup in self._checkups(typed, name, each):
            label = harmless(checkup.bot.name)
            if checkup.passed:
                filing = file_bot(checkup.bot, self.bench.bundles.shelf, self.to)
                self._note(checkup, filing, " ".join(checkup.warnings()))
                yield Text.assemble(("ok      ", "green"), f"{label}: {_MEANINGS[filing]}")
                yield from (Text(f"        {warning}", "yellow") for warning in checkup.warnings())
            else:
                self.refused.append(checkup)
                self._note(checkup, "refused", headline(checkup))
                yield Text.assemble(("REFUSED ", "red"), f"{label}: {harmless(headline(checkup))}")
        self.refused.sort(key=lambda checkup: checkup.bot.name)
        for checkup in self.refused:
            if checkup.failed or "\n" in (checkup.refusal or ""):
                yield from failures(checkup)
        total = len(self.verdicts)
        summary = f"\n{total - len(self.refused):,} of {count(total, 'bot')} passed, into {self.to}."
        if self.refused:
            names = listing((checkup.bot.name for checkup in self.refused), most=len(self.refused))
            summary += f" Refused, with any earlier version left as it was: {names}."
        yield Text(harmless(summary), "bold")

    def report(self) -> str:
        """CSV: a line for each bot, with what to tell its author."""
        return csv_text(["bot", "verdict", "reason", "evidence"], sorted(self.verdicts, key=itemgetter("bot")))

    def _note(self, checkup: Checkup, verdict: str, reason: str) -> None:
        evidence = fault_text(checkup.bot.name, checkup.fault).plain.strip() if checkup.fault else checkup.refusal
        self.verdicts.append(
            {"bot": checkup.bot.name, "verdict": verdict, "reason": reason, "evidence": evidence or ""}
        )

    def _checkups(self, typed: Sequence[str], name: str | None, each: bool) -> Iterator[Checkup]:
        bots: list[Bot] = []
        with tempfile.TemporaryDirectory() as scratch:
            for submission in self._submissions(typed, name, each, Path(scratch)):
                try:
                    check_name(submission.name)
                    bots.append(self.bench.snapshot(submission))
                except BotError as error:
                    yield Checkup(Bot(submission.name, ""), refusal=str(error))
        with self.bench.dispatcher(self.workers, self.warn) as dispatcher:
            for _, checkup in dispatcher.errands({bot: partial(check, bot, self.bench.tournaments) for bot in bots}):
                yield checkup

    def _submissions(self, typed: Sequence[str], name: str | None, each: bool, scratch: Path) -> list[Submission]:
        found: list[Submission] = []
        for one in [self.bench.find(text) for text in typed]:
            if one.path in absolute(self.to).parents:
                raise UsageError(
                    f"{self.to} would lie inside {one.path.name} itself. Run this from the contest's folder, "
                    "or pass --to DIR. To try a bot without filing it, use `arena check`."
                )
            members = None if name else bots_in(one.path, each, scratch, self.warn)
            # Only its files go into the submissions folder, so it must work without the organiser's commands.
            found += [Submission(one.name, one.path)] if members is None else members
        if not found:
            raise UsageError(f"There are no bots in {listing(typed)}.")
        if name and (each or len(found) > 1):
            raise UsageError("--name is for one bot. Several are each named after their file or folder.")
        if twice := [text for text, uses in Counter(one.name.casefold() for one in found).items() if uses > 1]:
            raise UsageError(f"More than one bot is named {listing(twice)}. Rename one, or submit it with --name.")
        return [replace(one, name=name or one.name) for one in found]
