"""An entrant's history: each version, and how it is rated in each tournament that it has played in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.model.entrant import HandIn
from arena.model.tournament import Tournament
from arena.store import Store, database, open_for_preview
from arena.tournament.entries import record_files, register
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person
from arena.tournament.lookup import contest_of, entrant_named
from arena.tournament.standings import Standings, VersionRating, standings_of


class HistoryEntry(NamedTuple):
    """One version, with its rating by tournament. A ladder comes first, since it alone rates versions on one scale."""

    version: HandIn
    ratings: dict[str, VersionRating]


def history_of(versions: Sequence[HandIn], leaderboards: Sequence[Standings]) -> list[HistoryEntry]:
    """The history of one entrant, oldest version first."""
    ordered = sorted(leaderboards, key=lambda standings: not standings.tournament.schedule_key)
    return [
        HistoryEntry(
            version,
            {
                standings.tournament.name: rating
                for standings in ordered
                if version.may_play and (rating := standings.ratings.get(version.bot))
            },
        )
        for version in versions
    ]


def read_history(results: Path, typed: str, only: str | None) -> tuple[str, list[HistoryEntry]]:
    """An entrant's name and history, including files that have been put in place since the last run."""
    with open_for_preview(results, missing_ok=True) as store:
        if contest := contest_of(store):
            register(store, contest)
        else:
            database.require(results)
        name = entrant_named(store, typed, contest)
        if contest:
            record_files(store, contest, None, only=[name])
        versions = store.hand_ins.versions(name)
        own = {version.bot for version in versions}
        tournaments = [each for each in store.tournaments(only, archived=True) if not own.isdisjoint(each.players)]
        return name, history_of(versions, [standings_of(store, each) for each in tournaments])


def people_of(store: Store, contest: Contest | None, tournament: Tournament | None = None) -> list[Person]:
    """Everyone on the roster, each with the entrant that they had when a `tournament` froze, or else have now.

    With no roster, each entrant is a person, even one whose bots were all refused.
    """
    if not (contest and contest.roster):
        house = contest.house if contest else ()
        return [Person(label, bot=name) for name, label in store.entrants.labels().items() if name not in house]
    then = store.entrants.members_when_frozen(tournament.name) if tournament else {}
    return [
        replace(person, bot=next((then[key] for key in person.keys if key in then), person.bot))
        for person in contest.roster.people
    ]
