"""A check's findings, in words."""

import shlex
from collections.abc import Iterator

from rich.text import Text

from arena.authoring.check import Checkup
from arena.authoring.keepsakes import keep
from arena.reports.narration import fault_text
from arena.reports.wording import replay_command
from arena.text import count, harmless, listing


def full_report(checkup: Checkup) -> Iterator[Text]:
    """Each trial, the figures against the limits, the warnings, and any failure with its evidence."""
    name = harmless(checkup.bot.name)
    if recipe := checkup.recipe:
        yield Text(harmless(f"{name}: {recipe.language}, run as `{shlex.join(recipe.run)}`"), "bold")
    for findings in checkup.findings:
        binding = findings.trial.binding
        mark = ("ok    ", "green") if not findings.failure else ("FAILED", "red") if binding else ("failed", "yellow")
        note = "" if binding or not findings.failure else " (this contest has no such table)"
        yield Text.assemble("  ", mark, " ", harmless(findings.trial.title), note)
    if checkup.total("decisions"):
        yield Text("\n".join(["", *_figures(checkup)]))
    for warning in checkup.warnings():
        yield Text.assemble(("Warning: ", "bold yellow"), warning)
    yield from failures(checkup)
    yield Text(f"\n{name} passed.", "bold green") if checkup.passed else Text(f"\n{name} did not pass.", "bold red")


def failures(checkup: Checkup) -> Iterator[Text]:
    """Why it was refused, or its first fault that matters most. The game is kept, for `arena replay`."""
    name = harmless(checkup.bot.name)
    if checkup.refusal:
        yield Text.assemble((f"\n{name} cannot play. ", "bold red"), harmless(checkup.refusal))
    findings = checkup.failed or next((each for each in checkup.findings if each.failure), None)
    if findings and (failure := findings.failure) and (recipe := checkup.recipe):
        yield fault_text(name, failure.fault)
        command = replay_command(keep(failure.match, findings.trial.settings, failure.record), failure.fault.seat)
        command += " --unknown" * findings.trial.future
        steps = [*map(shlex.join, recipe.build), f"{command} | {shlex.join(recipe.run)}"]
        yield Text(harmless("\n    ".join(["  To see it again, in the bot's folder:", *steps])))
        if failure.fault.kind in ("timeout", "resources"):
            yield Text("  A pipe has no limits, and its end flushes every buffer: test the fix with `arena check`.")
        elif failure.earlier_games:
            yield Text(
                f"  That is one game, and this process had played {failure.earlier_games} before it. If it passes, "
                "look for state that is not reset at `game_start`."
            )


def headline(checkup: Checkup) -> str:
    """One line on why a bot did not pass."""
    if fault := checkup.fault:
        return f"{fault.kind}: {fault.detail}"
    return (checkup.refusal or "").partition("\n")[0]


def _figures(checkup: Checkup) -> list[str]:
    all_findings, limits = checkup.findings, checkup.findings[0].trial.settings.limits
    decisions = checkup.total("decisions")
    worst = max(figures.worst_us for each in all_findings for figures in each.figures) / 1000
    phases = sorted({phase for each in all_findings for phase in each.phases})
    rows = {
        "Start-up": f"{max(each.startup_ms for each in all_findings):,.0f} ms, of {limits.startup_ms:,} allowed",
        "A move": f"{checkup.total('total_us') / decisions / 1000:.2f} ms on average and {worst:,.1f} at worst, "
        f"with {limits.move_ms:,} free",
        "The bank": f"{max(each.bank_ms for each in all_findings):,} ms in a game at most, of {limits.bank_ms:,}",
        "Memory": f"{max(each.memory_mb for each in all_findings):,.0f} MB, of {limits.memory_mb:,}",
        "Asked": f"{count(decisions, 'time')}, in the phases {listing(phases)}, "
        f"with up to {max(each.most_cards for each in all_findings)} cards",
        "Habits": f"{count(checkup.total('missed_calls'), 'missed UNO call')}, "
        f"{count(checkup.total('draws_by_choice'), 'draw')} by choice, {count(checkup.total('bluffs'), 'bluff')}",
    }
    return [f"  {title:<9} {text}" for title, text in rows.items()]
