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

# The name of a stored page, which says how often each match had been rejudged when it was last pulled.
_REJUDGED_PAGE = "rejudged when pulled"


def check_folder(store: Store, server: RemoteServer) -> None:
    """Raise UsageError if a results folder has games that did not come from this server."""
    other_sources = set(store.files().values()) - {server.url}
    if other_sources:
        raise UsageError(
            f"{store.folder} has the results of {min(other_sources)}. Name another folder with --results DIR."
        )


def pull(
    store: Store, server: RemoteServer, tournaments: Sequence[PulledTournament], progress: Callable[[int, int], object]
) -> int:
    """Fetch and store the games of these tournaments that the store lacks. Return how many were fetched."""
    matches: list[PulledMatch] = []
    for pulled in tournaments:
        store.save(_as_tournament(pulled, store.tournament(pulled.name)), server.url)
        matches.extend(pulled.matches)
    pulled_names = [pulled.name for pulled in tournaments]
    other_names = [name for name in store.files() if name not in pulled_names]
    store.arrange(server.url, other_names + pulled_names)
    _drop_rejudged(store, matches)

    lacking_by_tournament = {pulled.name: _lacking_games(store, pulled.matches) for pulled in tournaments}
    total = 0
    for lacking in lacking_by_tournament.values():
        total += sum(len(numbers) for numbers in lacking.values())

    fetched = 0
    for name, lacking in lacking_by_tournament.items():
        for game_count in _fetch(store, server, name, lacking):
            fetched += game_count
            progress(fetched, max(fetched, total))
    return fetched


def _as_tournament(pulled: PulledTournament, before: Tournament | None) -> Tournament:
    """Return a pulled tournament in the form that the reading commands can show.

    It keeps the matches and participants that were stored `before`, which may have been pulled for other bots.
    """
    settings = Settings(name=pulled.name, seats=pulled.seats, rules=pulled.rules, limits=pulled.limits)
    schedule: dict[str, ScheduledMatch] = {}
    participants: dict[str, Participant] = {}
    # If the settings have changed, start afresh. The earlier games stay stored, with the rules that they had.
    if before and not before.settings.keys_unlike(settings, ignoring=["bots"]):
        schedule = {match.id: match for match in before.schedule}
        participants = {participant.bot.name: participant for participant in before.participants}
    for match in pulled.matches:
        bots = tuple(_bot(bot) for bot in match.bots)
        # A match that is `extra` keeps its own number of games.
        schedule[match.id] = ScheduledMatch(match.id, bots, match.games, extra=True)
    for bot in pulled.current:
        participants[bot.name] = Participant(_bot(bot), pulled.labels.get(bot.name, bot.name))
    names = tuple(sorted(participants))
    return Tournament(
        settings.model_copy(update={"bots": names}),
        "",
        "none",
        tuple(participants[name] for name in names),
        list(schedule.values()),
        planned_matches=len(schedule),
    )


def _bot(bot: PulledBot) -> Bot:
    return Bot(bot.name, bot.hash)


def _drop_rejudged(store: Store, matches: Sequence[PulledMatch]) -> None:
    """Delete the games of each match in which the jury has replaced one, so that they are fetched again."""
    with store.transaction():
        rejudged_before = json.loads(store.page(_REJUDGED_PAGE) or "{}")
        for match in matches:
            if match.rejudged != rejudged_before.get(match.id, 0):
                store.games.delete(match.id)
                rejudged_before[match.id] = match.rejudged
        store.save_page(_REJUDGED_PAGE, json.dumps(rejudged_before))


def _lacking_games(store: Store, matches: Sequence[PulledMatch]) -> dict[str, range]:
    """Return the numbers of the games that are not stored, by match id. Games come in order, so these are the last."""
    stored_counts = store.games.counts([ScheduledMatch(match.id, (), match.games) for match in matches])
    lacking = {}
    for match, stored_count in zip(matches, stored_counts, strict=True):
        if stored_count < match.games:
            lacking[match.id] = range(stored_count, match.games)
    return lacking


def _fetch(store: Store, server: RemoteServer, name: str, lacking: dict[str, range]) -> Iterator[int]:
    """Fetch and store a tournament's games until `lacking` is empty. Yield how many games each response had."""
    while lacking:
        asked = dict(islice(lacking.items(), MOST_MATCHES))
        games = server.games(name, {match_id: numbers.start for match_id, numbers in asked.items()})
        if not games:
            raise ArenaError(f"The games of {name} changed while they were being fetched. Run the same command again.")
        with store.transaction():
            for match_id, group in groupby(games, lambda game: game.match):
                match_games = list(group)
                records = [game.record() for game in match_games]
                store.games.add(match_id, records, [game.played_at for game in match_games])
                lacking[match_id] = range(match_games[-1].number + 1, asked[match_id].stop)
                if not lacking[match_id]:
                    del lacking[match_id]
        yield len(games)
