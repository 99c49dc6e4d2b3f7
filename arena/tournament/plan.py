"""Saying what a run will play, what it reuses, and why."""

from arena.model.tournament import Tournament
from arena.text import count, join_words
from arena.times import now, show_time
from arena.tournament.formats import format_of
from arena.tournament.tournament_run import TournamentRun

LARGE_FIELD = 200
"""A dry run only counts the matches of a field larger than this, since scheduling them would take minutes."""


def describe(run: TournamentRun, before: Tournament | None) -> str:
    """One tournament's plan. `before` is the tournament as it was stored."""
    tournament = run.tournament
    planned = run.tournament.planned_games
    if shortfall := run.format.shortfall():
        outlook = "cannot be played" if shortfall.is_failure else "waits for bots"
        return f"{tournament.name} {outlook}: {shortfall.reason}."
    about = "about " if run.missing and not run.format.has_exact_plan else ""
    plan = f"{tournament.name}: {run.format.describe()}, {about}{count(planned, 'game')} in all."
    if not run.missing:
        return f"{plan} All are stored, so there is nothing to play."
    if tournament.deal_set and run.missing == planned:
        return f"{plan} These are its deciding games, on deals that have not been played."
    if not before or not before.schedule:
        return plan
    is_dealt_anew = before.bots != tournament.bots
    cause = "an extension has begun or ended" if is_dealt_anew else "the last run did not finish"
    reasons = join_words(changes(before, tournament)) or cause
    is_open = len(tournament.schedule) < tournament.planned_matches and not about
    at_least, at_most = ("at least ", "up to ") if is_open else ("", about)
    return (
        f"{plan} Reusing {at_least}{planned - run.missing:,} and playing {at_most}{run.missing:,}, because {reasons}."
    )


def describe_roughly(tournament: Tournament) -> str:
    """The size of a tournament that has not been scheduled."""
    kind = format_of(tournament)
    tournament.planned_matches = kind.count_matches()
    size = f"{kind.describe()}, about {count(tournament.planned_games, 'game')} in all"
    return f"{tournament.name}: {size}. With over {LARGE_FIELD} bots, a dry run does not look at what is stored."


def describe_deadline(tournament: Tournament, in_local_zone: bool) -> str | None:
    """When a tournament freezes, if it has a deadline."""
    settings = tournament.settings
    if not settings.deadline:
        return None
    extensions = join_words(f"{name} until {show_time(end)}" for name, end in settings.extensions.items())
    verb = "was" if tournament.frozen and settings.deadline <= now() else "is"
    sentences = [f"The deadline of {settings.name} {verb} {show_time(settings.deadline)}."]
    sentences += [] if tournament.frozen or settings.deadline <= now() else ["Until then its games are practice."]
    sentences += [f"Extensions: {extensions}."] if extensions else []
    sentences += ["A time that names no zone is in this machine's time zone."] if in_local_zone else []
    return " ".join(sentences)


def changes(before: Tournament, after: Tournament) -> list[str]:
    """What has changed in a tournament since it was stored, each as a clause."""
    old = before.bots
    new = after.bots
    entered = {each.bot.name for each in after.participants}
    found = ["the seed changed"] if before.seed != after.seed else []
    for key in before.settings.keys_unlike(after.settings, ignoring=("bots", "rank_by", "deadline", "extensions")):
        was = getattr(before.settings, key)
        value = getattr(after.settings, key)
        simple = isinstance(was, int | str) and isinstance(value, int | str)
        found.append(f"`{key}` went from {was} to {value}" if simple else f"`{key}` changed")
    for names, what in (
        ([name for name in new if name not in old], "joined"),
        ([name for name in new if old.get(name, new[name]).as_handed_in != new[name].as_handed_in], "changed"),
        ([name for name in old if name not in entered], "left"),
        ([name for name in old if name in entered and name not in new], "can no longer play"),
    ):
        found += [f"{join_words(names, most=5)} {what}"] if names else []
    return found
