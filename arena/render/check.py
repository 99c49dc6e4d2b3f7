"""The report that `arena check` prints."""

from collections.abc import Iterator

from rich.text import Text

from arena.bots.explanations import SANDBOX, explaining_line
from arena.languages.language import Recipe
from arena.practice.check import CheckResult, Failure, Findings
from arena.practice.game_cache import keep
from arena.referee.faults import evidence_line
from arena.render.narration import fault_text
from arena.render.wording import replay_command
from arena.system import as_typed
from arena.text import count, escape_controls, join_words


def full_report(result: CheckResult, is_local: bool = True) -> Iterator[Text]:
    """The whole report: each trial, time and memory against the limits, warnings, and any failure's evidence."""
    name = escape_controls(result.bot.name)
    if recipe := result.recipe:
        yield Text(escape_controls(f"{name}: {recipe.language}, run as `{as_typed(recipe.run)}`"), "bold")
    for findings in result.findings:
        yield _trial_line(findings)
    if result.total("decisions"):
        yield Text("\n" + "\n".join(_figure_lines(result)))
    for warning in result.warnings():
        yield Text.assemble(("Warning: ", "bold yellow"), warning)
    yield from failures(result, is_local)
    if result.passed:
        yield Text(f"\n{name} passed.", "bold green")
    else:
        yield Text(f"\n{name} did not pass.", "bold red")


def _trial_line(findings: Findings) -> Text:
    note = ""
    if not findings.failure:
        outcome = ("ok    ", "green")
    elif findings.trial.required:
        outcome = ("FAILED", "red")
    else:
        outcome = ("failed", "yellow")
        note = " (this contest has no games with that many seats)"
    return Text.assemble("  ", outcome, " ", escape_controls(findings.trial.title), note)


def failures(result: CheckResult, is_local: bool = True) -> Iterator[Text]:
    """Say why the bot could not be built, or show its fault and how to repeat it.

    `is_local` means that the reader is at this machine. The faulty game is then cached, for `arena replay`.
    """
    name = escape_controls(result.bot.name)
    if result.refusal:
        yield Text.assemble((f"\n{name} cannot play. ", "bold red"), escape_controls(result.refusal))
    first_with_failure = next((findings for findings in result.findings if findings.failure), None)
    findings = result.failed or first_with_failure
    recipe = result.recipe
    if not findings or not findings.failure or not recipe:
        return
    failure = findings.failure
    yield fault_text(name, failure.fault)
    if SANDBOX in failure.fault.detail:
        yield Text("  It may well work outside the sandbox, so test the fix with `arena check`.")
        return
    if is_local:
        game = keep(failure.match, findings.trial.settings, failure.record)
        replay = replay_command(game, failure.fault.seat)
        if findings.trial.sends_unknown_fields:
            replay += " --unknown"
        yield _how_to_repeat("in the bot's folder", recipe, f"{replay} | {as_typed(recipe.run)}")
    elif result.failed:
        where = "save the input that it failed on from your page, in the bot's folder, and run"
        yield _how_to_repeat(where, recipe, as_typed(recipe.run, "input.jsonl"))
    else:
        return
    yield from _why_it_may_not_repeat(failure)


def _how_to_repeat(where: str, recipe: Recipe, run_command: str) -> Text:
    lines = [f"  To see it again, {where}:", *map(as_typed, recipe.build), run_command]
    return Text(escape_controls("\n    ".join(lines)))


def _why_it_may_not_repeat(failure: Failure) -> Iterator[Text]:
    if failure.fault.kind in ("timeout", "resources"):
        yield Text("  Those commands set no limits, and can hide a missing flush. So test the fix with `arena check`.")
    elif failure.earlier_games:
        yield Text(
            f"  That is one game, and this process had played {failure.earlier_games} before it. If it passes, "
            "look for state that is not reset at `game_start`."
        )
    elif failure.fault.kind == "crash":
        yield Text("\nIf it works there, suspect the sandbox: its folder is read-only, and it has no network.")


def headline(result: CheckResult) -> str:
    """One line on why a bot did not pass, with the line of output that explains it. It is for the bot's author."""
    if fault := result.fault:
        reason = f"{fault.kind}: {fault.detail}"
        quoted = evidence_line(fault)
    else:
        reason, _, output = (result.refusal or "").partition("\n")
        quoted = explaining_line(output) if reason.startswith("Its build") else ""
    return f"{reason} It printed: {quoted}" if quoted else reason


def _figure_lines(result: CheckResult) -> list[str]:
    """A line each on the bot's times, memory, questions and habits, over all the trials."""
    trials = result.findings
    limits = trials[0].trial.settings.limits
    decisions = result.total("decisions")
    startup_ms = max(findings.startup_ms for findings in trials)
    mean_ms = result.total("total_us") / decisions / 1000
    worst_ms = max(stats.worst_us for findings in trials for stats in findings.stats) / 1000
    bank_ms = max(findings.bank_ms for findings in trials)
    memory_mb = max(findings.memory_mb for findings in trials)
    phases = sorted({phase for findings in trials for phase in findings.phases})
    most_cards = max(findings.most_cards for findings in trials)
    missed_calls = count(result.total("missed_calls"), "missed UNO call")
    draws = count(result.total("draws_by_choice"), "draw")
    bluffs = count(result.total("bluffs"), "bluff")
    rows = {
        "Start-up": f"{startup_ms:,.0f} ms, of {limits.startup_ms:,} allowed",
        "A move": f"{mean_ms:.2f} ms on average and {worst_ms:,.1f} at worst, with {limits.move_ms:,} free",
        "The bank": f"{bank_ms:,} ms in a game at most, of {limits.bank_ms:,}",
        "Memory": f"{memory_mb:,.0f} MB, of {limits.memory_mb:,}",
        "Asked": f"{count(decisions, 'time')}, in the phases {join_words(phases)}, with up to {most_cards} cards",
        "Habits": f"{missed_calls}, {draws} by choice, {bluffs}",
    }
    return [f"  {title:<9} {text}" for title, text in rows.items()]
