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
_LONGEST_ID = 29


class Outcome(NamedTuple):
    """How a round and its game ended for one seat. The round's fields are None if a forfeit cut it short."""

    round_won: bool | None
    round_points: int | None  # what the round's winner scored
    won: bool
    rank: int
    score: int
    forfeit: bool  # by any seat


# The fields of a `Question`, with a row in place of the line when arrays are written.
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
        if not (decisions := write(draft, games, bot)):
            whose = f" by {bot}" if bot else ""
            raise ArenaError(f"No game that counts has a decision{whose}, so nothing was written.")
        os.replace(draft, file)
    return decisions


def _seats(game: StoredGame, bot: str | None) -> list[int]:
    return [seat for seat, name in enumerate(game.bots) if bot in (None, name)]


def _observations(replay: Replay, seats: list[int]) -> Iterator[Decision]:
    engine = replay.engine
    observer = Observer(replay.engine)
    return ((number, engine.rounds, engine.seat, observer.asked(), move) for number, move in replay.turns(seats))


def _rounds(replay: Replay, decisions: Iterator[Decision]) -> Iterator[tuple[list[Decision], dict[int, Outcome]]]:
    """Group a replay's decisions by round, with each seat's outcome. A forfeit is no decision."""
    for _, group in groupby(decisions, itemgetter(_ROUND)):
        if asked := [decision for decision in group if decision[_MOVE] != FORFEIT]:
            yield asked, _outcomes(replay, asked[-1][_SEAT])


def _outcomes(replay: Replay, last_seat: int) -> dict[int, Outcome]:
    # The round's last seat to choose has not moved since, so the first `round_end` in its inbox is this round's.
    events = map(orjson.loads, replay.engine.inboxes[last_seat])
    end = next((event for event in events if event["event"] == "round_end"), None)
    stats = replay.game.record.stats
    forfeit = any(each.forfeited for each in stats)
    return {
        seat: Outcome(end and end["winner"] == seat, end and end["points"], each.won, each.rank, each.score, forfeit)
        for seat, each in enumerate(stats)
    }


def _write_lines(draft: Path, games: Iterable[StoredGame], bot: str | None) -> int:
    decisions = 0
    with draft.open("wb") as out:
        for game in games:
            starts = [
                orjson.dumps({"game": game.id, "seat": seat, "bot": name})[:-1] for seat, name in enumerate(game.bots)
            ]
            replay = Replay(game)
            for asked, outcomes in _rounds(replay, replay.questions(_seats(game, bot))):
                ends = {seat: orjson.dumps(outcome._asdict())[1:] for seat, outcome in outcomes.items()}
                out.writelines(
                    b'%b,"move":%d,"round":%d,"message":%b,"reply":%b,%b\n'
                    % (starts[seat], number, current, line[:-1], orjson.dumps(reply_of(move, line)), ends[seat])
                    for number, current, seat, line, move in asked
                )
                decisions += len(asked)
    return decisions


# While the games are read, each group of arrays goes to a scratch file, a row at a time.
_SEEN = np.dtype([("observation", "u1", Encoder.SIZE), ("action_mask", "i1", len(Encoder.ACTIONS))])
_FACTS = np.dtype(
    [
        *(("action", "u1"), ("game", "<i4"), ("seat", "u1"), ("bot", "<i4"), ("move", "<i4"), ("round", "<i4")),
        *(("round_won", "?"), ("round_points", "<i4"), ("won", "?"), ("rank", "u1"), ("score", "<i4")),
        ("forfeit", "?"),
    ]
)
_pack_facts = struct.Struct("<" + "".join(_FACTS[name].char for name in _FACTS.names or ())).pack
_IDS = np.dtype([("games", f"<U{_LONGEST_ID}")])


def _write_arrays(draft: Path, games: Iterable[StoredGame], bot: str | None) -> int:
    bots: dict[str, int] = {}
    decisions = 0
    with (
        draft.with_name("seen").open("w+b") as seen,
        draft.with_name("facts").open("w+b") as facts,
        draft.with_name("ids").open("w+b") as ids,
    ):
        for index, game in enumerate(games):
            ids.write(np.array([(game.id,)], _IDS).tobytes())
            replay = Replay(game)
            numbers = [bots.setdefault(name, len(bots)) for name in game.bots]
            for asked, outcomes in _rounds(replay, _observations(replay, _seats(game, bot))):
                ends = {seat: [value or 0 for value in outcome] for seat, outcome in outcomes.items()}
                seen.write(b"".join(map(itemgetter(_SHOWN), asked)))
                facts.writelines(
                    _pack_facts(ACTION_OF[move], index, seat, numbers[seat], number, current, *ends[seat])
                    for number, current, seat, _, move in asked
                )
                decisions += len(asked)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for rows, layout in ((seen, _SEEN), (facts, _FACTS), (ids, _IDS)):
                for name in layout.names or ():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        _copy_column(rows, layout, name, member)
            with archive.open("bots.npy", "w") as member:
                np.save(member, np.array(list(bots), str))
    return decisions


def _copy_column(rows: IO[bytes], layout: np.dtype[Any], name: str, member: IO[bytes]) -> None:
    """Write one field of a scratch file's rows as an .npy file."""
    shape = (rows.seek(0, os.SEEK_END) // layout.itemsize, *layout[name].shape)
    header = {"descr": layout[name].base.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(member, header)
    rows.seek(0)
    while some := rows.read(_ROWS_AT_ONCE * layout.itemsize):
        member.write(np.frombuffer(some, layout)[name].tobytes())
