"""The terminal side of `arena play`: showing the game to a person, and reading the moves that they type."""

import re
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.text import Text

from arena.model.record import StoredGame
from arena.protocol.lines import Message
from arena.render.narration import COLOR_NAMES, Narrator, cards_text, color_text, fault_text
from arena.render.review import mark_words, move_words, seat_sentences
from arena.render.wording import replay_command
from arena.review.game import GameReview
from arena.text import count
from arena.uno.events import Event
from arena.uno.rules import Rules

HELP = (
    "Type a choice's number, or a card such as r7, and after a wild its colour: `w g`. "
    "Add `uno` when a play leaves you one card, or you may be caught. `quit` leaves."
)
_ACTION_LABELS = {
    "draw": "draw a card",
    "pass": "keep it and pass",
    "accept": "take the cards",
    "challenge": "challenge it as a bluff",
    "catch": "catch them",
}


class QuitError(Exception):
    """The person has left the table."""


class Human:
    """A person at the terminal. `read` shows a prompt and returns a line, or raises EOFError."""

    def __init__(self, names: Sequence[str], rules: Rules, console: Console, read: Callable[[str], str]) -> None:
        self._narrator = Narrator(names, rules)
        self._console = console
        self._read = read

    def show(self, event: Event) -> None:
        """Print what has just happened, or at the start of the game how to type a move."""
        line = Text(HELP) if event["event"] == "game_start" else self._narrator.describe(event)
        if line:
            self._console.print(line)

    def show_ending(self, game: StoredGame, review: GameReview) -> None:
        """Print the bots' faults, the person's review, and the command that replays the game."""
        for fault in game.record.faults:
            command = Text(f"\n  {replay_command(game.id, fault.seat)}")
            self._console.print(fault_text(game.bots[fault.seat], fault), command)
        self._console.print()
        for mark in review.marks:
            table = f"you held {' '.join(mark.situation.hand)} on {mark.situation.top}"
            chosen = move_words(mark.played, mark.better)
            self._console.print(Text(f"In round {mark.round} {table}, and chose {chosen}. {mark_words(mark)}"))
        self._console.print(*map(Text, seat_sentences(self._narrator.names, review).values()))
        self._console.print(Text(f"\nTo see everyone's cards: arena replay {game.id}", "dim"))

    def choose(self, message: Message) -> Message:
        """Show a `turn` message, and prompt until the person types a legal reply. Raises QuitError if they leave."""
        # A wild has an entry for each colour, but is offered once.
        distinct = {entry.get("card") or str(entry): entry for entry in message["legal"]}
        choices = list(distinct.values())
        self._console.print(self._question_text(message, choices))
        while True:
            words = self._read_words("Your move: ")
            if reply := self._reply_for(words, choices):
                return reply
            advice = HELP if words[:1] == ["help"] else f"That is not one of the choices. {HELP}"
            self._console.print(Text(advice, "yellow"))

    def _reply_for(self, words: list[str], choices: list[Message]) -> Message | None:
        """The reply that the typed words make, or None. For a wild with no colour, the person is asked for one."""
        calls_uno = "uno" in words
        other_words = [word for word in words if word != "uno"]
        entry = _choice_named(other_words[0], choices) if other_words else None
        if not entry:
            return None
        is_wild = entry["action"] == "play" and "color" in entry
        if is_wild:
            color = _color_named(other_words[1:])
            if not color:
                answer = self._read_words("Which colour (r, y, g or b, or nothing to go back)? ")
                calls_uno = calls_uno or "uno" in answer
                color = _color_named(answer)
            if not color:
                return None
            entry = entry | {"color": color}
        return entry | {"uno": calls_uno}

    def _read_words(self, prompt: str) -> list[str]:
        """Prompt for a line, and return its words in lower case. Raises QuitError if the person leaves."""
        try:
            words: list[str] = re.findall(r"[\w+]+", self._read(prompt).lower())
        except EOFError:
            raise QuitError from None
        if words and words[0] in ("q", "quit", "exit"):
            raise QuitError
        return words

    def _question_text(self, message: Message, choices: list[Message]) -> Text:
        names = self._narrator.names
        phase = message["phase"]
        seats = len(names)
        order = [(message["seat"] + step * message["direction"]) % seats for step in range(1, seats)]
        others = ", then ".join(f"{names[seat]} with {count(message['counts'][seat], 'card')}" for seat in order)
        top = Text.assemble("Top card:  ", cards_text([message["top"]]))
        if message["color"] and message["top"][0] == "W":
            top.append(", colour ").append(color_text(message["color"]))
        hand = Text.assemble("Your hand: ", cards_text(message["hand"]))
        lines = [Text(), top, hand, Text(f"After you: {others}")]
        if phase == "catch":
            lines.append(Text("They have one card left, and did not call UNO.", "bold magenta"))
        elif phase == "penalty":
            lines.append(Text(f"You face {count(message['pending'], 'card')}.", "bold magenta"))
        offers = [
            Text.assemble((f"[{number}] ", "bold"), _choice_text(entry, phase))
            for number, entry in enumerate(choices, start=1)
        ]
        return Text("\n").join([*lines, Text("   ").join(offers)])


def _choice_text(entry: Message, phase: str) -> Text:
    if entry["action"] == "play":
        return cards_text([entry["card"]]) + Text(" (a bluff)" if entry.get("bluff") else "")
    if entry["action"] == "color":
        return color_text(entry["color"])
    if phase == "catch" and entry["action"] == "pass":
        return Text("let it go")
    return Text(_ACTION_LABELS[entry["action"]])


def _choice_named(word: str, choices: list[Message]) -> Message | None:
    """The first choice that a word names: by its number, its card, its action, the action's initial, or its colour."""
    for number, entry in enumerate(choices, start=1):
        action = entry["action"]
        names = {str(number), str(entry.get("card", action)).lower()}
        if action in _ACTION_LABELS:
            names.add(action[0])
        if word in names:
            return entry
        if action == "color" and entry["color"] == _color_named([word]):
            return entry
    return None


def _color_named(words: list[str]) -> str | None:
    """The letter of a colour whose name begins with one of the words, if there is one."""
    for color, name in COLOR_NAMES.items():
        if any(name.startswith(word) for word in words):
            return color
    return None
