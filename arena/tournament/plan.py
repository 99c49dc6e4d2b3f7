"""Saying what a run will play, what it reuses, and why."""

from arena.model.tournament import Tournament
from arena.text import count, join_words
from arena.tournament.tournament_run import TournamentRun


def describe(run: TournamentRun, before: Tournament | None) -> str:
    """One tournament's plan. `before` is the tournament as it was stored."""
    tournament = run.tournament
    if reason := run.format.shortfall():
        return f"{tournament.name} cannot be played: {reason}."
    plan = f"{tournament.name}: {run.format.describe()}, {count(tournament.planned_games, 'game')} in all."
    if not run.missing:
        return f"{plan} All are stored, so there is nothing to play."
    if not before or not before.schedule:
        return plan
    reasons = join_words(_changes(before, tournament)) or "the last run did not finish"
    at_least, at_most = ("at least ", "up to ") if len(tournament.schedule) < tournament.planned_matches else ("", "")
    return f"{plan} Reusing {at_least}{run.reused:,} and playing {at_most}{run.missing:,}, because {reasons}."


def _changes(before: Tournament, now: Tournament) -> list[str]:
    old, new, entered = before.bots, now.bots, {participant.bot.name for participant in now.participants}
    changes = ["the seed changed"] if before.seed != now.seed else []
    for name in ("format", "against", "seats", "games", "swiss_rounds", "rules", "limits"):
        was, value = getattr(before.settings, name), getattr(now.settings, name)
        if was != value:
            simple = isinstance(was, int | str) and isinstance(value, int | str)
            changes.append(f"`{name}` went from {was} to {value}" if simple else f"`{name}` changed")
    for names, what in (
        ([name for name in new if name not in old], "joined"),
        ([name for name in new if old.get(name, new[name]) != new[name]], "changed"),
        ([name for name in old if name not in entered], "left"),
        ([name for name in old if name in entered and name not in new], "stopped working"),
    ):
        changes += [f"{join_words(names, most=5)} {what}"] if names else []
    return changes
