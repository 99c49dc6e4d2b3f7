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
        if line := Text(HELP) if event["event"] == "game_start" else self._narrator.describe(event):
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
        choices = list({entry.get("card") or str(entry): entry for entry in message["legal"]}.values())
        self._console.print(self._question_text(message, choices))
        while True:
            words = self._ask("Your move: ")
            entry = _typed_choice([word for word in words if word != "uno"][:1], choices)
            if entry and entry["action"] == "play" and "color" in entry:
                later = [word for word in words if word != "uno"][1:]
                if not _color(later):
                    later = self._ask("Which colour (r, y, g or b, or nothing to go back)? ")
                    words += later
                entry = entry | {"color": color} if (color := _color(later)) else None
            if entry:
                return entry | {"uno": "uno" in words}
            self._console.print(
                Text(HELP if words[:1] == ["help"] else f"That is not one of the choices. {HELP}", "yellow")
            )

    def _ask(self, prompt: str) -> list[str]:
        try:
            words: list[str] = re.findall(r"[\w+]+", self._read(prompt).lower())
        except EOFError:
            raise QuitError from None
        if words[:1] in (["q"], ["quit"], ["exit"]):
            raise QuitError
        return words

    def _question_text(self, message: Message, choices: list[Message]) -> Text:
        names = self._narrator.names
        phase = message["phase"]
        seats = len(names)
        order = [(message["seat"] + step * message["direction"]) % seats for step in range(1, seats)]
        others = ", then ".join(f"{names[seat]} with {count(message['counts'][seat], 'card')}" for seat in order)
        lines = [Text(), Text.assemble("Top card:  ", cards_text([message["top"]]))]
        if message["color"] and message["top"][0] == "W":
            lines[-1].append(", colour ").append(color_text(message["color"]))
        lines += [Text.assemble("Your hand: ", cards_text(message["hand"])), Text(f"After you: {others}")]
        if phase == "catch":
            lines.append(Text("They have one card left, and did not call UNO.", "bold magenta"))
        elif phase == "penalty":
            lines.append(Text(f"You face {count(message['pending'], 'card')}.", "bold magenta"))
        offers = [
            Text.assemble((f"[{n}] ", "bold"), _choice_text(entry, phase)) for n, entry in enumerate(choices, start=1)
        ]
        return Text("\n").join([*lines, Text("   ").join(offers)])


def _choice_text(entry: Message, phase: str) -> Text:
    if entry["action"] == "play":
        return cards_text([entry["card"]]) + Text(" (a bluff)" if entry.get("bluff") else "")
    if entry["action"] == "color":
        return color_text(entry["color"])
    return Text("let it go" if (phase, entry["action"]) == ("catch", "pass") else _ACTION_LABELS[entry["action"]])


def _typed_choice(words: list[str], choices: list[Message]) -> Message | None:
    for number, entry in enumerate(choices, start=1):
        names = {str(number), str(entry.get("card", entry["action"])).lower()}
        if entry["action"] in _ACTION_LABELS:
            names.add(entry["action"][0])
        if names & set(words) or (entry["action"] == "color" and entry["color"] == _color(words)):
            return entry
    return None


def _color(words: list[str]) -> str | None:
    return next((color for color, name in COLOR_NAMES.items() for word in words if name.startswith(word)), None)
