"""`arena dataset`: stored decisions as JSON lines or numpy arrays. Memory holds one round at a time."""

import os
import struct
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any, Final, NamedTuple

import numpy as np
import orjson

from arena.errors import ArenaError
from arena.model.record import StoredGame
from arena.referee.replay import Replay, reply_of
from arena.training.encoder import Encoder
from arena.training.observer import ACTION_OF, Observer
from arena.uno.moves import FORFEIT, Move

_ROWS_AT_ONCE = 4096
_LONGEST_ID = 29  # characters in the id of a game


class Outcome(NamedTuple):
    """How a round and its game ended for one seat. The round's fields are None if a forfeit cut it short."""

    round_won: bool | None
    round_points: int | None  # what the round's winner scored
    won: bool
    rank: int
    score: int
    forfeit: bool  # by any seat


# A decision has the fields of a `Question`: the move's number, the round, the seat, what it was shown, and the move.
# What it was shown is a line, or a row when arrays are written. A plain tuple is quicker to make than a named one.
Decision = tuple[int, int, int, Any, Move]
_ROUND: Final = 1
_SEAT: Final = 2
_SHOWN: Final = 3
_MOVE: Final = 4


def write_dataset(file: Path, games: Iterable[StoredGame], bot: str | None) -> int:
    """Write the decisions of one bot, or of all, and return their number. The file appears whole or not at all."""
    write = _write_arrays if file.suffix.lower() == ".npz" else _write_lines
    with tempfile.TemporaryDirectory(prefix=".dataset-", dir=file.parent) as scratch:
        draft = Path(scratch, "draft")
        decisions = write(draft, games, bot)
        if not decisions:
            whose = f" by {bot}" if bot else ""
            raise ArenaError(f"No game that counts has a decision{whose}, so nothing was written.")
        os.replace(draft, file)
    return decisions


def _seats_of(game: StoredGame, bot: str | None) -> list[int]:
    """The seats of the bot with this name, or every seat if `bot` is None."""
    return [seat for seat, name in enumerate(game.bots) if bot in (None, name)]


def _observations(replay: Replay, seats: list[int]) -> Iterator[Decision]:
    """The decisions of some seats, each with the row that a learner would be shown."""
    engine = replay.engine
    observer = Observer(engine)
    return ((number, engine.rounds, engine.seat, observer.asked(), move) for number, move in replay.turns(seats))


def _rounds(replay: Replay, decisions: Iterator[Decision]) -> Iterator[tuple[list[Decision], dict[int, Outcome]]]:
    """Group a replay's decisions by round, with each seat's outcome. A forfeit is no decision."""
    for _, group in groupby(decisions, itemgetter(_ROUND)):
        in_round = [decision for decision in group if decision[_MOVE] != FORFEIT]
        if in_round:
            last_seat = in_round[-1][_SEAT]
            yield in_round, _outcomes(replay, last_seat)


def _outcomes(replay: Replay, last_seat: int) -> dict[int, Outcome]:
    """Each seat's outcome of the round that the replay has just left, in which `last_seat` made the last decision."""
    # That seat has not moved since, so the first `round_end` in its inbox is this round's.
    events = map(orjson.loads, replay.engine.inboxes[last_seat])
    round_end = next((event for event in events if event["event"] == "round_end"), None)
    all_stats = replay.game.record.stats
    forfeit = any(stats.forfeited for stats in all_stats)
    outcomes = {}
    for seat, stats in enumerate(all_stats):
        round_won = round_end["winner"] == seat if round_end else None
        round_points = round_end["points"] if round_end else None
        outcomes[seat] = Outcome(round_won, round_points, stats.won, stats.rank, stats.score, forfeit)
    return outcomes


def _write_lines(draft: Path, games: Iterable[StoredGame], bot: str | None) -> int:
    """Write a line of JSON for each decision, and return their number.

    For speed, a line is joined from pieces of JSON: a head for the game and seat, the decision, and a tail for the
    outcome. A head has no closing brace, and a tail has no opening brace.
    """
    decisions = 0
    with draft.open("wb") as out:
        for game in games:
            heads = [
                orjson.dumps({"game": game.id, "seat": seat, "bot": name})[:-1] for seat, name in enumerate(game.bots)
            ]
            replay = Replay(game)
            questions = replay.questions(_seats_of(game, bot))
            for in_round, outcomes in _rounds(replay, questions):
                tails = {seat: orjson.dumps(outcome._asdict())[1:] for seat, outcome in outcomes.items()}
                out.writelines(
                    b'%b,"move":%d,"round":%d,"message":%b,"reply":%b,%b\n'
                    % (heads[seat], number, round_number, line[:-1], orjson.dumps(reply_of(move, line)), tails[seat])
                    for number, round_number, seat, line, move in in_round
                )
                decisions += len(in_round)
    return decisions


# While the games are read, each group of arrays goes to a scratch file, a row at a time.
_SEEN = np.dtype([("observation", "u1", Encoder.SIZE), ("action_mask", "i1", len(Encoder.ACTIONS))])
_FACTS = np.dtype(
    [
        ("action", "u1"),
        ("game", "<i4"),
        ("seat", "u1"),
        ("bot", "<i4"),
        ("move", "<i4"),
        ("round", "<i4"),
        # The rest are the fields of `Outcome`, in its order.
        ("round_won", "?"),
        ("round_points", "<i4"),
        ("won", "?"),
        ("rank", "u1"),
        ("score", "<i4"),
        ("forfeit", "?"),
    ]
)
_FACTS_FORMAT = "<" + "".join(_FACTS[name].char for name in _FACTS.names or ())  # the same layout, for `struct`
_pack_facts = struct.Struct(_FACTS_FORMAT).pack
_IDS = np.dtype([("games", f"<U{_LONGEST_ID}")])


def _write_arrays(draft: Path, games: Iterable[StoredGame], bot: str | None) -> int:
    """Write the decisions as the arrays of an .npz file, and return their number."""
    bot_numbers: dict[str, int] = {}  # by name, in order of first appearance
    decisions = 0
    with (
        draft.with_name("seen").open("w+b") as seen,
        draft.with_name("facts").open("w+b") as facts,
        draft.with_name("ids").open("w+b") as ids,
    ):
        for game_index, game in enumerate(games):
            ids.write(np.array([(game.id,)], _IDS).tobytes())
            replay = Replay(game)
            bot_in_seat = [bot_numbers.setdefault(name, len(bot_numbers)) for name in game.bots]
            observations = _observations(replay, _seats_of(game, bot))
            for in_round, outcomes in _rounds(replay, observations):
                # An array cannot hold None, so 0 stands for it.
                tails = {seat: [value or 0 for value in outcome] for seat, outcome in outcomes.items()}
                seen.write(b"".join(map(itemgetter(_SHOWN), in_round)))
                facts.writelines(
                    _pack_facts(
                        ACTION_OF[move], game_index, seat, bot_in_seat[seat], number, round_number, *tails[seat]
                    )
                    for number, round_number, seat, _, move in in_round
                )
                decisions += len(in_round)
        _write_archive(draft, [(seen, _SEEN), (facts, _FACTS), (ids, _IDS)], list(bot_numbers))
    return decisions


def _write_archive(file: Path, scratch_files: list[tuple[IO[bytes], np.dtype[Any]]], bot_names: list[str]) -> None:
    """Write an .npz file with an array for each field of each scratch file's layout, and one for the bots' names."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for rows, layout in scratch_files:
            for name in layout.names or ():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    _copy_column(rows, layout, name, member)
        with archive.open("bots.npy", "w") as member:
            np.save(member, np.array(bot_names, str))


def _copy_column(rows: IO[bytes], layout: np.dtype[Any], name: str, member: IO[bytes]) -> None:
    """Write one field of a scratch file's rows as an .npy file."""
    file_bytes = rows.seek(0, os.SEEK_END)
    row_count = file_bytes // layout.itemsize
    shape = (row_count, *layout[name].shape)
    header = {"descr": layout[name].base.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(member, header)
    rows.seek(0)
    while chunk := rows.read(_ROWS_AT_ONCE * layout.itemsize):
        member.write(np.frombuffer(chunk, layout)[name].tobytes())
