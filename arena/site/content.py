"""Gathering what the site shows of each tournament and each entrant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from arena.model.record import StoredGame
from arena.model.tournament import Participant, Tournament
from arena.site import charts
from arena.site.addresses import bot_address
from arena.site.names import distinct_labels, short_labels
from arena.site.privacy import Privacy
from arena.site.selection import ChosenGame, choose_games, fits_a_page
from arena.store import Store
from arena.tournament.luck import bot_luck
from arena.tournament.standings import Row, Standings, VersionRating


@dataclass(frozen=True, slots=True)
class TournamentContent:
    """What may be shown of one tournament. The dictionaries go by a bot's published name."""

    standings: Standings  # with the labels that pages show
    exported: Standings  # for the JSON and CSV files
    chosen: list[ChosenGame]
    replays: dict[str, StoredGame]  # by public id: the chosen games, and those that a fault cites
    why_no_replays: str | None
    labels: dict[str, str]  # of entrants that have left, too
    short_labels: dict[str, str]
    participants: dict[str, Participant]
    rows: dict[str, Row]
    bot_pages: dict[str, str]
    habits: dict[str, list[charts.Habit]]

    @property
    def name(self) -> str:
        return self.standings.tournament.name

    @property
    def lacks_luck(self) -> bool:
        """Whether some bot's luck does not cover all its games."""
        return any(row.games > (row.luck.games if row.luck else 0) for row in self.standings.rows)


class PlayedVersion(NamedTuple):
    """A version of a bot, with its rating in each tournament that it has played in."""

    number: int
    received: datetime | None
    hash: str
    ratings: dict[str, VersionRating]


def tournament_contents(
    store: Store, tournaments: Sequence[Tournament], privacy: Privacy, most_new_luck: float
) -> dict[str, TournamentContent]:
    """Rate the tournaments and choose their replays. The result goes by their stored names."""
    leaderboards = [privacy.standings(store, each) for each in tournaments]
    luck = bot_luck(store, [each.tournament for each in leaderboards], most_new_luck)
    return {
        stored.name: _content(store, privacy.with_luck(standings, found), privacy.why_no_replays(stored), privacy)
        for stored, standings, found in zip(tournaments, leaderboards, luck, strict=True)
    }


def _content(store: Store, standings: Standings, why_no_replays: str | None, privacy: Privacy) -> TournamentContent:
    chosen, cited = [], []
    if privacy.choices.games and not why_no_replays:
        schedule = privacy.public_schedule(store, standings.tournament)
        chosen = choose_games(store, standings, privacy.choices.games, schedule, privacy.shuffle_seed())
        cited = [store.games.find(total.game) for row in standings.rows for total in row.faults if total.game]
    chosen = [ChosenGame(privacy.game(game), why) for game, why in chosen]
    replays = [*(game for game, _ in chosen), *map(privacy.game, filter(fits_a_page, cited))]

    exported = _exported(standings, privacy)
    all_labels = privacy.labels(store)
    past = {bot.name: all_labels.get(bot.name, bot.name) for bot in standings.tournament.players}
    labels = distinct_labels(past | standings.labels)
    shown = _relabelled(replace(exported, tournament=standings.tournament), labels)
    return TournamentContent(
        standings=shown,
        exported=exported,
        chosen=chosen,
        replays={game.id: game for game in replays},
        why_no_replays=why_no_replays,
        labels=labels,
        short_labels=short_labels(labels),
        participants={each.bot.name: each for each in shown.tournament.participants},
        rows={row.bot: row for row in shown.rows},
        bot_pages={row.bot: bot_address(shown.tournament.name, row.bot) for row in shown.rows},
        habits=charts.habits(shown.rows),
    )


def played_versions(
    store: Store, bot: str, contents: Sequence[TournamentContent], privacy: Privacy
) -> list[PlayedVersion]:
    """The versions of a bot, given by its real name, that have played in these tournaments. The oldest is first."""
    found = []
    for version in privacy.versions(store, bot):
        ratings = {each.name: rating for each in contents if (rating := each.standings.ratings.get(version.bot))}
        if ratings:
            shown_hash = "" if privacy.choices.anonymous else version.bot.hash
            found.append(PlayedVersion(version.number, version.received, shown_hash, ratings))
    return found


def _exported(standings: Standings, privacy: Privacy) -> Standings:
    """The standings with public ids for the games that they cite. On an anonymous site no bot has a hash."""
    rows = [
        replace(row, faults=[replace(total, game=total.game and privacy.game_id(total.game)) for total in row.faults])
        for row in standings.rows
    ]
    participants = standings.tournament.participants
    if privacy.choices.anonymous:
        participants = tuple(replace(each, bot=replace(each.bot, hash="")) for each in participants)
    return replace(standings, rows=rows, tournament=replace(standings.tournament, participants=participants))


def _relabelled(standings: Standings, labels: Mapping[str, str]) -> Standings:
    participants = tuple(replace(each, label=labels[each.bot.name]) for each in standings.tournament.participants)
    rows = [replace(row, label=labels[row.bot]) for row in standings.rows]
    return replace(standings, rows=rows, tournament=replace(standings.tournament, participants=participants))
