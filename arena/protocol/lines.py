"""Messages as lines of bytes, and replies as moves. This is the fast path; `messages` defines what it must send."""

import codecs
from typing import Any

import orjson

from arena.model.settings import Limits
from arena.uno.moves import Move, move_of
from arena.uno.rules import Rules

PROTOCOL = 1
MAX_REPLY_BYTES = 64 * 1024
READY = {"action": "ready"}

_MOST_KNOWN, _LONGEST_KNOWN = 4096, 200

# Bots repeat themselves, so most replies need no parsing. The keys end with their newline.
KNOWN_REPLIES: dict[bytes, Move] = {}


class MalformedReplyError(ValueError):
    """A line is not a JSON object. The message ends a sentence that begins "The reply"."""


def encode(message: dict[str, Any]) -> bytes:
    """One line of compact JSON."""
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


def hello(rules: Rules, limits: Limits) -> bytes:
    """The first line that a process is sent."""
    settings = {"rules": rules.model_dump(), "limits": limits.model_dump()}
    return encode({"type": "hello", "protocol": PROTOCOL, **settings, "legal": [READY]})


def is_blank(data: bytes) -> bool:
    """Whether output may be passed over."""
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
        raise MalformedReplyError("is JSON, but not an object")
    return reply


def remember(line: bytes, reply: dict[str, Any]) -> Move | None:
    """The move that a decoded line names, legal or not, noted in KNOWN_REPLIES. None if it names no move."""
    move = move_of(reply)
    if move is not None and len(line) <= _LONGEST_KNOWN:
        if len(KNOWN_REPLIES) >= _MOST_KNOWN:
            KNOWN_REPLIES.clear()
        KNOWN_REPLIES[line] = move
    return move
