"""Games as `arena games` lists them, and finding one by its id."""

import re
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
    store: Store, tournaments: Sequence[Tournament], bot: str | None, faults: bool
) -> Iterator[dict[str, Any]]:
    """The games that count, in schedule order. With `faults`, only those that have one (by `bot`), with evidence."""
    names = {participant.bot.name: None for tournament in tournaments for participant in tournament.participants}
    if bot is not None and bot not in names:
        raise UsageError(f"No bot named '{bot}' is in these results. {suggestion(bot, names)}")
    for tournament in tournaments:
        for slot, game in store.games.scheduled(tournament, only_faults=faults):
            involved = [game.bots[fault.seat] for fault in game.record.faults] if faults else game.bots
            if bot is None or bot in involved:
                yield _line(slot, game, evidence=faults)


def find_game(store: Store, game_id: str) -> StoredGame:
    """The game with this id, superseded or not. The part before the dash may be cut short."""
    parts = re.fullmatch(r"([0-9a-f]{1,16})-([0-9]{1,12})", game_id.strip().strip('"').lower())
    found = store.games.find(parts[1], int(parts[2])) if parts else []
    if len(found) > 1:
        raise UsageError(f"{len(found)} games have an id like '{game_id}'. Give more of it.")
    if not found:
        raise UsageError(
            f"No game has the id '{game_id}'. Ids look like 3f9a1c2b7d4e5f60-17; `arena games` lists them."
        )
    return found[0]


def _line(slot: ScheduledMatch, game: StoredGame, evidence: bool) -> dict[str, Any]:
    record = game.record
    return {
        "id": game.id,
        "tournament": game.tournament,
        "match": game.match_id,
        "deal": deal_id(record.key),
        "swiss_round": slot.swiss_round,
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
