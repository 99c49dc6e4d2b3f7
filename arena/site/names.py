"""The names that pages show for bots. No two bots get the same one, in full or shortened."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from arena.bots.names import student_in
from arena.text import one_line

SHORT_LENGTH = 16


def distinct_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Each bot's label. Namesakes get the number of their Moodle folder, or else their bot's name, in brackets."""
    plain = {bot: unicodedata.normalize("NFC", one_line(student_in(label) or label)) for bot, label in labels.items()}
    uses = Counter(plain.values())
    for bot, label in plain.items():
        if uses[label] > 1 and label != bot:
            number = re.search(r"_(\d+)_", bot) if student_in(bot) else None
            plain[bot] = f"{label} ({number[1] if number else one_line(bot)})"
    return _numbered(plain)


def short_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Distinct labels cut to about SHORT_LENGTH characters. Of those that start alike, the part that differs stays."""
    shared = dict.fromkeys(labels.values(), 0)  # the length of the longest start that a label shares with another
    for pair in pairwise(sorted(shared)):
        for label in pair:
            shared[label] = max(shared[label], _shared_start(*pair))
    return _numbered({bot: _shortened(label, shared[label]) for bot, label in labels.items()})


def _shared_start(first: str, second: str) -> int:
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def _shortened(label: str, shared: int) -> str:
    room = SHORT_LENGTH - 1
    if len(label) <= SHORT_LENGTH:
        return label
    if shared < room - 2:
        # A group's number may be all that its members know it by.
        numbers = [found for found in re.finditer(r"(?<![^\s_#-])\d{1,4}\b", label) if found.end() > room]
        number = numbers[-1][0] if numbers else ""
        return f"{label[: room - len(number)].rstrip()}…{number}"
    earliest = min(len(label), shared + 5) - room
    word_starts = (found.start() for found in re.finditer(r"(?<![^\W_])[^\W_]", label))
    start = next((start for start in word_starts if max(earliest, 1) <= start <= shared), max(earliest, 1))
    rest = label[start:]
    return f"…{rest}" if len(rest) <= room else f"…{rest[: room - 1].rstrip()}…"


def _numbered(labels: Mapping[str, str]) -> dict[str, str]:
    """The labels, with a number after each that is still the same as another."""
    uses = Counter(labels.values())
    taken = set(labels.values())
    numbered = dict(labels)
    for bot in sorted(bot for bot, label in labels.items() if uses[label] > 1):
        choices = (f"{labels[bot]} #{number}" for number in range(1, len(taken) + 2))
        numbered[bot] = next(choice for choice in choices if choice not in taken)
        taken.add(numbered[bot])
    return numbered
