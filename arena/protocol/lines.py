"""Encoding messages as lines of bytes, and decoding replies to moves. messages.py defines their fields."""

import codecs
from typing import Any

import orjson

from arena.model.settings import Limits
from arena.uno.moves import Move, move_of
from arena.uno.rules import Rules

Message = dict[str, Any]

PROTOCOL = 1
MAX_REPLY_BYTES = 64 * 1024
READY = {"action": "ready"}

_MOST_KNOWN_REPLIES = 4096
_LONGEST_KNOWN_BYTES = 200

# Bots repeat themselves, so most replies need no parsing. The keys end with their newline.
KNOWN_REPLIES: dict[bytes, Move] = {}

NOT_AN_OBJECT = "is JSON, but not an object"


class MalformedReplyError(ValueError):
    """A line is not a JSON object. The message ends a sentence that begins "The reply"."""


def encode(message: dict[str, Any]) -> bytes:
    """A message as one line of compact JSON."""
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


def hello(rules: Rules, limits: Limits) -> bytes:
    """The first line that a process is sent."""
    settings = {"rules": rules.model_dump(), "limits": limits.model_dump()}
    return encode({"type": "hello", "protocol": PROTOCOL, **settings, "legal": [READY]})


def is_blank(data: bytes) -> bool:
    """Whether a bot's output is only white space, after any byte-order mark."""
    return not data.removeprefix(codecs.BOM_UTF8).strip()


def decode(line: bytes) -> dict[str, Any]:
    """The object on a line. Raises MalformedReplyError."""
    try:
        reply = orjson.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError:
        raise MalformedReplyError("is not UTF-8") from None
    except orjson.JSONDecodeError:
        raise MalformedReplyError("is not JSON") from None
    if not isinstance(reply, dict):
        raise MalformedReplyError(NOT_AN_OBJECT)
    return reply


def remember(line: bytes, reply: dict[str, Any]) -> Move | None:
    """Return the move that a reply names, legal or not, and cache it in KNOWN_REPLIES. None if it names no move."""
    move = move_of(reply)
    if move is not None and len(line) <= _LONGEST_KNOWN_BYTES:
        if len(KNOWN_REPLIES) >= _MOST_KNOWN_REPLIES:
            KNOWN_REPLIES.clear()
        KNOWN_REPLIES[line] = move
    return move


def with_unknown_fields(line: bytes) -> bytes:
    """A message as a later protocol might send it, with fields and an event that a bot must ignore.

    A game's first message is over 100 KB long, and an `end` is followed by a message of an unknown type.
    """
    message = orjson.loads(line)
    # These fields are taken out and put back, so that they still come last.
    last_fields = {name: message.pop(name) for name in ("events", "legal") if name in message}
    message["weather"] = {"outlook": "fair", "winds": [1, 2.5, None], "indoors": True}
    if b'"game_start"' in line:
        message["preface"] = "Messages can be long. " * 6000
    if "events" in last_fields:
        known_events = [event | {"tick": 7} for event in last_fields["events"]]
        last_fields["events"] = [{"event": "applause", "loudness": 3}, *known_events]
    lines = encode(message | last_fields)
    if message["type"] == "end":
        lines += encode({"type": "news", "text": "Nothing to answer."})
    return lines
