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
    ladders_first = sorted(leaderboards, key=lambda standings: not standings.tournament.schedule_key)
    ratings = {}
    for standings in ladders_first:
        rating = standings.rating_of(version)
        if rating and version.may_play:
            ratings[standings.tournament.name] = rating
    return ratings


def read_history(results: Path, typed: str, only: str | None) -> tuple[str, list[HistoryEntry]]:
    """The label and history of the entrant that was `typed`, with any files put in place since the last run."""
    with open_for_preview(results, missing_ok=True) as store:
        if contest := contest_of(store):
            register(store, contest)
        else:
            database.require(results)
        tournaments = store.tournaments(only, archived=True)
        participants = {
            participant.bot.name: participant for tournament in tournaments for participant in tournament.participants
        }
        labels = {name: participant.label for name, participant in participants.items()}
        name = entrant_named(store, typed, contest, also=labels)
        if contest:
            record_files(store, contest, snapshots=None, only=[name])
        versions = store.hand_ins.versions(name)
        if not versions and name in participants:  # it played in `arena compare`, and was never handed in
            versions = [HandIn(participants[name].bot.as_handed_in, received=None, verdict="accepted", number=1)]
        label = contest.labels.get(name, name) if contest else labels.get(name, name)
        return label, _history_of(store, versions, tournaments)


def _history_of(store: Store, versions: Sequence[HandIn], tournaments: Sequence[Tournament]) -> list[HistoryEntry]:
    bots = {version.bot for version in versions}
    played_in = [
        tournament for tournament in tournaments if any(player.as_handed_in in bots for player in tournament.players)
    ]
    leaderboards = [standings_of(store, tournament) for tournament in played_in]
    history = []
    for version in versions:
        ratings = ratings_of(version, leaderboards)
        for tournament in played_in:
            is_gauntlet = bool(tournament.settings.against)
            if is_gauntlet and version.may_play and tournament.name not in ratings:
                rating = _rating_in_gauntlet(store, version, tournament)
                if rating and rating.games:
                    ratings[tournament.name] = rating
        history.append(HistoryEntry(version, ratings))
    return history


def _rating_in_gauntlet(store: Store, version: HandIn, gauntlet: Tournament) -> VersionRating | None:
    """An earlier version's rating in a gauntlet. Its games no longer count, but they were against the same bots."""
    participants = []
    for participant in gauntlet.participants:
        bot = version.bot if participant.bot.name == version.name else participant.bot.as_handed_in
        participants.append(replace(participant, bot=bot))
    as_it_was = Tournament(gauntlet.settings, gauntlet.seed, gauntlet.level, tuple(participants))
    format_of(as_it_was).extend(StoredProgress(store, as_it_was))
    return standings_of(store, as_it_was).ratings.get(version.bot)


def people_of(store: Store, contest: Contest | None, tournament: Tournament | None = None) -> list[Person]:
    """Everyone on the roster, each with the entrant that they had when a `tournament` froze, or else have now.

    An archived tournament also has those who have left since. With no roster, each entrant is a person.
    """
    if not (contest and contest.roster):
        house = contest.house if contest else ()
        return [Person(label, bot=name) for name, label in store.entrants.labels().items() if name not in house]
    members = store.entrants.members_when_frozen(tournament.name) if tournament else {}
    people = []
    for person in contest.roster.people:
        entrant = next((members[key] for key in person.keys if key in members), person.bot)
        people.append(replace(person, bot=entrant))
    if tournament and tournament.archived:
        return [*people, *_former_members(tournament, members, people)]
    return people


def _former_members(tournament: Tournament, members: Mapping[str, str], people: Sequence[Person]) -> Iterator[Person]:
    """The people who had a bot in a past tournament and have left the roster. Only their keys and label are known.

    `members` gives the entrant that each key belonged to then. A key is an id or an e-mail address.
    """
    on_roster = {key for person in people for key in person.all_keys}
    for participant in tournament.participants:
        name = participant.bot.name
        keys = [key for key, entrant in members.items() if entrant == name and key not in on_roster]
        ids = [key for key in keys if "@" not in key]
        if ids:
            yield from (Person(participant.label, id=key, bot=name) for key in ids)
        else:
            yield from (Person(participant.label, email=key, bot=name) for key in keys)
