"""Rebuilding a stored game from what `arena replay GAME --json` prints, which has its cards but not its secret key."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from arena.uno.cards import DECK, Card
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import FORFEIT
from arena.uno.rules import Rules


class _ReplayedDeal(Deal):
    """Shuffles that give each card where the events show it. Cards that were never drawn lie at random beneath."""

    def __init__(self, key: bytes, events: Sequence[Mapping[str, Any]]) -> None:
        super().__init__(key)
        self._taken: dict[int, list[Card]] = {}  # by round: the cards in the order in which they left the pile
        self._starts: dict[int, list[int]] = {}  # by round: where each reshuffle's cards start in that list
        for event in events:
            round_number = event["round"]
            if event["event"] == "round_start":
                dealt = [card for hand in event["hands"] for card in hand]
                self._taken[round_number] = [*dealt, event["top"]]
                self._starts[round_number] = [len(DECK)]
            elif event["event"] == "draw":
                self._taken[round_number] += event["cards"]
            elif event["event"] == "reshuffle":
                starts = self._starts[round_number]
                starts.append(starts[-1] + event["count"])

    def deck(self, round_number: int) -> list[Card]:
        taken_from_deck = self._taken.get(round_number, [])[: len(DECK)]
        return _with_on_top(super().deck(round_number), taken_from_deck)

    def reshuffle(self, discards: Sequence[Card], round_number: int, nth: int) -> list[Card]:
        shuffled = super().reshuffle(discards, round_number, nth)
        starts = self._starts.get(round_number, [])
        if nth >= len(starts):  # the stored game had no such reshuffle
            return shuffled
        return _with_on_top(shuffled, self._taken[round_number][starts[nth - 1] : starts[nth]])


def _with_on_top(cards: list[Card], first_drawn: list[Card]) -> list[Card]:
    """The pile `cards`, rearranged so that `first_drawn` come off its top in order. This changes the given list."""
    on_top = []
    for card in first_drawn:
        if card in cards:  # the discards can differ, once a move departs from the stored game
            cards.remove(card)
            on_top.append(card)
    return cards + on_top[::-1]


def engine_before(replay: Mapping[str, Any], move: int) -> Engine:
    """The game as it stood when the move with this number was asked for. Raises ValueError."""
    if not isinstance(replay, Mapping) or not {"id", "bots", "rules", "moves", "events"} <= replay.keys():
        raise ValueError("a replay is the dict that json.load() makes of what `arena replay GAME --json` prints")
    moves = replay["moves"]
    events = replay["events"]
    if replay.get("seat") is not None or len(moves) < replay["decisions"]:
        raise ValueError("the replay must have the whole game and all cards: leave out --seat and --round")
    if not 1 <= move <= len(moves):
        raise ValueError(f"the game has moves 1 to {len(moves)}, and no move {move}")
    opening_forfeits = takewhile(lambda event: event["event"] == "forfeit", events)
    absent = [event["seat"] for event in opening_forfeits]
    deal = _ReplayedDeal(replay["id"].encode(), events)
    engine = Engine(len(replay["bots"]), Rules.model_validate(replay["rules"]), deal, absent)
    for earlier_move in moves[: move - 1]:
        reply = earlier_move["reply"]
        engine.apply(FORFEIT if reply is None else engine.legal_move(reply))
    return engine
