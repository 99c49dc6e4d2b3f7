"""What a bot answered to `arena ask`, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

import orjson
from rich.text import Text

from arena.model.record import StoredGame
from arena.practice.asking import Answer
from arena.referee.replay import reply_of
from arena.render.narration import cards_text, color_text, fault_text, stderr_text
from arena.text import count, escape_controls
from arena.uno.cards import WILDS
from arena.uno.moves import FORFEIT, Entry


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
        "fault": fault and {"kind": fault.kind, "detail": fault.detail},
    }


def answer_text(name: str, game: StoredGame, number: int, answer: Answer) -> Iterator[Text]:
    """The position at the move with this number, what was played in it, and what the bot would do."""
    shown = answer_json(game, answer)
    question = answer.question
    name = escape_controls(name)
    message = shown["message"]
    player = escape_controls(game.bots[question.seat])
    if question.number != number:
        yield Text(f"{name} did not get as far as move {number}.\n", "bold red")
    yield Text(f"Move {question.number} of game {game.id}: round {question.round}, seat {question.seat}.", "bold")
    top = cards_text([message["top"]])
    if message["color"] and message["top"] in WILDS:
        top.append(", ").append(color_text(message["color"]))
    if message["pending"]:
        top.append(f", with {message['pending']} cards to draw")
    counts = enumerate(message["counts"])
    others = (f"seat {seat} has {count(held, 'card')}" for seat, held in counts if seat != question.seat)
    yield Text.assemble("  Top:     ", top)
    yield Text.assemble("  Hand:    ", cards_text(message["hand"]))
    yield Text(f"  Others:  {', '.join(others)}")
    choices = dict.fromkeys(entry.get("card", entry["action"]) for entry in message["legal"])
    yield Text(f"  Choices: {' '.join(choices)}")
    yield Text.assemble(f"\nIn the game, {player} ", *_did(shown["played"]))
    if answer.fault:
        yield fault_text(name, answer.fault)
        return
    same = " (the same)" if shown["reply"] == shown["played"] else ""
    yield Text.assemble(("Now, ", "bold"), (name, "bold"), " ", *_did(shown["reply"]), same)
    yield from stderr_text(answer.stderr, "  ")


def _did(reply: Entry | None) -> list[str | Text]:
    if reply is None:
        return ["forfeits"]
    verbs = {"play": "plays ", "color": "names ", "pass": "passes", "catch": "catches"}
    words: list[str | Text] = [verbs.get(reply["action"], f"{reply['action']}s")]
    if "card" in reply:
        words += [cards_text([reply["card"]]), " and names " if "color" in reply else ""]
    words += [color_text(reply["color"])] if "color" in reply else []
    return [*words, ", a bluff" if reply.get("bluff") else "", " UNO!" if reply.get("uno") else ""]
