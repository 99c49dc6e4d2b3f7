"""Gathering what the site shows of each tournament and each entrant."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from arena.model.entrant import HandIn
from arena.model.match import is_guessable
from arena.model.record import StoredGame
from arena.model.status import Status
from arena.model.tournament import Participant, Tournament
from arena.review.stored import BotMatches
from arena.site.addresses import bot_address
from arena.site.names import distinct_labels, short_labels
from arena.site.options import Choices
from arena.site.privacy import Privacy
from arena.site.selection import ChosenGame, choose_games, fits_a_page
from arena.store import Store
from arena.tournament import embargo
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
    matches: dict[str, BotMatches]
    is_graded: bool  # each row is for its entrant alone
    is_cut: bool  # an embargo has taken some of it out
    has_own_row_only: bool = False

    @property
    def name(self) -> str:
        return self.standings.tournament.name

    @property
    def status(self) -> Status:
        return self.standings.tournament.status

    def counts(self, match_id: str) -> bool:
        """Whether a stored match is in the schedule that is shown."""
        return any(match.id == match_id for match in self.standings.tournament.schedule)

    def shows(self, game: StoredGame, bots: Collection[str]) -> bool:
        """Whether a stored game of this tournament may be known of at all. `bots` are its published names."""
        if self.has_own_row_only and self.participants.keys().isdisjoint(bots):
            return False
        return not self.is_cut or self.counts(game.match_id)

    def may_tell_time_of(self, game: StoredGame) -> bool:
        """Whether anyone may know when a game was played. After a freeze, that would tell who has an extension."""
        frozen = self.standings.tournament.frozen
        return not (frozen and game.played_at and game.played_at > frozen.at)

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
    store: Store, tournaments: Sequence[Tournament], privacy: Privacy, most_new_luck: float, as_released: bool
) -> dict[str, TournamentContent]:
    """Rate the tournaments, whole or `as_released`, and choose their replays. The result goes by their stored names."""
    shown = [embargo.as_released(store, each) if as_released else each for each in tournaments]
    leaderboards = [privacy.standings(store, each) for each in shown]
    luck = bot_luck(store, [each.tournament for each in leaderboards], most_new_luck)
    return {
        tournament.name: _content(store, tournament, privacy.with_luck(standings, found), privacy, as_released)
        for tournament, standings, found in zip(shown, leaderboards, luck, strict=True)
    }


def _content(
    store: Store, stored: Tournament, standings: Standings, privacy: Privacy, as_released: bool
) -> TournamentContent:
    why_no_replays = privacy.why_no_replays(stored)
    if is_guessable(stored.seed) and not standings.revealed:
        standings = replace(standings, seed_hash=None)
    chosen = []
    cited = []
    if privacy.choices.games and not why_no_replays:
        schedule = privacy.public_schedule(store, standings.tournament)
        chosen = choose_games(store, standings, privacy.choices.games, schedule, privacy.shuffle_seed())
        cited = [store.games.find(total.game) for row in standings.rows for total in row.faults if total.game]
    chosen = [ChosenGame(privacy.game(game), why) for game, why in chosen]
    replays = [*(game for game, _ in chosen), *map(privacy.game, filter(fits_a_page, cited))]

    exported = _exported(standings, privacy)
    all_labels = privacy.labels(store)
    past = {bot.name: all_labels.get(bot.name, bot.name) for bot in standings.ratings}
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
        matches=BotMatches.by_name(shown.tournament),
        is_graded=privacy.is_graded(stored),
        is_cut=as_released and stored.is_embargoed,
    )


def played_versions(
    versions: Sequence[HandIn], contents: Sequence[TournamentContent], choices: Choices, with_times: bool
) -> list[PlayedVersion]:
    """Those of a bot's published versions that have played in these tournaments."""
    found = []
    for version in versions:
        if ratings := {each.name: rating for each in contents if (rating := each.standings.rating_of(version))}:
            shown_hash = "" if choices.anonymous else version.bot.hash
            found.append(PlayedVersion(version.number, version.received if with_times else None, shown_hash, ratings))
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
