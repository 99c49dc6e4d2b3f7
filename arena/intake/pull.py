"""`arena pull`: fetching games from a contest's server into a results folder, and only those that it lacks."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice

from arena.errors import ArenaError, UsageError
from arena.intake.remote import RemoteServer
from arena.model.bot import Bot
from arena.model.pulled import MOST_MATCHES, PulledBot, PulledMatch, PulledTournament
from arena.model.settings import Settings
from arena.model.tournament import Participant, ScheduledMatch, Tournament
from arena.store import Store

_REJUDGED = "rejudged when pulled"  # the name of a stored page: how often each match had been by then


def check_folder(store: Store, server: RemoteServer) -> None:
    """Raise UsageError if a results folder has games that did not come from this server."""
    if others := set(store.files().values()) - {server.url}:
        raise UsageError(f"{store.folder} has the results of {min(others)}. Name another folder with --results DIR.")


def pull(
    store: Store, server: RemoteServer, tournaments: Sequence[PulledTournament], progress: Callable[[int, int], object]
) -> int:
    """Fetch and store the games of these tournaments that are not here. Returns how many that was."""
    for each in tournaments:
        store.save(_as_tournament(each, store.tournament(each.name)), server.url)
    names = [each.name for each in tournaments]
    store.arrange(server.url, [*(name for name in store.files() if name not in names), *names])
    _drop_rejudged(store, [match for each in tournaments for match in each.matches])
    lacking = {each.name: _lacking(store, each.matches) for each in tournaments}
    total = sum(len(numbers) for matches in lacking.values() for numbers in matches.values())
    fetched = 0
    for name, matches in lacking.items():
        for games in _fetch(store, server, name, matches):
            fetched += games
            progress(fetched, max(fetched, total))
    return fetched


def _as_tournament(pulled: PulledTournament, before: Tournament | None) -> Tournament:
    """A tournament that the reading commands can show. It keeps the matches of earlier pulls, as of other bots."""
    settings = Settings(name=pulled.name, seats=pulled.seats, rules=pulled.rules, limits=pulled.limits)
    if before and before.settings.keys_unlike(settings, ignoring=["bots"]):
        before = None  # its games stay stored, with the rules that they had
    # A match that is `extra` keeps its own number of games.
    schedule = {match.id: match for match in (before.schedule if before else ())}
    schedule |= {
        match.id: ScheduledMatch(match.id, tuple(map(_bot, match.bots)), match.games, extra=True)
        for match in pulled.matches
    }
    participants = {each.bot.name: each for each in (before.participants if before else ())}
    participants |= {bot.name: Participant(_bot(bot), pulled.labels.get(bot.name, bot.name)) for bot in pulled.current}
    return Tournament(
        settings.model_copy(update={"bots": tuple(sorted(participants))}),
        "",
        "none",
        tuple(participants[name] for name in sorted(participants)),
        list(schedule.values()),
        planned_matches=len(schedule),
    )


def _bot(bot: PulledBot) -> Bot:
    return Bot(bot.name, bot.hash)


def _drop_rejudged(store: Store, matches: Sequence[PulledMatch]) -> None:
    """Delete the games of each match in which the jury has replaced one, so that they are fetched again."""
    with store.transaction():
        known = json.loads(store.page(_REJUDGED) or "{}")
        for match in matches:
            if match.rejudged != known.get(match.id, 0):
                store.games.delete(match.id)
                known[match.id] = match.rejudged
        store.save_page(_REJUDGED, json.dumps(known))


def _lacking(store: Store, matches: Sequence[PulledMatch]) -> dict[str, range]:
    """The numbers of the games that each match lacks. Games are fetched in order, so those are its last."""
    stored = store.games.counts([ScheduledMatch(match.id, (), match.games) for match in matches])
    return {
        match.id: range(have, match.games) for match, have in zip(matches, stored, strict=True) if have < match.games
    }


def _fetch(store: Store, server: RemoteServer, name: str, lacking: dict[str, range]) -> Iterator[int]:
    """Fetch and store one answer after another, and yield how many games each had."""
    while lacking:
        asked = dict(islice(lacking.items(), MOST_MATCHES))
        games = server.games(name, {match: numbers.start for match, numbers in asked.items()})
        if not games:
            raise ArenaError(f"The games of {name} changed while they were being fetched. Run the same command again.")
        with store.transaction():
            for match, of_match in groupby(games, lambda game: game.match):
                own = list(of_match)
                store.games.add(match, [game.record() for game in own], [game.played_at for game in own])
                lacking[match] = range(own[-1].number + 1, asked[match].stop)
                if not lacking[match]:
                    del lacking[match]
        yield len(games)
