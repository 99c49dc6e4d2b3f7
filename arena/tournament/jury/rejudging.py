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

    A bot's forfeits in an archived tournament are taken only if that is the `only` one.
    """
    reason = checked_reason(reason, needed=True)
    named = [store.games.find(game) for game in games]
    chosen = {
        each.name: set(_chosen_games(store, each, named, forfeits_of if only or not each.archived else None, damaged))
        for each in store.tournaments(only, archived=True)
    }
    counting = {game_id(*game) for own in chosen.values() for game in own}
    if stale := [game.id for game in named if game.id not in counting]:
        raise UsageError(
            f"Nothing was rejudged, since {join_words(stale)} does not count in {only or 'any tournament'}."
        )
    for each in store.tournaments(only, archived=True):
        if chosen[each.name] and each.closed and format_of(each).eliminates and (games or forfeits_of):
            raise ArenaError(f"Nothing was rejudged, since {each.name} is closed, and could not play another bracket.")
    with ruling(store):
        acts = {}
        for act, name, numbers in store.jury.rejudging():  # asking again for what is ordered already adds nothing
            if ordered := chosen.get(name, set()) & {(match, number) for match in numbers for number in numbers[match]}:
                chosen[name] -= ordered
                acts[name] = act
        for name, own in chosen.items():
            if own:
                acts[name] = store.jury.order_rejudging(JuryAct(times.now(), "rejudge", name, forfeits_of, reason), own)
    return acts


def _chosen_games(
    store: Store, tournament: Tournament, named: Sequence[StoredGame], bot: str | None, damaged: bool
) -> Iterator[_Game]:
    for match in tournament.schedule if damaged else ():
        intact = {number: bool(record and is_intact) for number, record, is_intact in store.games.checked(match)}
        # A run plays the missing games of an open tournament, but not those of a closed one.
        lost = range(match.games) if tournament.closed and match.stopped_after is None else ()
        yield from ((match.id, number) for number in {*intact, *lost} if not intact.get(number))
    matches = {match.id: match for match in tournament.schedule}
    for game in named:
        if game.match_id in matches and game.record.number < matches[game.match_id].games:
            yield game.match_id, game.record.number
    for match, game in store.games.scheduled(tournament, only_faults=True, bot=bot) if bot else ():
        if any(fault.forfeit and game.bots[fault.seat] == bot for fault in game.record.faults):
            yield match.id, game.record.number
