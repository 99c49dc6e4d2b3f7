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

_GAMES_PER_CHUNK = 500  # whose luck is looked up together


@dataclass(frozen=True)
class GameFilter:
    """Which games to list, and what to add to each."""

    bot: str | None = None
    faults: bool = False  # only games with a fault (by `bot`), with the evidence
    lost: bool = False  # only games that `bot` did not win
    superseded: bool = False  # also games that no longer count
    times: bool = False  # add when each game was played
    luck: bool = False  # add each seat's luck

    def accepts(self, game: StoredGame) -> bool:
        candidates = [game.bots[fault.seat] for fault in game.record.faults] if self.faults else game.bots
        if self.bot is None:
            return bool(candidates)
        if self.bot not in candidates:
            return False
        winners = [name for name, stats in zip(game.bots, game.record.stats, strict=True) if stats.won]
        return not (self.lost and self.bot in winners)


def list_games(store: Store, tournaments: Sequence[Tournament], wanted: GameFilter) -> Iterator[dict[str, Any]]:
    """Yield a JSON line for each game of each tournament: in schedule order, and then any that no longer count."""
    for tournament in tournaments:
        yield from _scheduled_lines(store, tournament, wanted)
        if wanted.superseded:
            yield from _superseded_lines(store, store.games.superseded(tournament), wanted, rejudged=False)
            yield from _superseded_lines(store, store.games.rejudged(tournament), wanted, rejudged=True)


def _scheduled_lines(store: Store, tournament: Tournament, wanted: GameFilter) -> Iterator[dict[str, Any]]:
    round_key = "knockout_round" if FORMATS[tournament.settings.format].eliminates else "swiss_round"
    status_fields = {}
    if wanted.superseded:
        status_fields = {"counts": tournament.in_file or tournament.is_fixed, "rejudged": False}
    scheduled = store.games.scheduled(tournament, wanted.faults, wanted.bot)
    for (match, _), chunk in groupby(scheduled, _chunk_of):
        games = [game for _, game in chunk if wanted.accepts(game)]
        luck_by_game = _luck_fields(store, games, match) if wanted.luck else [{}] * len(games)
        for game, luck_fields in zip(games, luck_by_game, strict=True):
            yield _game_line(game, wanted) | {round_key: match.pairing_round} | status_fields | luck_fields


def _chunk_of(scheduled_game: tuple[ScheduledMatch, StoredGame]) -> tuple[ScheduledMatch, int]:
    match, game = scheduled_game
    return match, game.record.number // _GAMES_PER_CHUNK


def _superseded_lines(
    store: Store, games: Iterable[StoredGame], wanted: GameFilter, rejudged: bool
) -> Iterator[dict[str, Any]]:
    for game in filter(wanted.accepts, games):
        line = _game_line(game, wanted) | {"counts": False, "rejudged": rejudged}
        if wanted.luck:
            [luck_fields] = _luck_fields(store, [game], None)
            line |= luck_fields
        yield line


def _luck_fields(store: Store, games: Sequence[StoredGame], match: ScheduledMatch | None) -> list[dict[str, Any]]:
    """The fields on luck, for each of some games. Luck is cached only for the games of a `match` in the schedule."""
    from arena.tournament.luck import match_luck, seat_luck  # numpy is slow to import

    cached = {}
    if match and games:
        cached = match_luck(store, games[0].rules, match, {game.record.number for game in games})
    luck_by_game = (cached.get(game.record.number) or seat_luck(game.record, game.rules) for game in games)
    return [{"luck": luck.points, "adjusted_wins": luck.adjusted_wins} for luck in luck_by_game]


def games_table(lines: Iterable[dict[str, Any]]) -> Iterator[str]:
    """A line of text for each game, under a header. The columns have fixed widths, so no game need be held back."""
    for index, line in enumerate(lines):
        time = f"{line['played_at'] or '-':<25}  " if "played_at" in line else ""
        if index == 0:
            time_header = "Played".ljust(len(time)) if time else ""
            yield f"{'Game':<22}  {'Tournament':<16}  {time_header}Result"
        yield f"{line['id']:<22}  {one_line(line['tournament']):<16}  {time}{_result_cell(line)}"


def _result_cell(line: dict[str, Any]) -> str:
    """Each bot's score with its fault or else its luck, best first, and then a note if the game does not count."""
    notes = {seat: f" (luck {points:+.0f})" for seat, points in enumerate(line.get("luck", ()))}
    notes |= {fault["seat"]: f" ({fault['kind']})" for fault in line["faults"]}
    best_first = sorted(range(len(line["bots"])), key=lambda seat: line["ranks"][seat])
    scores = (f"{line['bots'][seat]} {line['scores'][seat]}{notes.get(seat, '')}" for seat in best_first)
    cell = one_line(", ".join(scores))
    if line.get("counts", True):
        return cell
    return f"{cell} [rejudged]" if line["rejudged"] else f"{cell} [no longer counts]"


def replay_json(game: StoredGame, seat: int | None, only_round: int | None) -> dict[str, Any]:
    """A game's line, with the moves and events of one round or of all, as one seat saw them or with all cards open."""
    line = _game_line(game, GameFilter())
    del line["swiss_round"]
    faults = []
    for fault in game.record.faults:
        if seat in (None, fault.seat):
            faults.append(_fault_json(game, fault, evidence=True))
        else:  # the details of another seat's fault can name a hidden card
            faults.append({"seat": fault.seat, "kind": fault.kind, "forfeit": fault.forfeit})
    return line | {
        "faults": faults,
        "rules": game.rules.model_dump(),
        "seat": seat,
        "moves": [move for move in _moves_json(game, seat) if only_round in (None, move["round"])],
        "events": [event for event in _events_json(game, seat) if only_round in (None, event["round"])],
    }


def _moves_json(game: StoredGame, seat: int | None) -> Iterator[dict[str, Any]]:
    seats = None if seat is None else [seat]
    for question in Replay(game).questions(seats):
        reply = None if question.move == FORFEIT else reply_of(question.move, question.line)
        yield {"move": question.number, "round": question.round, "seat": question.seat, "reply": reply}


def _events_json(game: StoredGame, seat: int | None) -> Iterator[dict[str, Any]]:
    for event, round_number, move_number, _ in viewed(game, seat):
        if event["event"] != "game_start":
            numbered = event | {"round": round_number}
            if move_number:
                numbered["move"] = move_number
            yield numbered


def _game_line(game: StoredGame, wanted: GameFilter) -> dict[str, Any]:
    record = game.record
    line: dict[str, Any] = {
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
        "faults": [_fault_json(game, fault, evidence=wanted.faults) for fault in record.faults],
    }
    if wanted.times:
        line["played_at"] = iso_time(game.played_at)
    return line


def _fault_json(game: StoredGame, fault: Fault, evidence: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "seat": fault.seat,
        "kind": fault.kind,
        "detail": fault.detail,
        "forfeit": fault.forfeit,
        "replay": replay_command(game.id, fault.seat),
    }
    if evidence:
        fields |= {"request": fault.request, "reply": fault.reply, "stderr": fault.stderr}
    return fields
