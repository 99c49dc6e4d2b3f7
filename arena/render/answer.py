"""What a bot answered to `arena ask`, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

import orjson
from rich.text import Text

from arena.model.record import StoredGame
from arena.practice.asking import Answer
from arena.protocol.lines import Message
from arena.referee.replay import reply_of
from arena.render.narration import cards_text, color_text, fault_text, stderr_text
from arena.text import count, escape_controls
from arena.uno.cards import WILDS
from arena.uno.moves import FORFEIT, Entry

_IRREGULAR_VERBS = {"play": "plays ", "color": "names ", "pass": "passes", "catch": "catches"}


def answer_json(game: StoredGame, answer: Answer) -> dict[str, Any]:
    """The answer for scripts. `played` is the reply in the stored game, or None if the seat forfeited there."""
    question = answer.question
    fault = answer.fault
    return {
        "game": game.id,
        "move": question.number,
        "seat": question.seat,
        "message": orjson.loads(question.line),
        "played": None if question.move == FORFEIT else reply_of(question.move, question.line),
        "reply": None if answer.move is None else reply_of(answer.move, question.line),
        "stderr": answer.stderr,
        "fault": {"kind": fault.kind, "detail": fault.detail} if fault else None,
    }


def answer_text(name: str, game: StoredGame, number: int, answer: Answer) -> Iterator[Text]:
    """The position at the move with this number, what was played in it, and what the bot would do."""
    details = answer_json(game, answer)
    question = answer.question
    name = escape_controls(name)
    if question.number != number:
        yield Text(f"{name} did not get as far as move {number}.\n", "bold red")
    yield Text(f"Move {question.number} of game {game.id}: round {question.round}, seat {question.seat}.", "bold")
    yield from _position_lines(details["message"], question.seat)
    stored_bot = escape_controls(game.bots[question.seat])
    yield Text.assemble(f"\nIn the game, {stored_bot} ", *_reply_words(details["played"]))
    if answer.fault:
        yield fault_text(name, answer.fault)
        return
    same = " (the same)" if details["reply"] == details["played"] else ""
    yield Text.assemble(("Now, ", "bold"), (name, "bold"), " ", *_reply_words(details["reply"]), same)
    yield from stderr_text(answer.stderr, "  ")


def _position_lines(message: Message, asked_seat: int) -> Iterator[Text]:
    """The top card, the hand, the other seats' counts and the choices of a `turn` message."""
    top = cards_text([message["top"]])
    if message["color"] and message["top"] in WILDS:
        top.append(", ").append(color_text(message["color"]))
    if message["pending"]:
        top.append(f", with {message['pending']} cards to draw")
    counts = enumerate(message["counts"])
    others = (f"seat {seat} has {count(held, 'card')}" for seat, held in counts if seat != asked_seat)
    choices = dict.fromkeys(entry.get("card", entry["action"]) for entry in message["legal"])  # a wild only once
    yield Text.assemble("  Top:     ", top)
    yield Text.assemble("  Hand:    ", cards_text(message["hand"]))
    yield Text(f"  Others:  {', '.join(others)}")
    yield Text(f"  Choices: {' '.join(choices)}")


def _reply_words(reply: Entry | None) -> list[str | Text]:
    """A reply as the pieces of a phrase, such as "plays W and names red". None stands for a forfeit."""
    if reply is None:
        return ["forfeits"]
    action = reply["action"]
    words: list[str | Text] = [_IRREGULAR_VERBS.get(action, f"{action}s")]
    if "card" in reply:
        words.append(cards_text([reply["card"]]))
        if "color" in reply:
            words.append(" and names ")
    if "color" in reply:
        words.append(color_text(reply["color"]))
    if reply.get("bluff"):
        words.append(", a bluff")
    if reply.get("uno"):
        words.append(" UNO!")
    return words
