"""An entrant's history: each version, and how it is rated in each tournament that it has played in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.bots.history import submitted_names
from arena.model.bot import Bot
from arena.model.version import Version
from arena.store import Store, open_for_reading
from arena.tournament.entrants import EntrantVersions, unstored_versions
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person
from arena.tournament.lookup import contest_of, entrant_named
from arena.tournament.standings import Standings, VersionRating, standings_of


class HistoryEntry(NamedTuple):
    """One version, with its rating by tournament. A ladder comes first, since it alone rates versions on one scale."""

    version: Version
    ratings: dict[str, VersionRating]


def history_of(versions: Sequence[Version], leaderboards: Sequence[Standings]) -> list[HistoryEntry]:
    """The history of one entrant, oldest version first."""
    ordered = sorted(leaderboards, key=lambda standings: not standings.tournament.schedule_key)
    return [
        HistoryEntry(
            version,
            {
                standings.tournament.name: rating
                for standings in ordered
                if version.verdict != "refused" and (rating := standings.ratings.get(version.bot))
            },
        )
        for version in versions
    ]


def read_history(results: Path, typed: str, only: str | None) -> tuple[str, list[HistoryEntry]]:
    """An entrant's name and history, including what has been handed in since the last run."""
    contest = contest_of(results)
    with open_for_reading(results, missing_ok=contest is not None) as store:
        name = entrant_named(store, typed, _labels(store, contest))
        versions = known_versions(store, contest, name)
        own = {version.bot for version in versions}
        tournaments = [each for each in store.tournaments(only, archived=True) if not own.isdisjoint(each.players)]
        return name, history_of(versions, [standings_of(store, each) for each in tournaments])


def known_versions(store: Store, contest: Contest | None, name: str) -> list[Version]:
    """An entrant's stored versions, and those that the next run will store."""
    if contest and name in contest.bots:
        return EntrantVersions(contest, store, None).versions(name)
    versions = store.entrants.versions(name)
    if contest and contest.submissions:
        versions += unstored_versions(contest.submissions / name, Bot(name, ""), versions)
    return versions


def people_of(store: Store, contest: Contest | None) -> list[Person]:
    """Everyone on the roster. With no roster, each entrant is a person, even one whose bots were all refused."""
    if contest and contest.roster:
        return list(contest.roster.people)
    labels = _labels(store, contest)
    return [Person(labels[name], bot=name) for name in sorted(labels) if not (contest and name in contest.house)]


def _labels(store: Store, contest: Contest | None) -> dict[str, str]:
    submitted = submitted_names(contest.submissions) if contest and contest.submissions else []
    return {name: name for name in submitted} | store.entrants.labels() | (contest.all_labels if contest else {})
