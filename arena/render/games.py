"""Games as `arena games` lists them, and one game as `arena replay` gives it in JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from arena.model.match import deal_id
from arena.model.record import Fault, StoredGame
from arena.model.tournament import ScheduledMatch, Tournament
from arena.referee.replay import Replay, reply_of, viewed
from arena.render.wording import replay_command
from arena.store import Store
from arena.text import one_line
from arena.times import iso_time
from arena.tournament.formats import FORMATS
from arena.uno.moves import FORFEIT

_GAMES_AT_ONCE = 500


@dataclass(frozen=True)
class GameFilter:
    """Which games to list, and what to add to each."""

    bot: str | None = None
    faults: bool = False  # only games with a fault (by `bot`), with the evidence
    lost: bool = False  # only games that `bot` did not win
    superseded: bool = False  # also games that no longer count
    times: bool = False
    luck: bool = False

    def accepts(self, game: StoredGame) -> bool:
        involved = [game.bots[fault.seat] for fault in game.record.faults] if self.faults else game.bots
        winners = [name for name, stats in zip(game.bots, game.record.stats, strict=True) if stats.won]
        return bool(involved) if self.bot is None else self.bot in involved and not (self.lost and self.bot in winners)


def list_games(store: Store, tournaments: Sequence[Tournament], wanted: GameFilter) -> Iterator[dict[str, Any]]:
    """Each tournament's games in schedule order, and then any that no longer count."""
    for tournament in tournaments:
        counts = {"counts": tournament.in_file or tournament.is_fixed, "rejudged": False} if wanted.superseded else {}
        scheduled = store.games.scheduled(tournament, wanted.faults, wanted.bot)
        for (match, _), some in groupby(scheduled, lambda pair: (pair[0], pair[1].record.number // _GAMES_AT_ONCE)):
            games = [game for _, game in some if wanted.accepts(game)]
            luck = _luck(store, games, match) if wanted.luck else [{}] * len(games)
            round_key = "knockout_round" if FORMATS[tournament.settings.format].eliminates else "swiss_round"
            for game, more in zip(games, luck, strict=True):
                yield _line(game, wanted) | {round_key: match.pairing_round} | counts | more
        if wanted.superseded:
            for old, rejudged in (store.games.superseded(tournament), False), (store.games.rejudged(tournament), True):
                for game in filter(wanted.accepts, old):
                    [more] = _luck(store, [game], None) if wanted.luck else [{}]
                    yield _line(game, wanted) | {"counts": False, "rejudged": rejudged} | more


def _luck(store: Store, games: Sequence[StoredGame], match: ScheduledMatch | None) -> list[dict[str, Any]]:
    """The luck of some games. It is cached only for those of a `match` in the schedule."""
    from arena.tournament.luck import match_luck, seat_luck  # numpy is slow to import

    cached = match_luck(store, games[0].rules, match, {game.record.number for game in games}) if match and games else {}
    found = (cached.get(game.record.number) or seat_luck(game.record, game.rules) for game in games)
    return [{"luck": luck.points, "adjusted_wins": luck.adjusted_wins} for luck in found]


def games_table(lines: Iterable[dict[str, Any]]) -> Iterator[str]:
    """A line of text for each game, under a header. The columns have fixed widths, so no game need be held back."""
    for number, line in enumerate(lines):
        when = f"{line['played_at'] or '-':<25}  " if "played_at" in line else ""
        if not number:
            yield f"{'Game':<22}  {'Tournament':<16}  {'Played':<{len(when)}.{len(when)}}Result"
        notes = {seat: f" (luck {points:+.0f})" for seat, points in enumerate(line.get("luck", ()))}
        notes |= {fault["seat"]: f" ({fault['kind']})" for fault in line["faults"]}
        seats = sorted(range(len(line["bots"])), key=line["ranks"].__getitem__)
        result = ", ".join(f"{line['bots'][seat]} {line['scores'][seat]}{notes.get(seat, '')}" for seat in seats)
        note = "" if line.get("counts", True) else " [rejudged]" if line["rejudged"] else " [no longer counts]"
        yield f"{line['id']:<22}  {one_line(line['tournament']):<16}  {when}{one_line(result)}{note}"


def replay_json(game: StoredGame, seat: int | None, only_round: int | None) -> dict[str, Any]:
    """A game's line, with the moves and events of one round or of all, as one seat saw them or with all cards open."""
    line = _line(game, GameFilter())
    del line["swiss_round"]
    faults = (
        _fault(game, fault, evidence=True)
        if seat in (None, fault.seat)
        else {"seat": fault.seat, "kind": fault.kind, "forfeit": fault.forfeit}
        for fault in game.record.faults
    )
    moves = (
        {"move": number, "round": current, "seat": mover, "reply": None if move == FORFEIT else reply_of(move, asked)}
        for number, current, mover, asked, move in Replay(game).questions(None if seat is None else [seat])
    )
    events = (
        event | {"round": current} | ({"move": number} if number else {})
        for event, current, number, _ in viewed(game, seat)
        if event["event"] != "game_start"
    )
    return line | {
        "faults": list(faults),
        "rules": game.rules.model_dump(),
        "seat": seat,
        "moves": [move for move in moves if only_round in (None, move["round"])],
        "events": [event for event in events if only_round in (None, event["round"])],
    }


def _line(game: StoredGame, wanted: GameFilter) -> dict[str, Any]:
    record = game.record
    return {
        "id": game.id,
        "tournament": game.tournament,
        "match": game.match_id,
        "deal": deal_id(record.key),
        "swiss_round": None,
        "bots": game.bots,
        "hashes": game.hashes,
        "scores": [stats.score for stats in record.stats],
        "ranks": [stats.rank for stats in record.stats],
        "rounds": record.rounds,
        "stalled_rounds": record.stalled_rounds,
        "decisions": sum(stats.decisions for stats in record.stats),
        "faults": [_fault(game, fault, wanted.faults) for fault in record.faults],
    } | ({"played_at": iso_time(game.played_at)} if wanted.times else {})


def _fault(game: StoredGame, fault: Fault, evidence: bool) -> dict[str, Any]:
    line = {"seat": fault.seat, "kind": fault.kind, "detail": fault.detail, "forfeit": fault.forfeit}
    line["replay"] = replay_command(game.id, fault.seat)
    return line | ({"request": fault.request, "reply": fault.reply, "stderr": fault.stderr} if evidence else {})
