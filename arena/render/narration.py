"""Describing games and faults in coloured sentences. Cards keep their colour's letter, so plain text works too."""

import math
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

_COLOR_STYLES = {
    "R": "bold bright_white on red",
    "Y": "bold black on bright_yellow",
    "G": "bold black on green",
    "B": "bold bright_white on blue",
    "W": "bold black on bright_white",
}
_MISTAKE_STYLE = "bold red"
_HIDDEN_FAULT = "The details are shown only with all cards open."
_DRAW_REASONS = {
    "turn": "",
    "penalty": " as a penalty",
    "challenge": " after the challenge",
    "uno": " for not calling UNO",
}


def cards_text(cards: Iterable[Card]) -> Text:
    """Cards side by side, each in its colour."""
    return Text(" ").join(Text(card, _COLOR_STYLES[card[0]]) for card in cards)


def color_text(color: str) -> Text:
    """A colour's name, in that colour."""
    return Text(COLOR_NAMES[color], _COLOR_STYLES[color])


class Narrator:
    """Describes one game's events, as one seat saw them or with all cards open. `names` go by seat."""

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        has_duplicates = len(set(names)) < len(names)
        if has_duplicates:
            names = [f"{name} (seat {seat})" for seat, name in enumerate(names)]
        self.names = [escape_controls(name) for name in names]
        self._table = Table(len(names), rules)

    def describe(self, event: Event) -> Text | None:
        """The text for the game's next event, or None if it needs none."""
        self._table.apply(event)
        kind = event["event"]
        if kind == "game_start":
            return None
        if kind == "round_start":
            return self._round_start(event)
        if kind == "round_end":
            return self._round_end(event)
        if kind == "game_end":
            return self._game_end(event)
        if kind == "reshuffle":
            return Text(f"  {count(event['count'], 'discard')} shuffled and put beneath the pile", "dim")
        return Text.assemble("  ", (self.names[event["seat"]], "bold"), " ", *self._action_words(event))

    def _action_words(self, event: Event) -> list[str | Text]:
        """What a seat did, as the words that follow its name."""
        kind = event["event"]
        if kind == "play":
            return self._play_words(event)
        if kind == "draw":
            drawn = cards_text(event["cards"]) if "cards" in event else count(event["count"], "card")
            return ["draws ", drawn, _DRAW_REASONS[event["reason"]]]
        if kind == "color":
            return ["names ", color_text(event["color"])]
        if kind == "challenge":
            verdict = Text("it was a bluff" if event["guilty"] else "it was honest", "bold magenta")
            words: list[str | Text] = [f"challenges {self.names[event['against']]}: ", verdict]
            if "hand" in event:
                words += [", from ", cards_text(event["hand"])]
            return words
        if kind == "catch":
            return [Text(f"catches {self.names[event['against']]} without a UNO call", "bold magenta")]
        if kind == "forfeit":
            return [Text("forfeits", "bold red")]
        if kind == "pass":
            return ["passes"]
        return ["is skipped"]

    def _play_words(self, event: Event) -> list[str | Text]:
        words: list[str | Text] = ["plays ", cards_text([event["card"]])]
        if "color" in event:
            words += [" and names ", color_text(event["color"])]
        if self._table.bluff:
            words.append(Text(f" while holding {COLOR_NAMES[self._table.previous_color]}", "magenta"))
        if event.get("uno"):
            words.append(Text(" UNO!", "bold magenta"))
        if hand := self._table.hands.get(event["seat"]):  # only hands that the viewer can see
            words += [Text("   keeps ", "dim"), cards_text(hand)]
        return words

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
            if hand:
                lines.append(Text.assemble(f"  {name} is left with ", cards_text(hand)))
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
    endings: Sequence[str] = ()  # sentences for the end of the account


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
    number_width = len(str(len(game.record.moves)))
    indent = " " * (number_width + 6)
    unshown_logs = deque(logs.items())
    forfeit_rounds: dict[int, int] = {}  # by seat
    for event, round_number, move, declined_catches in viewed(game, seat):
        if event["event"] == "forfeit":
            forfeit_rounds[event["seat"]] = round_number
        line = narrator.describe(event)
        logs_due_up_to = math.inf if event["event"] == "game_end" else (move or 0)
        for stderr in _take_logs(unshown_logs, logs_due_up_to):
            yield from stderr_text(stderr, indent)
        if not line or only_round not in (None, round_number):
            continue
        for declined in declined_catches:  # such a move has no event, so only its mark shows it
            if declined in notes.marks:
                mark = Text(f"      {notes.marks[declined]}", _MISTAKE_STYLE)
                yield _with_move_number(mark, declined, number_width)
        if move and (others := notes.other_options.get(move)):
            line.append(f"   (or {', '.join(others)})", "dim")
        yield _with_move_number(line, move, number_width)
        if move and move in notes.marks:
            yield Text(indent + notes.marks[move], _MISTAKE_STYLE)
    for fault in game.record.faults:
        fault_round = forfeit_rounds.get(fault.seat, game.record.rounds)
        if only_round in (None, fault_round):
            yield from _fault_lines(game, fault, narrator.names[fault.seat], seat, results)
    if notes.endings and not only_round:
        yield Text("\n" + "\n".join(notes.endings))


def _take_logs(logs: deque[tuple[int, str]], last_move: float) -> Iterator[str]:
    """Take the stderr of each move up to `last_move` from a queue of move numbers and stderr."""
    while logs and logs[0][0] <= last_move:
        _, stderr = logs.popleft()
        yield stderr


def _fault_lines(game: StoredGame, fault: Fault, name: str, viewer: int | None, results: Path) -> Iterator[Text]:
    """A fault, with the command that repeats it. A viewer in another seat is told only its kind."""
    if viewer not in (None, fault.seat):  # even the sentence on a fault can name a hidden card
        yield Text.assemble((f"\n{name}: {fault.kind}. ", "bold red"), _HIDDEN_FAULT)
        return
    yield fault_text(name, fault)
    command = replay_command(game.id, fault.seat, results, earlier=bool(fault.earlier_games))
    sent = "all that its process was sent" if fault.earlier_games else "what it was sent in this game"
    yield Text(f"  To see {sent}: {command}", "dim")


def _with_move_number(text: Text, number: int | None, width: int) -> Text:
    """An event's text, with a column for the move's number before each line that is indented."""
    column = Text(f"{number or '':>{width}}", "dim")
    lines = text.split(allow_blank=True)
    return Text("\n").join(Text.assemble(column, line) if line.plain.startswith(" ") else line for line in lines)


def stderr_text(stderr: str, indent: str) -> Iterator[Text]:
    """Each line of a bot's stderr, marked as such."""
    return (Text(f"{indent}stderr | {line}", "cyan") for line in stderr.splitlines())


def fault_text(name: str, fault: Fault) -> Text:
    """A fault, what to change, and what the bot replied and logged. The request is long, so it comes last."""
    late = "" if fault.forfeit else " after its last question, so the result stands"
    text = Text.assemble((f"\n{name}: {fault.kind}{late}. ", "bold red"), escape_controls(fault.detail))
    parts = (("Reply", fault.reply), ("Stderr", fault.stderr), ("Request", clip(fault.request, 1500)))
    for title, content in parts:
        if content:
            text.append(f"\n  {title}: ", "bold").append(escape_controls(content).replace("\n", "\n    "))
    return text
