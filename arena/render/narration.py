"""Describing games and faults in coloured sentences. Cards keep their colour's letter, so plain text works too."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.text import Text

from arena.model.record import Fault, StoredGame
from arena.referee.replay import viewed
from arena.render.wording import replay_command
from arena.text import clip, count, escape_controls
from arena.uno.cards import Card
from arena.uno.events import Event
from arena.uno.rules import Rules
from arena.uno.table import Table

COLOR_NAMES = {"R": "red", "Y": "yellow", "G": "green", "B": "blue"}

_STYLES = {
    "R": "bold bright_white on red",
    "Y": "bold black on bright_yellow",
    "G": "bold black on green",
    "B": "bold bright_white on blue",
    "W": "bold black on bright_white",
}
_MISTAKE = "bold red"
_HIDDEN_FAULT = "The details are shown only with all cards open."
_REASONS = {"turn": "", "penalty": " as a penalty", "challenge": " after the challenge", "uno": " for not calling UNO"}


def cards_text(cards: Iterable[Card]) -> Text:
    """Cards side by side, each in its colour."""
    return Text(" ").join(Text(card, _STYLES[card[0]]) for card in cards)


def color_text(color: str) -> Text:
    """A colour's name, in that colour."""
    return Text(COLOR_NAMES[color], _STYLES[color])


class Narrator:
    """Describes one game, from the events of one seat or from open ones. `names` go by seat."""

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        distinct = len(set(names)) == len(names)
        self.names = [escape_controls(name if distinct else f"{name} (seat {seat})") for seat, name in enumerate(names)]
        self._table = Table(len(names), rules)

    def describe(self, event: Event) -> Text | None:
        """The text for the game's next event, or None if it needs none."""
        self._table.apply(event)
        kind = event["event"]
        if kind == "game_start":
            return None
        summaries = {"round_start": self._round_start, "round_end": self._round_end, "game_end": self._game_end}
        if kind in summaries:
            return summaries[kind](event)
        if kind == "reshuffle":
            return Text(f"  {count(event['count'], 'discard')} shuffled and put beneath the pile", "dim")
        return Text.assemble("  ", (self.names[event["seat"]], "bold"), " ", *self._action(event))

    def _action(self, event: Event) -> list[str | Text]:
        kind = event["event"]
        if kind == "play":
            return self._play(event)
        if kind == "draw":
            drawn = cards_text(event["cards"]) if "cards" in event else count(event["count"], "card")
            return ["draws ", drawn, _REASONS[event["reason"]]]
        if kind == "color":
            return ["names ", color_text(event["color"])]
        if kind == "challenge":
            verdict = Text("it was a bluff" if event["guilty"] else "it was honest", "bold magenta")
            shown: list[str | Text] = [", from ", cards_text(event["hand"])] if "hand" in event else []
            return [f"challenges {self.names[event['against']]}: ", verdict, *shown]
        if kind == "catch":
            return [Text(f"catches {self.names[event['against']]} without a UNO call", "bold magenta")]
        return [Text("forfeits", "bold red") if kind == "forfeit" else "passes" if kind == "pass" else "is skipped"]

    def _play(self, event: Event) -> list[str | Text]:
        words: list[str | Text] = ["plays ", cards_text([event["card"]])]
        words += [" and names ", color_text(event["color"])] if "color" in event else []
        if self._table.bluff:
            words.append(Text(f" while holding {COLOR_NAMES[self._table.previous_color]}", "magenta"))
        words += [Text(" UNO!", "bold magenta")] if event.get("uno") else []
        hand = self._table.hands.get(event["seat"])
        return [*words, Text("   keeps ", "dim"), cards_text(hand)] if hand else words

    def _round_start(self, event: Event) -> Text:
        hands = self._table.hands
        dealer = f": {self.names[event['dealer']]} deals and turns up "
        lines = [Text.assemble((f"\nRound {event['round']}", "bold underline"), dealer, cards_text([event["top"]]))]
        lines += [Text.assemble(f"  {self.names[seat]} holds ", cards_text(hand)) for seat, hand in hands.items()]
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


class Notes(NamedTuple):
    """What a review adds to the account of a game."""

    other_options: Mapping[int, Sequence[str]] = {}  # by move
    marks: Mapping[int, str] = {}  # by move
    endings: Sequence[str] = ()


def account(
    game: StoredGame,
    seat: int | None,
    results: Path,
    logs: Mapping[int, str] = {},
    only_round: int | None = None,
    notes: Notes = Notes(),  # noqa: B008
) -> Iterator[Text]:
    """A stored game or one of its rounds, as one seat saw it or with all cards open, and then its faults.

    `logs` has a bot's stderr, by the number of the move that it was choosing.
    """
    narrator = Narrator(game.bots, game.rules)
    seats = ", ".join(f"seat {number}: {name}" for number, name in enumerate(game.bots))
    yield Text(escape_controls(f"Game {game.id} of {game.tournament}. {seats[:1].upper()}{seats[1:]}."), "bold")
    width = len(str(len(game.record.moves)))
    indent = " " * (width + 6)
    unshown = deque(logs.items())
    forfeited_in: dict[int, int] = {}  # the round, by seat
    for event, current, number, declined_catches in viewed(game, seat):
        if event["event"] == "forfeit":
            forfeited_in[event["seat"]] = current
        line = narrator.describe(event)
        while unshown and (unshown[0][0] <= (number or 0) or event["event"] == "game_end"):
            yield from stderr_text(unshown.popleft()[1], indent)
        if not line or only_round not in (None, current):
            continue
        for move in filter(notes.marks.__contains__, declined_catches):
            yield _numbered(Text(f"      {notes.marks[move]}", _MISTAKE), move, width)
        if others := notes.other_options.get(number or 0):
            line.append(f"   (or {', '.join(others)})", "dim")
        yield _numbered(line, number, width)
        if number and number in notes.marks:
            yield Text(indent + notes.marks[number], _MISTAKE)
    for fault in game.record.faults:
        if only_round not in (None, forfeited_in.get(fault.seat, game.record.rounds)):
            continue
        if seat not in (None, fault.seat):  # even the sentence on a fault can name a hidden card
            yield Text.assemble((f"\n{narrator.names[fault.seat]}: {fault.kind}. ", "bold red"), _HIDDEN_FAULT)
            continue
        yield fault_text(narrator.names[fault.seat], fault)
        command = replay_command(game.id, fault.seat, results, earlier=bool(fault.earlier_games))
        sent = "all that its process was sent" if fault.earlier_games else "what it was sent in this game"
        yield Text(f"  To see {sent}: {command}", "dim")
    if notes.endings and not only_round:
        yield Text("\n" + "\n".join(notes.endings))


def _numbered(text: Text, number: int | None, width: int) -> Text:
    """An event's text, with a column for the move's number before each line that is indented."""
    column = Text(f"{number or '':>{width}}", "dim")
    lines = text.split(allow_blank=True)
    return Text("\n").join(Text.assemble(column, line) if line.plain.startswith(" ") else line for line in lines)


def stderr_text(stderr: str, indent: str) -> Iterator[Text]:
    """Each line of a bot's stderr, marked as such."""
    return (Text(f"{indent}stderr | {line}", "cyan") for line in stderr.splitlines())


def fault_text(name: str, fault: Fault) -> Text:
    """A fault, what to change, and what the bot was asked, replied and logged."""
    late = "" if fault.forfeit else " after its last question, so the result stands"
    text = Text.assemble((f"\n{name}: {fault.kind}{late}. ", "bold red"), escape_controls(fault.detail))
    parts = (("Request", clip(fault.request, 1500)), ("Reply", fault.reply), ("Stderr", fault.stderr))
    for title, content in parts:
        if content:
            text.append(f"\n  {title}: ", "bold").append(escape_controls(content).replace("\n", "\n    "))
    return text
