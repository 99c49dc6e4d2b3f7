"""Who sits where in each game of a match."""

# The orders around the table, one for each deal in turn, found by search. Over one line, each bot follows each other
# exactly once. No such line exists at 4 or 6 seats, so there each follows each other twice.
_LINES = {
    2: "01",
    3: "012 210",
    4: "0123 2103 1302 1203 0231 3201",
    5: "01234 20314 41302 32104",
    6: "012345 053142 510243 215403 504132 413052 012534 215430 142035 231045",
    7: "0123456 2504136 2461530 5403216 3105264 5142063",
    8: "01234567 51472063 71304625 15402736 43176052 16503742 64107532",
    9: "012345678 052186374 248571306 170283546 382760415 265087314 581643207 036847251",
    10: "0123456789 7584026913 8539241706 9725163804 1059462873 5714860329 7618209354 0815279643 8365074219",
}
_ORDERS = {seats: [tuple(map(int, order)) for order in line.split()] for seats, line in _LINES.items()}


def seating(seats: int, deal: int, rotation: int) -> tuple[int, ...]:
    """For each seat, the index into the match's bots of the bot who sits there. `deal` counts from 0.

    The rotations of a deal are the cyclic shifts of one order. The shift also moves on with the deal, so that one
    rotation takes each bot to every seat. At most one bot keeps its seat from one deal to the next.
    """
    orders = _ORDERS[seats]
    order = orders[deal % len(orders)]
    shift = (deal + rotation) % seats
    return order[shift:] + order[:shift]
