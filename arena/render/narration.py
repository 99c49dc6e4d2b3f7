"""Events as coloured sentences. A card's letter always says its colour too."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from arena.model.record import Fault, StoredGame
from arena.referee.replay import Replay, open_view
from arena.render.wording import replay_command
from arena.text import clip, count, escape_controls
from arena.uno.cards import WILD_DRAW_FOUR, Card
from arena.uno.events import Event

COLOR_NAMES = {"R": "red", "Y": "yellow", "G": "green", "B": "blue"}

_STYLES = {
    "R": "bold bright_white on red",
    "Y": "bold black on bright_yellow",
    "G": "bold black on green",
    "B": "bold bright_white on blue",
    "W": "bold black on bright_white",
}
_REASONS = {"turn": "", "penalty": " as a penalty", "challenge": " after the challenge", "uno": " for not calling UNO"}


def cards_text(cards: Iterable[Card]) -> Text:
    """Cards side by side."""
    return Text(" ").join(Text(card, _STYLES[card[0]]) for card in cards)


def color_text(color: str) -> Text:
    """A colour's name, in that colour."""
    return Text(COLOR_NAMES[color], _STYLES[color])


class Narrator:
    """Tells one game, from the events of one seat or from open ones. `names` go by seat."""

    def __init__(self, names: Sequence[str]) -> None:
        distinct = len(set(names)) == len(names)
        self.names = [escape_controls(name if distinct else f"{name} (seat {seat})") for seat, name in enumerate(names)]
        self.hands: dict[int, list[Card]] = {}  # those that the events have shown
        self._own_seat = 0
        self._color = ""

    def tell(self, event: Event) -> Text | None:
        """The line or lines for an event, if it needs any."""
        kind = event["event"]
        if kind == "game_start":
            self._own_seat = event["seat"]
            return None
        if kind in ("round_start", "round_end", "game_end"):
            tellers = {"round_start": self._round_start, "round_end": self._round_end, "game_end": self._game_end}
            return tellers[kind](event)
        if kind == "reshuffle":
            return Text(f"  {count(event['count'], 'discard')} shuffled and put beneath the pile", "dim")
        return Text.assemble("  ", (self.names[event["seat"]], "bold"), " ", *self._deed(event))

    def _deed(self, event: Event) -> list[str | Text]:
        kind, seat = event["event"], event["seat"]
        if kind == "play":
            return self._play(event)
        if kind == "draw":
            self.hands.get(seat, []).extend(event.get("cards", ()))
            drawn = cards_text(event["cards"]) if "cards" in event else count(event["count"], "card")
            return ["draws ", drawn, _REASONS[event["reason"]]]
        if kind == "color":
            self._color = event["color"]
            return ["names ", color_text(event["color"])]
        if kind == "challenge":
            verdict = Text("it was a bluff" if event["guilty"] else "it was honest", "bold magenta")
            shown: list[str | Text] = [", from ", cards_text(event["hand"])] if "hand" in event else []
            return [f"challenges {self.names[event['against']]}: ", verdict, *shown]
        if kind == "catch":
            return [Text(f"catches {self.names[event['against']]} without a UNO call", "bold magenta")]
        return [Text("forfeits", "bold red") if kind == "forfeit" else "passes" if kind == "pass" else "is skipped"]

    def _play(self, event: Event) -> list[str | Text]:
        card, hand = event["card"], self.hands.get(event["seat"])
        words: list[str | Text] = ["plays ", cards_text([card])]
        words += [" and names ", color_text(event["color"])] if "color" in event else []
        if card == WILD_DRAW_FOUR and any(held[0] == self._color for held in hand or ()):
            words.append(Text(f" while holding {COLOR_NAMES[self._color]}", "magenta"))
        words += [Text(" UNO!", "bold magenta")] if event.get("uno") else []
        self._color = event.get("color", card[0])
        if hand:
            hand.remove(card)
            words += [Text("   keeps ", "dim"), cards_text(hand)] if hand else []
        return words

    def _round_start(self, event: Event) -> Text:
        dealt = enumerate(event["hands"]) if "hands" in event else [(self._own_seat, event["hand"])]
        self.hands, self._color = {seat: list(hand) for seat, hand in dealt}, event["top"][0]
        dealer = f": {self.names[event['dealer']]} deals and turns up "
        lines = [Text.assemble((f"\nRound {event['round']}", "bold underline"), dealer, cards_text([event["top"]]))]
        lines += [Text.assemble(f"  {self.names[seat]} holds ", cards_text(hand)) for seat, hand in self.hands.items()]
        return Text("\n").join(lines)

    def _round_end(self, event: Event) -> Text:
        how = "has the lowest hand of a stalled round" if event["stalled"] else "goes out"
        lines = [Text(f"  {self.names[event['winner']]} {how} and scores {event['points']}", "bold")]
        for name, hand in zip(self.names, event["hands"], strict=True):
            lines += [Text.assemble(f"  {name} is left with ", cards_text(hand))] if hand else []
        scores = ", ".join(f"{name} {score}" for name, score in zip(self.names, event["scores"], strict=True))
        return Text("\n").join([*lines, Text(f"  Scores: {scores}")])

    def _game_end(self, event: Event) -> Text:
        places = sorted(zip(event["ranks"], self.names, event["scores"], strict=True))
        lines = [Text(f"  {rank}. {name}: {count(score, 'point')}") for rank, name, score in places]
        return Text("\n").join([Text("\nResult", "bold underline"), *lines])


def account(game: StoredGame, seat: int | None, results: Path, logs: Sequence[tuple[int, str]] = ()) -> Iterator[Text]:
    """A stored game from beginning to end, as one seat saw it or with all cards open, and then its faults.

    `logs` has a seat and its stderr for each of that seat's moves, in order.
    """
    narrator = Narrator(game.bots)
    seats = ", ".join(f"seat {number}: {name}" for number, name in enumerate(game.bots))
    yield Text(escape_controls(f"Game {game.id} of {game.tournament}. {seats[:1].upper()}{seats[1:]}."), "bold")
    replay, unshown = Replay(game), deque(logs)
    for events, _ in replay.steps():
        for views in events:
            if line := narrator.tell(open_view(views) if seat is None else views[seat]):
                yield line
        if unshown and unshown[0][0] == replay.engine.seat:
            yield from (Text(f"      stderr | {line}", "cyan") for line in unshown.popleft()[1].splitlines())
    for fault in game.record.faults:
        own = seat in (None, fault.seat)  # the evidence shows the bot's cards
        yield fault_text(narrator.names[fault.seat], fault, evidence=own)
        yield Text(f"  To see what it was sent in this game: {replay_command(game.id, fault.seat, results)}", "dim")


def fault_text(name: str, fault: Fault, evidence: bool = True) -> Text:
    """A fault, what to change, and what the bot was asked, replied and logged."""
    late = "" if fault.forfeit else " after its last question, so the result stands"
    text = Text.assemble((f"\n{name}: {fault.kind}{late}. ", "bold red"), escape_controls(fault.detail))
    parts = (("Request", clip(fault.request, 1500)), ("Reply", fault.reply), ("Stderr", fault.stderr))
    for title, content in parts if evidence else ():
        if content:
            text.append(f"\n  {title}: ", "bold").append(escape_controls(content).replace("\n", "\n    "))
    return text
