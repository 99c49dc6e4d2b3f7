"""The report that `arena check` prints."""

from collections.abc import Iterator

from rich.text import Text

from arena.bots.explanations import SANDBOX, explaining_line
from arena.practice.check import CheckResult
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
        required = findings.trial.required
        mark = ("ok    ", "green") if not findings.failure else ("FAILED", "red") if required else ("failed", "yellow")
        note = "" if required or not findings.failure else " (this contest has no games with that many seats)"
        yield Text.assemble("  ", mark, " ", escape_controls(findings.trial.title), note)
    if result.total("decisions"):
        yield Text("\n".join(["", *_figures(result)]))
    for warning in result.warnings():
        yield Text.assemble(("Warning: ", "bold yellow"), warning)
    yield from failures(result, is_local)
    yield Text(f"\n{name} passed.", "bold green") if result.passed else Text(f"\n{name} did not pass.", "bold red")


def failures(result: CheckResult, is_local: bool = True) -> Iterator[Text]:
    """Why the bot could not be built, or the fault that failed it. For a local reader, that game is cached."""
    name = escape_controls(result.bot.name)
    if result.refusal:
        yield Text.assemble((f"\n{name} cannot play. ", "bold red"), escape_controls(result.refusal))
    findings = result.failed or next((each for each in result.findings if each.failure), None)
    if findings and (failure := findings.failure) and (recipe := result.recipe):
        yield fault_text(name, failure.fault)
        if SANDBOX in failure.fault.detail:
            yield Text("  It may well work outside the sandbox, so test the fix with `arena check`.")
            return
        if is_local:
            command = replay_command(keep(failure.match, findings.trial.settings, failure.record), failure.fault.seat)
            command += " --unknown" if findings.trial.unknown_parts else ""
            where = "in the bot's folder"
            last = f"{command} | {as_typed(recipe.run)}"
        elif result.failed:
            where = "save the input that it failed on from your page, in the bot's folder, and run"
            last = as_typed(recipe.run, "input.jsonl")
        else:
            return
        steps = [f"  To see it again, {where}:", *map(as_typed, recipe.build), last]
        yield Text(escape_controls("\n    ".join(steps)))
        if failure.fault.kind in ("timeout", "resources"):
            yield Text("  A pipe has no limits, and its end flushes every buffer: test the fix with `arena check`.")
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


def _figures(result: CheckResult) -> list[str]:
    all_findings = result.findings
    limits = result.findings[0].trial.settings.limits
    decisions = result.total("decisions")
    worst = max(stats.worst_us for each in all_findings for stats in each.stats) / 1000
    phases = sorted({phase for each in all_findings for phase in each.phases})
    rows = {
        "Start-up": f"{max(each.startup_ms for each in all_findings):,.0f} ms, of {limits.startup_ms:,} allowed",
        "A move": f"{result.total('total_us') / decisions / 1000:.2f} ms on average and {worst:,.1f} at worst, "
        f"with {limits.move_ms:,} free",
        "The bank": f"{max(each.bank_ms for each in all_findings):,} ms in a game at most, of {limits.bank_ms:,}",
        "Memory": f"{max(each.memory_mb for each in all_findings):,.0f} MB, of {limits.memory_mb:,}",
        "Asked": f"{count(decisions, 'time')}, in the phases {join_words(phases)}, "
        f"with up to {max(each.most_cards for each in all_findings)} cards",
        "Habits": f"{count(result.total('missed_calls'), 'missed UNO call')}, "
        f"{count(result.total('draws_by_choice'), 'draw')} by choice, {count(result.total('bluffs'), 'bluff')}",
    }
    return [f"  {title:<9} {text}" for title, text in rows.items()]
