"""The names that pages show for bots. No two bots get the same one, in full or shortened."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from arena.bots.names import student_in
from arena.text import one_line

SHORT_LENGTH = 16

_ROOM = SHORT_LENGTH - 1  # beside an ellipsis
_SHORT_NUMBER = re.compile(r"(?<![^\s_#-])\d{1,4}\b")  # up to four digits, first or after a space, `_`, `#` or `-`
_WORD_START = re.compile(r"(?<![^\W_])[^\W_]")  # a letter or digit that does not follow another


def distinct_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Each bot's label. Namesakes get the number of their Moodle folder, or else their bot's name, in brackets."""
    cleaned = {bot: unicodedata.normalize("NFC", one_line(student_in(label) or label)) for bot, label in labels.items()}
    uses = Counter(cleaned.values())
    for bot, label in cleaned.items():
        if uses[label] > 1 and label != bot:
            moodle_number = re.search(r"_(\d+)_", bot) if student_in(bot) else None
            difference = moodle_number[1] if moodle_number else one_line(bot)
            cleaned[bot] = f"{label} ({difference})"
    return _with_duplicates_numbered(cleaned)


def short_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Distinct labels cut to about SHORT_LENGTH characters. Of those that start alike, the part that differs stays."""
    shared = dict.fromkeys(labels.values(), 0)  # the length of the longest start that a label shares with another
    for first, second in pairwise(sorted(shared)):
        length = _common_prefix_length(first, second)
        shared[first] = max(shared[first], length)
        shared[second] = max(shared[second], length)
    return _with_duplicates_numbered({bot: _shortened(label, shared[label]) for bot, label in labels.items()})


def _common_prefix_length(first: str, second: str) -> int:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))


def _shortened(label: str, shared: int) -> str:
    """Cut a label to fit. Its first `shared` characters are the same as another label's."""
    if len(label) <= SHORT_LENGTH:
        return label
    if shared < _ROOM - 2:
        return _keeping_start(label)
    return _keeping_difference(label, shared)


def _keeping_start(label: str) -> str:
    """Cut off a label's end, but keep the last number in that end: it may be all that a group knows itself by."""
    lost_numbers = [match[0] for match in _SHORT_NUMBER.finditer(label) if match.end() > _ROOM]
    number = lost_numbers[-1] if lost_numbers else ""
    start = label[: _ROOM - len(number)].rstrip()
    return f"{start}…{number}"


def _keeping_difference(label: str, shared: int) -> str:
    """Cut off a label's start, at a word if possible, so that what follows the `shared` characters is in view."""
    must_reach = min(len(label), shared + 5)
    earliest_start = max(must_reach - _ROOM, 1)
    word_starts = (match.start() for match in _WORD_START.finditer(label))
    start = next((index for index in word_starts if earliest_start <= index <= shared), earliest_start)
    rest = label[start:]
    if len(rest) <= _ROOM:
        return f"…{rest}"
    return f"…{rest[: _ROOM - 1].rstrip()}…"


def _with_duplicates_numbered(labels: Mapping[str, str]) -> dict[str, str]:
    """The labels, with a number after each that is the same as another."""
    uses = Counter(labels.values())
    taken = set(labels.values())
    numbered = dict(labels)
    for bot in sorted(bot for bot, label in labels.items() if uses[label] > 1):
        number = 1
        while f"{labels[bot]} #{number}" in taken:
            number += 1
        numbered[bot] = f"{labels[bot]} #{number}"
        taken.add(numbered[bot])
    return numbered
