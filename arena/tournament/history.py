"""An entrant's history: each version, and how it is rated in each tournament that it has played in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.bots.history import submitted_names
from arena.model.bot import Bot
from arena.model.version import Version
from arena.store import open_for_reading
from arena.tournament.entrants import EntrantVersions, unstored_versions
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
    """An entrant's name and history, including what `arena submit` has taken in since the last run."""
    contest = contest_of(results)
    with open_for_reading(results, missing_ok=contest is not None) as store:
        submissions = contest.submissions if contest else None
        sources = {name: submissions / name for name in submitted_names(submissions)} if submissions else {}
        name = entrant_named(store, typed, {name: name for name in sources} | (contest.all_labels if contest else {}))
        if contest and name in contest.bots:
            versions = EntrantVersions(contest, store, None).versions(name)
        else:
            versions = store.entrants.versions(name)
            versions += unstored_versions(sources[name], Bot(name, ""), versions) if name in sources else []
        own = {version.bot for version in versions}
        tournaments = [each for each in store.tournaments(only, archived=True) if not own.isdisjoint(each.players)]
        return name, history_of(versions, [standings_of(store, each) for each in tournaments])
