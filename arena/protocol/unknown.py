"""Messages as a later version of the protocol might send them, to see that a bot ignores what it does not know."""

import orjson

from arena.protocol.lines import encode


def with_unknown_parts(line: bytes) -> bytes:
    """The same message with unknown fields and an unknown event.

    A game's first message is over 100 KB long, and an `end` is followed by a message of an unknown type.
    """
    message = orjson.loads(line)
    last = {name: message.pop(name) for name in ("events", "legal") if name in message}
    message["weather"] = {"outlook": "fair", "winds": [1, 2.5, None], "indoors": True}
    if b'"game_start"' in line:
        message["preface"] = "Messages can be long. " * 6000
    if "events" in last:
        last["events"] = [{"event": "applause", "loudness": 3}, *(event | {"tick": 7} for event in last["events"])]
    news = encode({"type": "news", "text": "Nothing to answer."}) if message["type"] == "end" else b""
    return encode(message | last) + news
