"""Play a Swiss tournament with made-up results that never vary."""

import zlib

from arena.tournament.formats.swiss_pairing import pair
from arena.tournament.formats.swiss_points import SwissRound, match_points


def field(size):
    return [f"bot{number}" for number in range(size)]


def play(size, seats, swiss_rounds, salt="salt"):
    history = []
    for number in range(swiss_rounds):
        pairing = pair(field(size), seats, history, salt)
        points = {}
        for table in pairing.tables:
            points |= match_points(table, [zlib.crc32(f"{salt}{number}{bot}".encode()) % 7 for bot in table])
        history.append(SwissRound(pairing, points))
    return history
