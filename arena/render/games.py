"""Games as `arena games` lists them."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.errors import UsageError
from arena.model.match import deal_id
from arena.model.record import Fault, StoredGame
from arena.model.tournament import ScheduledMatch, Tournament
from arena.render.wording import replay_command
from arena.store import Store
from arena.text import suggestion


def list_games(
    store: Store, tournaments: Sequence[Tournament], bot: str | None, faults: bool, lost: bool = False
) -> Iterator[dict[str, Any]]:
    """The games that count, in schedule order. With `faults`, only those that have one (by `bot`), with evidence."""
    names = {participant.bot.name: None for tournament in tournaments for participant in tournament.participants}
    if bot is not None and bot not in names:
        raise UsageError(f"No bot named '{bot}' is in these results. {suggestion(bot, names)}")
    for tournament in tournaments:
        for match, game in store.games.scheduled(tournament, only_faults=faults):
            involved = [game.bots[fault.seat] for fault in game.record.faults] if faults else game.bots
            winners = [name for name, stats in zip(game.bots, game.record.stats, strict=True) if stats.won]
            if bot is None or (bot in involved and not (lost and bot in winners)):
                yield _line(match, game, evidence=faults)


def _line(match: ScheduledMatch, game: StoredGame, evidence: bool) -> dict[str, Any]:
    record = game.record
    return {
        "id": game.id,
        "tournament": game.tournament,
        "match": game.match_id,
        "deal": deal_id(record.key),
        "swiss_round": match.swiss_round,
        "bots": game.bots,
        "hashes": game.hashes,
        "scores": [stats.score for stats in record.stats],
        "ranks": [stats.rank for stats in record.stats],
        "rounds": record.rounds,
        "stalled_rounds": record.stalled_rounds,
        "decisions": sum(stats.decisions for stats in record.stats),
        "faults": [_fault(game, fault, evidence) for fault in record.faults],
    }


def _fault(game: StoredGame, fault: Fault, evidence: bool) -> dict[str, Any]:
    line = {"seat": fault.seat, "kind": fault.kind, "detail": fault.detail, "forfeit": fault.forfeit}
    line["replay"] = replay_command(game.id, fault.seat)
    return line | ({"request": fault.request, "reply": fault.reply, "stderr": fault.stderr} if evidence else {})
