"""An entrant's history: each version, and how it is rated in each tournament that it has played in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.model.entrant import HandIn
from arena.model.tournament import Tournament
from arena.store import Store, database, open_for_preview
from arena.tournament.entries import record_files, register
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person
from arena.tournament.formats import format_of
from arena.tournament.lookup import contest_of, entrant_named
from arena.tournament.progress import StoredProgress
from arena.tournament.standings import Standings, VersionRating, standings_of


class HistoryEntry(NamedTuple):
    """One version, with its rating by tournament. A ladder comes first, since it alone rates versions on one scale."""

    version: HandIn
    ratings: dict[str, VersionRating]


def ratings_of(version: HandIn, leaderboards: Sequence[Standings]) -> dict[str, VersionRating]:
    """A version's rating in each of these tournaments that it has played in, with any ladder first."""
    ordered = sorted(leaderboards, key=lambda standings: not standings.tournament.schedule_key)
    found = ((standings.tournament.name, standings.rating_of(version)) for standings in ordered)
    return {name: rating for name, rating in found if rating and version.may_play}


def read_history(results: Path, typed: str, only: str | None) -> tuple[str, list[HistoryEntry]]:
    """An entrant's name and history, including files that have been put in place since the last run."""
    with open_for_preview(results, missing_ok=True) as store:
        if contest := contest_of(store):
            register(store, contest)
        else:
            database.require(results)
        tournaments = store.tournaments(only, archived=True)
        participants = {each.bot.name: each for tournament in tournaments for each in tournament.participants}
        name = entrant_named(store, typed, contest, also={name: each.label for name, each in participants.items()})
        if contest:
            record_files(store, contest, None, only=[name])
        versions = store.hand_ins.versions(name)
        if not versions and name in participants:  # it played in `arena compare`, and was never handed in
            versions = [HandIn(participants[name].bot.as_handed_in, None, "accepted", number=1)]
        own = {version.bot for version in versions}
        played = [each for each in tournaments if own & {bot.as_handed_in for bot in each.players}]
        leaderboards = [standings_of(store, each) for each in played]
        return name, [
            HistoryEntry(version, _with_gauntlets(store, version, played, ratings_of(version, leaderboards)))
            for version in versions
        ]


def _with_gauntlets(
    store: Store, version: HandIn, tournaments: Sequence[Tournament], ratings: dict[str, VersionRating]
) -> dict[str, VersionRating]:
    """Add an earlier version's ratings in gauntlets. Its games no longer count, but they met the same opponents."""
    for tournament in tournaments:
        if tournament.settings.against and tournament.name not in ratings and version.may_play:
            participants = tuple(
                replace(each, bot=version.bot if each.bot.name == version.name else each.bot.as_handed_in)
                for each in tournament.participants
            )
            as_it_was = Tournament(tournament.settings, tournament.seed, tournament.level, participants)
            format_of(as_it_was).extend(StoredProgress(store, as_it_was))
            if (rating := standings_of(store, as_it_was).ratings.get(version.bot)) and rating.games:
                ratings = ratings | {tournament.name: rating}
    return ratings


def people_of(store: Store, contest: Contest | None, tournament: Tournament | None = None) -> list[Person]:
    """Everyone on the roster, each with the entrant that they had when a `tournament` froze, or else have now.

    An archived tournament also has those who have left since. With no roster, each entrant is a person.
    """
    if not (contest and contest.roster):
        house = contest.house if contest else ()
        return [Person(label, bot=name) for name, label in store.entrants.labels().items() if name not in house]
    then = store.entrants.members_when_frozen(tournament.name) if tournament else {}
    people = [
        replace(person, bot=next((then[key] for key in person.keys if key in then), person.bot))
        for person in contest.roster.people
    ]
    return [*people, *_gone_since(tournament, then, people)] if tournament and tournament.archived else people


def _gone_since(tournament: Tournament, members: Mapping[str, str], people: Sequence[Person]) -> Iterator[Person]:
    """Those who had a bot in a past tournament and have left the roster. Only their keys and their label are known."""
    present = {key for person in people for key in person.all_keys}
    for each in tournament.participants:
        keys = [key for key, entrant in members.items() if entrant == each.bot.name and key not in present]
        ids = [key for key in keys if "@" not in key]
        yield from (Person(each.label, id=key, bot=each.bot.name) for key in ids)
        yield from (Person(each.label, email=key, bot=each.bot.name) for key in keys if not ids)
