"""What `arena pull` may fetch: the games that its caller could watch, and the caller's own challenges.

A game comes with the key of its deal. So it is given only once that deal has been played from every seat.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db.models import QuerySet

from arena.model.pulled import MOST_GAMES, MOST_MATCHES, PulledBot, PulledGame, PulledMatch, PulledTournament
from arena.model.record import Fault, StoredGame
from arena.model.tournament import ScheduledMatch, Tournament
from arena.practice.compare import NAME
from arena.server import challenges
from arena.server.models import Challenge
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.site import Site, Viewer
from arena.site.content import TournamentContent
from arena.site.privacy import PLAIN_FAULTS
from arena.store import Store
from arena.text import suggestion

_WANTED_MATCH = re.compile(r"(?P<id>[0-9a-f]{16}):(?P<first>[0-9]{1,12})")
_CHALLENGE_NAME = re.compile(r"challenge (?P<number>[0-9]{1,15})")


def listing(entrant: str, typed_bots: Sequence[str]) -> list[PulledTournament]:
    """The matches that an entrant may fetch of some bots, or by default of the entrant's own bot."""
    site = server().published(Viewer(entrant))
    own_name = site.bot_name(entrant)
    bot_names = {_published_name(site, typed) for typed in typed_bots} or {own_name}
    listings = list(_challenge_listings(entrant)) if own_name in bot_names else []
    with server().reading() as store:
        for content in _watchable(site):
            tournament = content.standings.tournament
            schedule = [match for match in tournament.schedule if not bot_names.isdisjoint(match.names)]
            game_counts = _count_games_of_whole_deals(store, schedule)
            listings.append(_listing_of(store, tournament, tournament.name, schedule, game_counts, content.labels))
    return [listed for listed in listings if listed.matches]


def games(entrant: str, name: str, typed_matches: str) -> list[PulledGame]:
    """Some games of one tournament or challenge. `typed_matches` has `ID:FIRST` for each match, with commas between."""
    first_games = _parse_wanted_matches(typed_matches)
    site = server().published(Viewer(entrant))
    for content in _watchable(site):
        if content.name == name:
            return _tournament_games(content, first_games, site.bot_name(entrant))
    if challenge := _challenge_named(entrant, name):
        with challenges.games_of(challenge) as store:
            if store and (tournament := store.tournament(NAME)):
                schedule = [match for match in tournament.schedule if match.id in first_games]
                game_counts = [challenge.played] * len(schedule)
                stored_games = _read_games(store, tournament, schedule, game_counts, first_games, challenge.own_name)
                return [PulledGame.of(game) for game in stored_games]
    raise RefusalError(f"You cannot fetch games of '{name}'. `GET /api/v1/matches` lists those that you can.", 404)


def as_seen_by(game: StoredGame, own: str) -> StoredGame:
    """A game as the author of the bot named `own` may see it: of another bot's fault, only the kind is told."""
    if not game.record.faults:
        return game
    faults = []
    for fault in game.record.faults:
        if game.bots[fault.seat] == own:
            faults.append(fault)
        else:
            faults.append(Fault(fault.seat, fault.kind, PLAIN_FAULTS[fault.kind], forfeit=fault.forfeit))
    return replace(game, record=replace(game.record, faults=tuple(faults)))


def _parse_wanted_matches(typed_matches: str) -> dict[str, int]:
    """The number of the first game that is wanted, by the id of its match."""
    parts = [_WANTED_MATCH.fullmatch(part) for part in typed_matches.split(",")]
    if not all(parts) or len(parts) > MOST_MATCHES:
        raise RefusalError(f"Give `matches` as up to {MOST_MATCHES} of ID:FIRST, with commas between them.")
    return {part["id"]: int(part["first"]) for part in parts if part}


def _tournament_games(content: TournamentContent, first_games: dict[str, int], own_name: str) -> list[PulledGame]:
    """The wanted games of a tournament, each without its time of play if the viewer may not know that."""
    tournament = content.standings.tournament
    schedule = [match for match in tournament.schedule if match.id in first_games]
    with server().reading() as store:
        game_counts = _count_games_of_whole_deals(store, schedule)
        stored_games = _read_games(store, tournament, schedule, game_counts, first_games, own_name)
    pulled_games = []
    for game in stored_games:
        if not content.may_tell_time_of(game):
            game = replace(game, played_at=None)
        pulled_games.append(PulledGame.of(game))
    return pulled_games


def _watchable(site: Site) -> list[TournamentContent]:
    """The tournaments whose games the site's viewer may watch. Their schedules are already cut to that viewer."""
    return [content for content in site.contents if not content.why_no_replays]


def _published_name(site: Site, typed: str) -> str:
    """The name on the site of the bot that has this name or label, whatever the letter case."""
    labels: dict[str, str] = {}
    for content in site.contents:
        labels.update(content.labels)
    by_label = {label.casefold(): name for name, label in labels.items()}
    by_name = {name.casefold(): name for name in labels}
    wanted = typed.strip().casefold()
    published_name = by_name.get(wanted) or by_label.get(wanted)
    if not published_name:
        raise RefusalError(f"No bot in the standings is called '{typed}'. {suggestion(typed, labels)}".strip(), 404)
    return published_name


def _challenges_with_results(entrant: str) -> "QuerySet[Challenge]":
    return Challenge.objects.filter(entrant=entrant).exclude(status__in=Challenge.WAITING).exclude(result=None)


def _challenge_named(entrant: str, name: str) -> Challenge | None:
    """The entrant's challenge that a name such as "challenge 12" means, if it has ended with a result."""
    parsed = _CHALLENGE_NAME.fullmatch(name)
    if not parsed:
        return None
    return _challenges_with_results(entrant).filter(pk=parsed["number"]).first()


def _challenge_listings(entrant: str) -> Iterator[PulledTournament]:
    """The listing of each challenge of an entrant whose games are still kept, oldest first."""
    newest_first = _challenges_with_results(entrant).order_by("-pk")[: challenges.MOST_KEPT]
    for challenge in reversed(newest_first):
        with challenges.games_of(challenge) as store:
            if store and (tournament := store.tournament(NAME)):
                name = f"challenge {challenge.pk}"
                labels = {challenge.rival_name: challenge.rival_title}
                yield _listing_of(store, tournament, name, tournament.schedule, [challenge.played], labels)


def _count_games_of_whole_deals(store: Store, schedule: Sequence[ScheduledMatch]) -> list[int]:
    """For each match, how many of its first games are from deals that have been played from every seat."""
    game_counts = []
    for match, stored_count in zip(schedule, store.games.counts(schedule), strict=True):
        first_missing = stored_count
        if 0 < stored_count < match.games:  # games are not played in order of number, so there may be gaps
            stored_numbers = store.games.numbers(match.id, range(match.games))
            first_missing = 0
            while first_missing in stored_numbers:
                first_missing += 1
        games_per_deal = len(match.bots)
        game_counts.append(first_missing - first_missing % games_per_deal)
    return game_counts


def _listing_of(
    store: Store,
    tournament: Tournament,
    name: str,
    schedule: Sequence[ScheduledMatch],
    game_counts: Sequence[int],
    labels: dict[str, str],
) -> PulledTournament:
    """Describe the matches that have games to fetch. `game_counts` says how many each match of `schedule` has."""
    rejudged = store.games.count_rejudged()
    matches = [
        PulledMatch(
            id=match.id,
            bots=[PulledBot(name=bot.name, hash=bot.hash) for bot in match.bots],
            games=game_count,
            rejudged=rejudged.get(match.id, 0),
        )
        for match, game_count in zip(schedule, game_counts, strict=True)
        if game_count
    ]
    bot_names = {bot.name for match in matches for bot in match.bots}
    return PulledTournament(
        name=name,
        seats=tournament.settings.seats,
        rules=tournament.settings.rules,
        limits=tournament.settings.limits,
        current=[PulledBot(name=bot.name, hash=bot.hash) for bot in tournament.bots.values() if bot.name in bot_names],
        labels={bot_name: labels.get(bot_name, bot_name) for bot_name in bot_names},
        matches=matches,
    )


def _read_games(
    store: Store,
    tournament: Tournament,
    schedule: Sequence[ScheduledMatch],
    game_counts: Sequence[int],
    first_games: dict[str, int],
    own_name: str,
) -> list[StoredGame]:
    """Read each match from its first wanted game up to its game count, with at most MOST_GAMES games in all."""
    stored_games: list[StoredGame] = []
    for match, game_count in zip(schedule, game_counts, strict=True):
        first = first_games[match.id]
        room = MOST_GAMES - len(stored_games)
        numbers = range(first, min(game_count, first + room))
        stored_games += [as_seen_by(game, own_name) for game in store.games.of_match(tournament, match, numbers)]
    return stored_games
