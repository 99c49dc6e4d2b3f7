"""A person's seat: the table is shown, and a move is typed."""

import re
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.text import Text

from arena.practice.players import Message
from arena.render.narration import COLOR_NAMES, Narrator, cards_text, color_text
from arena.text import count

HELP = (
    "Type a choice's number, or a card such as r7, and after a wild its colour: `w g`. "
    "Add `uno` when a play leaves you one card, or you may be caught. `quit` leaves."
)
_WORDS = {
    "draw": "draw a card",
    "pass": "keep it and pass",
    "accept": "take the cards",
    "challenge": "challenge it as a bluff",
    "catch": "catch them",
}


class QuitError(Exception):
    """The person has left the table."""


class Human:
    """Answers messages as a bot would. `read` shows a prompt and returns a line, or raises EOFError."""

    def __init__(self, names: Sequence[str], console: Console, read: Callable[[str], str]) -> None:
        self._narrator = Narrator(names)
        self._console = console
        self._read = read

    def choose(self, message: Message) -> Message | None:
        """Tell what has happened, and ask until the answer is legal."""
        for event in message["events"]:
            if line := self._narrator.tell(event):
                self._console.print(line)
        if "legal" not in message:
            return None
        choices = list({entry.get("card") or str(entry): entry for entry in message["legal"]}.values())
        self._console.print(self._table(message, choices))
        while True:
            words = self._ask("Your move: ")
            entry = _meant([word for word in words if word != "uno"][:1], choices)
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

    def _table(self, message: Message, choices: list[Message]) -> Text:
        names, phase = self._narrator.names, message["phase"]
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
        offers = [Text.assemble((f"[{n}] ", "bold"), _offer(entry, phase)) for n, entry in enumerate(choices, start=1)]
        return Text("\n").join([*lines, Text("   ").join(offers)])


def _offer(entry: Message, phase: str) -> Text:
    if entry["action"] == "play":
        return cards_text([entry["card"]]) + Text(" (a bluff)" * entry.get("bluff", False))
    if entry["action"] == "color":
        return color_text(entry["color"])
    return Text("let it go" if (phase, entry["action"]) == ("catch", "pass") else _WORDS[entry["action"]])


def _meant(words: list[str], choices: list[Message]) -> Message | None:
    for number, entry in enumerate(choices, start=1):
        names = {str(number), str(entry.get("card", entry["action"])).lower()}
        if entry["action"] in _WORDS:
            names.add(entry["action"][0])
        if names & set(words) or (entry["action"] == "color" and entry["color"] == _color(words)):
            return entry
    return None


def _color(words: list[str]) -> str | None:
    return next((color for color, name in COLOR_NAMES.items() for word in words if name.startswith(word)), None)
