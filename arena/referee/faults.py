"""The faults that a bot can make, each with a sentence that tells its author what to change."""

import re

import orjson

from arena.bots.explanations import advice_for, explaining_line
from arena.model.record import FAULTS_BEFORE_ABSENT, Fault, FaultKind
from arena.protocol.lines import MAX_REPLY_BYTES, NOT_AN_OBJECT, Message, decode
from arena.sandbox.launcher.requests import CANNOT_EXECUTE
from arena.sandbox.process import describe_exit
from arena.text import clip, one_line, readable

_REQUEST_CHARS = 8000
_REPLY_CHARS = 1000
_STDERR_CHARS = 2000
_TO_STDERR = "Print only replies on stdout, and send debug text to stderr."
# What a bot's stderr says when it has run out of each resource.
_SIGNS_OF_RUNNING_OUT = {
    "memory": re.compile(r"MemoryError|bad_alloc|out of memory|Cannot allocate memory|memory allocation of", re.I),
    "processes": re.compile(r"can't start new thread|unable to create native thread|Cannot fork|fork: retry", re.I),
    "scratch space": re.compile(r"No space left on device|File too large"),
}
_QUOTED_CHARS = 200
_LONG_REQUEST_BYTES = 16 * 1024


class FaultError(Exception):
    """A bot's fault and its evidence. `at` adds the seat, and makes the Fault that is stored."""

    def __init__(self, kind: FaultKind, detail: str, reply: bytes = b"") -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.reply = reply
        self.request = b""
        self.stderr = ""
        self.before_request = False  # whether the bot had yet to read the request, so the fault may be an older one
        self.over_limit = kind == "resources"  # whether more time or memory might have avoided it

    def at(self, seat: int, forfeit: bool = True) -> Fault:
        """This fault as it is stored for a seat, with its evidence cut to size."""
        request = clip(self.request.decode().strip(), _REQUEST_CHARS)
        reply = clip(readable(self.reply).strip(), _REPLY_CHARS)
        detail = self.detail
        if len(self.request) > _LONG_REQUEST_BYTES:
            detail += f" The request was a line of {len(self.request) // 1024} KiB: is its buffer large enough?"
        return Fault(seat, self.kind, detail, request, reply, self.stderr[-_STDERR_CHARS:], forfeit)


class OverdueError(Exception):
    """A reply took far too long, yet the clock blames the host. The game should be played again."""


def timeout(limit: str, partial: bytes, unread: bool, computing: bool) -> FaultError:
    """The fault when no whole line came within the `limit`, which is named as in the tournament file.

    `partial` is what the bot did write. `unread` says whether it had left input unread.
    """
    if partial.strip():
        advice = "Part of a line came. End each reply with a newline, then flush."
    elif computing:
        advice = "It was still computing. Look for an endless loop, or think less: `time_ms` says what is left."
    elif unread:
        advice = "It had stopped reading. Read the next line of stdin as soon as a reply is printed."
    else:
        advice = (
            "It was idle, so the reply may be stuck in a buffer. Flush stdout after each reply "
            "(Python: `flush=True`; C: `fflush`; others: the writer's `flush`), "
            "answer every line that has `legal`, and do not sleep."
        )
    fault = FaultError("timeout", f"No reply within {limit}. {advice}", partial)
    fault.over_limit = computing
    return fault


def bank_spent() -> FaultError:
    """The timeout of a bot whose earlier slow moves used up most of its bank."""
    detail = (
        "Its slow moves used up `bank_ms`. Take less time over each, and do not sleep: `time_ms` says what is left."
    )
    return FaultError("timeout", detail)


def crash(status: int | None, stderr: str, partial: bytes) -> FaultError:
    """The fault when a bot's stdout closed. `status` is its exit status, or None if it has not exited."""
    if status is None:
        return FaultError("crash", "It closed its stdout. Keep it open until stdin ends.", partial)
    if status != 0:
        for resource, pattern in _SIGNS_OF_RUNNING_OUT.items():
            if pattern.search(stderr[-_STDERR_CHARS:]):
                return resources(f"ran out of {resource} and {describe_exit(status)}")
    return FaultError("crash", f"It {describe_exit(status)}. {_crash_advice(status, stderr)}", partial)


def _crash_advice(status: int, stderr: str) -> str:
    if status == CANNOT_EXECUTE:
        return "A program was not found. Check the `run` command, and that its language is installed."
    if advice := advice_for(stderr[-_STDERR_CHARS:]):
        return advice
    if status == 0:
        return "Keep reading lines until stdin ends: one process plays many games."
    if status < 0:  # a signal ended it
        return "Pipe what it was sent into it, under a debugger, to find where."
    if stderr.strip():
        return "Its stderr says why."
    return "It wrote nothing to stderr. Pipe what it was sent into it, to find where it stops."


def evidence_line(fault: Fault) -> str:
    """The one line of a bot's own output that best explains its fault, or "". The line must not be published."""
    if fault.kind in ("malformed", "illegal"):
        first_line = fault.reply.partition("\n")[0]
        return clip(one_line(first_line), _QUOTED_CHARS)
    if fault.kind in ("crash", "resources"):
        return explaining_line(fault.stderr)
    return ""


def malformed(problem: str, line: bytes) -> FaultError:
    """The fault for a line that is not a JSON object. `problem` ends a sentence that begins "The reply"."""
    if re.match(rb"\s*\{\s*'", line):
        advice = "JSON needs double quotes: in Python, print `json.dumps(entry)`."
    elif line.lstrip().startswith(b"{"):
        advice = "Print one entry of `legal` as one object on one line, with no indentation."
    elif line.lstrip().startswith((b'"', b"[")) and problem == NOT_AN_OBJECT:
        advice = "Print one whole entry of `legal`, not a part of one or a list of them."
    else:
        advice = _TO_STDERR
    return FaultError("malformed", f"The reply {problem}. {advice}", line)


def too_long(line: bytes) -> FaultError:
    """The fault for a reply longer than MAX_REPLY_BYTES."""
    detail = f"The reply is over {MAX_REPLY_BYTES // 1024} KiB. Print one entry of `legal`, then a newline."
    return FaultError("malformed", detail, line[:_REPLY_CHARS])


def unasked(output: bytes) -> FaultError:
    """The fault for output beyond one line for each question."""
    detail = f"It printed a line that nobody asked for. Answer once, and only lines that have `legal`. {_TO_STDERR}"
    return FaultError("malformed", detail, output)


def illegal(request: bytes, line: bytes) -> FaultError:
    """The fault for a JSON object that matches no entry of the request's `legal`."""
    problem = _why_illegal(decode(line), orjson.loads(request)["legal"])
    return FaultError("illegal", f"The reply is not in `legal`. {problem} Print one of its entries unchanged.", line)


def _why_illegal(reply: Message, legal: list[Message]) -> str:
    """A sentence on why a reply matches none of the `legal` entries."""
    if "action" not in reply:
        return "It has no `action`."
    if reply["action"] != "play":
        actions = dict.fromkeys(f"`{entry['action']}`" for entry in legal)
        return f"The action had to be {' or '.join(actions)}."
    card = reply.get("card")
    playable = [entry["card"] for entry in legal if "card" in entry]
    if card in playable:  # only the colour can be wrong
        return "A wild needs a `color`: R, Y, G or B."
    if isinstance(card, str):
        return f"{clip(one_line(card), 20)} cannot be played now."
    return 'A play needs a `card`, as text: "R7".'


def resources(excess: str) -> FaultError:
    """The fault for going over a quota. `excess` ends a sentence that begins "It"."""
    return FaultError("resources", f"It {excess}. Use less: `hello` gives the limits.")


def absent() -> FaultError:
    """The fault for a game that a bot forfeits unplayed, after too many faults in a row."""
    detail = f"Not played, after {FAULTS_BEFORE_ABSENT} faults in a row. Fix the faults of the games before this one."
    return FaultError("absent", detail)
