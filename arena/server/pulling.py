"""What `arena pull` may fetch: the games that its caller could watch, and the caller's own challenges.

A game comes with the key of its deal. So it is given only once that deal has been played from every seat.
"""

import itertools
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

_WANTED = re.compile(r"([0-9a-f]{16}):([0-9]{1,12})")
_CHALLENGE = re.compile(r"challenge ([0-9]{1,15})")


def listing(entrant: str, typed_bots: Sequence[str]) -> list[PulledTournament]:
    """The matches of some bots, or by default of the caller's own."""
    site = server().published(Viewer(entrant))
    own = site.bot_name(entrant)
    bots = {_published_name(site, typed) for typed in typed_bots} or {own}
    found = list(_challenges(entrant)) if own in bots else []
    with server().reading() as store:
        for content in _watchable(site):
            tournament = content.standings.tournament
            schedule = [match for match in tournament.schedule if not bots.isdisjoint(match.names)]
            lengths = _whole_deals(store, schedule)
            found.append(_listed(store, tournament, tournament.name, schedule, lengths, content.labels))
    return [each for each in found if each.matches]


def games(entrant: str, name: str, typed_matches: str) -> list[PulledGame]:
    """Some games of one tournament or challenge. `typed_matches` has `ID:FIRST` for each match, with commas between."""
    parts = [_WANTED.fullmatch(part) for part in typed_matches.split(",")]
    if not all(parts) or len(parts) > MOST_MATCHES:
        raise RefusalError(f"Give `matches` as up to {MOST_MATCHES} of ID:FIRST, with commas between them.")
    firsts = {part[1]: int(part[2]) for part in parts if part}
    site = server().published(Viewer(entrant))
    if content := next((each for each in _watchable(site) if each.name == name), None):
        tournament = content.standings.tournament
        schedule = [match for match in tournament.schedule if match.id in firsts]
        with server().reading() as store:
            found = _games(store, tournament, schedule, _whole_deals(store, schedule), firsts, site.bot_name(entrant))
        return [
            PulledGame.of(each if content.may_tell_time_of(each) else replace(each, played_at=None)) for each in found
        ]
    number = _CHALLENGE.fullmatch(name)
    if challenge := _ended(entrant).filter(pk=number[1]).first() if number else None:
        with challenges.games_of(challenge) as own_store:
            if own_store and (stored := own_store.tournament(NAME)):
                schedule = [match for match in stored.schedule if match.id in firsts]
                lengths = [challenge.played] * len(schedule)
                return list(
                    map(PulledGame.of, _games(own_store, stored, schedule, lengths, firsts, challenge.own_name))
                )
    raise RefusalError(f"You cannot fetch games of '{name}'. `GET /api/v1/matches` lists those that you can.", 404)


def as_seen_by(game: StoredGame, own: str) -> StoredGame:
    """A game with only the kind of each other bot's faults."""
    faults = (
        fault
        if game.bots[fault.seat] == own
        else Fault(fault.seat, fault.kind, PLAIN_FAULTS[fault.kind], forfeit=fault.forfeit)
        for fault in game.record.faults
    )
    return replace(game, record=replace(game.record, faults=tuple(faults))) if game.record.faults else game


def _watchable(site: Site) -> list[TournamentContent]:
    """A viewer's schedules have been cut to what they may know of."""
    return [content for content in site.contents if not content.why_no_replays]


def _published_name(site: Site, typed: str) -> str:
    labels = {name: label for content in site.contents for name, label in content.labels.items()}
    by_text = {label.casefold(): name for name, label in labels.items()} | {name.casefold(): name for name in labels}
    if not (name := by_text.get(typed.strip().casefold())):
        raise RefusalError(f"No bot in the standings is called '{typed}'. {suggestion(typed, labels)}".strip(), 404)
    return name


def _ended(entrant: str) -> "QuerySet[Challenge]":
    return Challenge.objects.filter(entrant=entrant).exclude(status__in=Challenge.WAITING).exclude(result=None)


def _challenges(entrant: str) -> Iterator[PulledTournament]:
    for challenge in reversed(_ended(entrant).order_by("-pk")[: challenges.MOST_KEPT]):
        with challenges.games_of(challenge) as store:
            if store and (stored := store.tournament(NAME)):
                labels = {challenge.rival_name: challenge.rival_title}
                yield _listed(store, stored, f"challenge {challenge.pk}", stored.schedule, [challenge.played], labels)


def _whole_deals(store: Store, schedule: Sequence[ScheduledMatch]) -> list[int]:
    """For each match, how many of its first games are from deals that have been played from every seat."""
    lengths = []
    for match, stored in zip(schedule, store.games.counts(schedule), strict=True):
        if 0 < stored < match.games:  # games are not played in order of number
            numbers = store.games.numbers(match.id, range(match.games))
            stored = next(itertools.filterfalse(numbers.__contains__, itertools.count()))
        lengths.append(stored - stored % len(match.bots))
    return lengths


def _listed(
    store: Store,
    tournament: Tournament,
    name: str,
    schedule: Sequence[ScheduledMatch],
    lengths: Sequence[int],
    labels: dict[str, str],
) -> PulledTournament:
    rejudged = store.games.count_rejudged()
    matches = [
        PulledMatch(
            id=match.id,
            bots=[PulledBot(name=bot.name, hash=bot.hash) for bot in match.bots],
            games=length,
            rejudged=rejudged.get(match.id, 0),
        )
        for match, length in zip(schedule, lengths, strict=True)
        if length
    ]
    names = {bot.name for match in matches for bot in match.bots}
    return PulledTournament(
        name=name,
        seats=tournament.settings.seats,
        rules=tournament.settings.rules,
        limits=tournament.settings.limits,
        current=[PulledBot(name=bot.name, hash=bot.hash) for bot in tournament.bots.values() if bot.name in names],
        labels={each: labels.get(each, each) for each in names},
        matches=matches,
    )


def _games(
    store: Store,
    tournament: Tournament,
    schedule: Sequence[ScheduledMatch],
    lengths: Sequence[int],
    firsts: dict[str, int],
    own: str,
) -> list[StoredGame]:
    found: list[StoredGame] = []
    for match, length in zip(schedule, lengths, strict=True):
        first = firsts[match.id]
        wanted = range(first, min(length, first + MOST_GAMES - len(found)))
        found += [as_seen_by(game, own) for game in store.games.of_match(tournament, match, wanted)]
    return found
