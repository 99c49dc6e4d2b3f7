"""The verdicts of `arena submit`, for the terminal and as CSV."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rich.text import Text

from arena.intake.checking import Checked
from arena.practice.check import CheckResult
from arena.render.check import failures, headline
from arena.render.exports import csv_text
from arena.render.narration import fault_text
from arena.text import count, escape_controls, join_words

_OUTCOME_TEXTS = {
    "accepted": "accepted",
    "replaced": "accepted in place of its earlier version, which is kept in .history",
    "unchanged": "passed, and is already there",
}


def verdict_lines(verdict: Checked, where: str) -> Iterator[Text]:
    """Yield a line with one bot's outcome, one for each warning, and one on `where` it plays."""
    name = escape_controls(verdict.check.bot.name)
    if verdict.outcome == "refused":
        yield Text.assemble(("REFUSED ", "red"), f"{name}: {escape_controls(headline(verdict.check))}")
        yield from (Text(f"        {note}", "yellow") for note in verdict.check.notes)
    else:
        mark = ", marked late" if _is_late(verdict) else ""
        yield Text.assemble(("ok      ", "green"), f"{name}: {_OUTCOME_TEXTS[verdict.outcome]}{mark}")
        yield from (Text(f"        {warning}", "yellow") for warning in verdict.check.warnings())
    if where:
        yield Text(f"        {escape_controls(where)}")


def _is_late(verdict: Checked) -> bool:
    return bool(verdict.hand_in and verdict.hand_in.late)


def summary_lines(verdicts: Sequence[Checked], submissions: Path) -> Iterator[Text]:
    """Yield the evidence for each refusal, then how many bots passed."""
    refused = [verdict.check for verdict in verdicts if verdict.outcome == "refused"]
    refused.sort(key=lambda check: check.bot.name)
    for check in refused:
        if check.fault:
            yield fault_text(escape_controls(check.bot.name), check.fault)
            yield Text(f"  To see it again on any machine, in the bot's folder: {repeat_command(check)}")
        elif check.refusal and "\n" in check.refusal:  # a refusal of one line was shown whole with its verdict
            yield from failures(check)
    summary = f"\n{len(verdicts) - len(refused):,} of {count(len(verdicts), 'bot')} passed, into {submissions}."
    if refused:
        names = join_words((check.bot.name for check in refused), most=len(refused))
        summary += f" Refused, with any earlier version left as it was: {names}."
    yield Text(escape_controls(summary), "bold")


def verdicts_csv(verdicts: Sequence[Checked], where: Mapping[str, str]) -> str:
    """Return CSV with a row for each bot, holding what to tell its author. `where` says where each bot plays."""
    rows = []
    for verdict in sorted(verdicts, key=lambda verdict: verdict.check.bot.name):
        check = verdict.check
        name = check.bot.name
        reason = " ".join(check.warnings()) if check.passed else " ".join([headline(check), *check.notes])
        evidence = fault_text(name, check.fault).plain.strip() if check.fault else check.refusal
        rows.append(
            {
                "bot": name,
                "verdict": verdict.outcome,
                "reason": reason,
                "evidence": evidence or "",
                "late": "yes" if _is_late(verdict) else "no",
                "repeat": repeat_command(check) if check.bot.hash and not check.passed else "",
                "plays": where.get(name, ""),
            }
        )
    return csv_text(["bot", "verdict", "reason", "evidence", "late", "repeat", "plays"], rows)


def repeat_command(check: CheckResult) -> str:
    """Return the command with which a bot's author gets the same failure: the same cards, in their own sandbox."""
    return "arena check . --contest ../tournaments.yaml" if check.needs_contest else "arena check ."
