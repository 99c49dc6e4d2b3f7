"""Playouts in Python and in C, beside RLCard's bare UNO game: `python -m benchmarks.playouts`.

All three play two-seat rounds from the deal to the end. A playout's time includes choosing its moves and copying its
position. RLCard's includes its deal, and leaves out the choosing.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from arena.uno import Game, Position
from benchmarks.parts import rlcard_game

TURNS, DEALS = 5, 5000
HERE = Path(__file__).parent


class Counting(Position):
    moves_made = 0

    def _apply(self, seat, move):
        Counting.moves_made += 1
        super()._apply(seat, move)


def in_python(positions, moves):
    began = time.perf_counter()
    for position in positions:
        position.playout()
    return (time.perf_counter() - began) / moves


def main():
    positions = [Game(2, seed).position() for seed in range(DEALS)]
    for position in positions:
        Counting.of_fields(**vars(position)).playout()
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "playouts")
        subprocess.run(
            ["cc", "-O2", "-I", HERE.parent / "bots/searcher", "-o", program, HERE / "playouts.c"], check=True
        )
        turns = [
            (rlcard_game(), in_python(positions, Counting.moves_made), float(subprocess.check_output([program])))
            for _ in range(TURNS)
        ]
    for column, name in enumerate(("RLCard's bare game", "a Python playout", "a C playout")):
        rate = statistics.median(1 / turn[column] for turn in turns)
        low, *_, high = ratios = sorted(turn[0] / turn[column] for turn in turns)
        print(f"{name}: {rate:,.0f} moves/s, {ratios[TURNS // 2]:.1f} times RLCard's ({low:.1f} to {high:.1f})")


if __name__ == "__main__":
    main()
