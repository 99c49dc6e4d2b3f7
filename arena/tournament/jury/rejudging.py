"""Ordering games to be played again. The scheduler plays them."""

from collections.abc import Iterator, Sequence

from arena import times
from arena.errors import ArenaError, UsageError
from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.model.tournament import JuryAct, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.formats import format_of
from arena.tournament.jury.acts import checked_reason, ruling

_Game = tuple[str, int]  # its match's id, and its number


def rejudge(
    store: Store,
    only: str | None,
    reason: str,
    games: Sequence[str] = (),
    forfeits_of: str | None = None,
    damaged: bool = False,
) -> dict[str, int]:
    """Order games to be played again. Returns the id of the act for each tournament that has any.

    The games are those whose ids are in `games`, those that the bot `forfeits_of` forfeited, and the `damaged` ones.
    A bot's forfeits in an archived tournament are taken only if that is the `only` one.
    """
    reason = checked_reason(reason, needed=True)
    named = [store.games.find(game) for game in games]
    chosen: dict[str, set[_Game]] = {}  # by tournament
    for tournament in store.tournaments(only, archived=True):
        chosen[tournament.name] = set()
        if damaged:
            chosen[tournament.name].update(_damaged_games(store, tournament))
        chosen[tournament.name].update(_games_that_count(tournament, named))
        if forfeits_of and (only or not tournament.archived):
            chosen[tournament.name].update(_forfeited_games(store, tournament, forfeits_of))

    chosen_ids = {game_id(match_id, number) for selection in chosen.values() for match_id, number in selection}
    if not_counting := [game.id for game in named if game.id not in chosen_ids]:
        raise UsageError(
            f"Nothing was rejudged, since {join_words(not_counting)} does not count in {only or 'any tournament'}."
        )
    for tournament in store.tournaments(only, archived=True):
        may_change_results = chosen[tournament.name] and (games or forfeits_of)  # mending damage does not
        if may_change_results and tournament.closed and format_of(tournament).eliminates:
            raise ArenaError(
                f"Nothing was rejudged, since {tournament.name} is closed, and could not play another bracket."
            )
    return _store_orders(store, chosen, forfeits_of, reason)


def _store_orders(store: Store, chosen: dict[str, set[_Game]], bot: str | None, reason: str) -> dict[str, int]:
    """Order the chosen games of each tournament, apart from those that are ordered already. Returns the acts' ids."""
    acts = {}
    with ruling(store):
        for act, name, numbers_by_match in store.jury.rejudging():
            pending = {(match_id, number) for match_id, numbers in numbers_by_match.items() for number in numbers}
            if ordered_already := chosen.get(name, set()) & pending:
                chosen[name] -= ordered_already
                acts[name] = act
        for name, games in chosen.items():
            if games:
                acts[name] = store.jury.order_rejudging(JuryAct(times.now(), "rejudge", name, bot, reason), games)
    return acts


def _damaged_games(store: Store, tournament: Tournament) -> Iterator[_Game]:
    """The games that cannot be read or fail their checksum and, in a closed tournament, those that are missing."""
    for match in tournament.schedule:
        intact = {number: bool(record and is_intact) for number, record, is_intact in store.games.checked(match)}
        expected = set(intact)
        # A run plays the missing games of an open tournament, but not those of a closed one.
        if tournament.closed and match.stopped_after is None:
            expected.update(range(match.games))
        yield from ((match.id, number) for number in expected if not intact.get(number))


def _games_that_count(tournament: Tournament, games: Sequence[StoredGame]) -> Iterator[_Game]:
    """Those of these games that are in a tournament's schedule."""
    matches = {match.id: match for match in tournament.schedule}
    for game in games:
        if game.match_id in matches and game.record.number < matches[game.match_id].games:
            yield game.match_id, game.record.number


def _forfeited_games(store: Store, tournament: Tournament, bot: str) -> Iterator[_Game]:
    for match, game in store.games.scheduled(tournament, only_faults=True, bot=bot):
        if any(fault.forfeit and game.bots[fault.seat] == bot for fault in game.record.faults):
            yield match.id, game.record.number
