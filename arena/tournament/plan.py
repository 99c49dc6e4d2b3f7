"""Saying what a run will play, what it reuses, and why."""

from arena.model.tournament import Tournament
from arena.store import Store
from arena.text import count, join_words
from arena.times import now, show_time
from arena.tournament.formats import format_of
from arena.tournament.progress import is_over
from arena.tournament.tournament_run import TournamentRun

LARGE_FIELD = 200
"""A dry run only counts the matches of a field larger than this, since scheduling them would take minutes."""


def describe(run: TournamentRun, before: Tournament | None) -> str:
    """One tournament's plan, in a sentence or two. `before` is the tournament as it was stored."""
    tournament = run.tournament
    planned = tournament.planned_games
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
    return f"{plan} {_describe_reuse(run, before)}"


def _describe_reuse(run: TournamentRun, before: Tournament) -> str:
    """A sentence on how many stored games a run reuses, how many it plays, and why those are missing."""
    tournament = run.tournament
    if changes := describe_changes(before, tournament):
        cause = join_words(changes)
    elif before.bots != tournament.bots:  # only their deal sets can differ
        cause = "an extension has begun or ended"
    else:
        cause = "the last run did not finish"
    reused = tournament.planned_games - run.missing
    if not run.format.has_exact_plan:
        return f"Reusing {reused:,} and playing about {run.missing:,}, because {cause}."
    if len(tournament.schedule) < tournament.planned_matches:  # matches not yet paired may turn out to be stored
        return f"Reusing at least {reused:,} and playing up to {run.missing:,}, because {cause}."
    return f"Reusing {reused:,} and playing {run.missing:,}, because {cause}."


def describe_roughly(tournament: Tournament) -> str:
    """Describe the size of a tournament without scheduling it. This sets its `planned_matches`."""
    tournament_format = format_of(tournament)
    tournament.planned_matches = tournament_format.count_matches()
    size = f"{tournament_format.describe()}, about {count(tournament.planned_games, 'game')} in all"
    return f"{tournament.name}: {size}. With over {LARGE_FIELD} bots, a dry run does not look at what is stored."


def describe_deadline(tournament: Tournament, in_local_zone: bool) -> str | None:
    """A few sentences on a tournament's deadline and extensions, or None if it has no deadline."""
    settings = tournament.settings
    if not settings.deadline:
        return None
    has_passed = settings.deadline <= now()
    verb = "was" if tournament.frozen and has_passed else "is"
    sentences = [f"The deadline of {settings.name} {verb} {show_time(settings.deadline)}."]
    if not tournament.frozen and not has_passed:
        sentences.append("Until then its games are practice.")
    if settings.extensions:
        extensions = join_words(f"{name} until {show_time(end)}" for name, end in settings.extensions.items())
        sentences.append(f"Extensions: {extensions}.")
    if in_local_zone:
        sentences.append("A time that names no zone is in this machine's time zone.")
    return " ".join(sentences)


def describe_changes(before: Tournament, after: Tournament) -> list[str]:
    """What has changed in a tournament since it was stored, each as a clause."""
    return _changes_to_settings(before, after) + _changes_to_field(before, after)


def changes_to_finished(store: Store, before: Tournament, tournament: Tournament) -> list[str]:
    """The changes that will alter a finished result, each as a clause. More games alone only refine a result."""
    if before.is_fixed:
        return []
    changes = describe_changes(before, tournament)
    is_only_longer = len(changes) == 1 and before.settings.games < tournament.settings.games
    if changes and not is_only_longer and is_over(store, before):
        return changes
    return []


def _changes_to_settings(before: Tournament, after: Tournament) -> list[str]:
    clauses = []
    if before.seed != after.seed:
        clauses.append("the seed changed")
    for key in before.settings.keys_unlike(after.settings, ignoring=("bots", "rank_by", "deadline", "extensions")):
        old = getattr(before.settings, key)
        new = getattr(after.settings, key)
        if isinstance(old, int | str) and isinstance(new, int | str):
            clauses.append(f"`{key}` went from {old} to {new}")
        else:
            clauses.append(f"`{key}` changed")
    return clauses


def _changes_to_field(before: Tournament, after: Tournament) -> list[str]:
    old = before.bots
    new = after.bots
    entered = {participant.bot.name for participant in after.participants}
    names_by_change = {
        "joined": [name for name in new if name not in old],
        "changed": [name for name in new if name in old and old[name].as_handed_in != new[name].as_handed_in],
        "left": [name for name in old if name not in entered],
        "can no longer play": [name for name in old if name in entered and name not in new],
    }
    return [f"{join_words(names, most=5)} {change}" for change, names in names_by_change.items() if names]
