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
    is_cut: bool  # an embargo hides some of its games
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
        """Whether the viewer may know that a stored game exists. `bots` are the published names of the game's bots."""
        if self.has_own_row_only and self.participants.keys().isdisjoint(bots):
            return False
        return not self.is_cut or self.counts(game.match_id)

    def may_tell_time_of(self, game: StoredGame) -> bool:
        """Whether anyone may know when a game was played. After a freeze, that would tell who has an extension."""
        frozen = self.standings.tournament.frozen
        if not frozen or not game.played_at:
            return True
        return game.played_at <= frozen.at

    @property
    def lacks_luck(self) -> bool:
        """Whether some bot's luck does not cover all its games."""
        for row in self.standings.rows:
            games_with_luck = row.luck.games if row.luck else 0
            if games_with_luck < row.games:
                return True
        return False


class PlayedVersion(NamedTuple):
    """A version of a bot, with its rating in each tournament that it has played in."""

    number: int
    received: datetime | None
    hash: str
    ratings: dict[str, VersionRating]


def tournament_contents(
    store: Store, tournaments: Sequence[Tournament], privacy: Privacy, most_new_luck: float, as_released: bool
) -> dict[str, TournamentContent]:
    """Rate the tournaments and choose their replays. Return their contents, by stored name.

    With `as_released`, whatever is under embargo is left out.
    """
    if as_released:
        tournaments = [embargo.as_released(store, tournament) for tournament in tournaments]
    leaderboards = [privacy.standings(store, tournament) for tournament in tournaments]
    luck_by_tournament = bot_luck(store, [standings.tournament for standings in leaderboards], most_new_luck)
    return {
        tournament.name: _content(store, tournament, privacy.with_luck(standings, luck), privacy, as_released)
        for tournament, standings, luck in zip(tournaments, leaderboards, luck_by_tournament, strict=True)
    }


def _content(
    store: Store, stored: Tournament, standings: Standings, privacy: Privacy, as_released: bool
) -> TournamentContent:
    """Gather one tournament's content. `stored` has real names, and `standings` has published ones."""
    why_no_replays = privacy.why_no_replays(stored)
    if is_guessable(stored.seed) and not standings.revealed:
        standings = replace(standings, seed_hash=None)
    chosen: list[ChosenGame] = []
    replays: list[StoredGame] = []
    if privacy.choices.games and not why_no_replays:
        chosen = _chosen_games(store, standings, privacy)
        replays = [game for game, _ in chosen] + _games_cited_by_faults(store, standings, privacy)

    exported = _exported(standings, privacy)
    all_labels = privacy.labels(store)
    rated_labels = {bot.name: all_labels.get(bot.name, bot.name) for bot in standings.ratings}
    labels = distinct_labels(rated_labels | standings.labels)
    shown = _relabelled(replace(exported, tournament=standings.tournament), labels)
    return TournamentContent(
        standings=shown,
        exported=exported,
        chosen=chosen,
        replays={game.id: game for game in replays},
        why_no_replays=why_no_replays,
        labels=labels,
        short_labels=short_labels(labels),
        participants={participant.bot.name: participant for participant in shown.tournament.participants},
        rows={row.bot: row for row in shown.rows},
        bot_pages={row.bot: bot_address(shown.tournament.name, row.bot) for row in shown.rows},
        matches=BotMatches.by_name(shown.tournament),
        is_graded=privacy.is_graded(stored),
        is_cut=as_released and stored.is_embargoed,
    )


def _chosen_games(store: Store, standings: Standings, privacy: Privacy) -> list[ChosenGame]:
    """The games that are most worth watching, as they are published."""
    schedule = privacy.public_schedule(store, standings.tournament)
    chosen = choose_games(store, standings, privacy.choices.games, schedule, privacy.shuffle_seed())
    return [ChosenGame(privacy.game(game), why) for game, why in chosen]


def _games_cited_by_faults(store: Store, standings: Standings, privacy: Privacy) -> list[StoredGame]:
    """The games that are given as examples of faults, as they are published. Any too long for a page is left out."""
    games = []
    for row in standings.rows:
        games += [store.games.find(total.game) for total in row.faults if total.game]
    return [privacy.game(game) for game in games if fits_a_page(game)]


def played_versions(
    versions: Sequence[HandIn], contents: Sequence[TournamentContent], choices: Choices, with_times: bool
) -> list[PlayedVersion]:
    """Those of a bot's published versions that have played in these tournaments."""
    played = []
    for version in versions:
        ratings = {}
        for content in contents:
            if rating := content.standings.rating_of(version):
                ratings[content.name] = rating
        if ratings:
            received = version.received if with_times else None
            shown_hash = "" if choices.anonymous else version.bot.hash
            played.append(PlayedVersion(version.number, received, shown_hash, ratings))
    return played


def _exported(standings: Standings, privacy: Privacy) -> Standings:
    """The standings with public ids for the games that they cite. On an anonymous site no bot has a hash."""
    rows = []
    for row in standings.rows:
        faults = [replace(total, game=privacy.game_id(total.game)) if total.game else total for total in row.faults]
        rows.append(replace(row, faults=faults))
    participants = standings.tournament.participants
    if privacy.choices.anonymous:
        participants = tuple(
            replace(participant, bot=replace(participant.bot, hash="")) for participant in participants
        )
    return replace(standings, rows=rows, tournament=replace(standings.tournament, participants=participants))


def _relabelled(standings: Standings, labels: Mapping[str, str]) -> Standings:
    participants = tuple(
        replace(participant, label=labels[participant.bot.name]) for participant in standings.tournament.participants
    )
    rows = [replace(row, label=labels[row.bot]) for row in standings.rows]
    return replace(standings, rows=rows, tournament=replace(standings.tournament, participants=participants))
