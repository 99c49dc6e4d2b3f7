"""Small helpers for text that people read, some of it untrusted."""

import difflib
import heapq
import re
from collections.abc import Iterable

_SHORT_WORD = 2
_MOST_COMPARED = 30
# Control characters, overrides of the writing direction, and the surrogates of undecodable file names.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Escape the characters that a terminal would obey rather than show. Tabs and line ends stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Escape control characters and collapse white space, for a table cell or a sentence."""
    return " ".join(escape_controls(text).split())


def readable(data: bytes) -> str:
    """Decode bytes as UTF-8 for display, escaping control characters and undecodable bytes."""
    return escape_controls(data.decode(errors="backslashreplace"))


def clip(text: str, limit: int) -> str:
    """Cut the middle out of text that is over `limit` characters."""
    if len(text) <= limit:
        return text
    half = (limit - len(" ... ")) // 2
    return f"{text[:half]} ... {text[-half:]}"


def count(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun: `1 game`, `1,200 games`."""
    if number == 1:
        return f"{number:,} {noun}"
    return f"{number:,} {plural or noun + 's'}"


def join_words(items: Iterable[str], last: str = "and", most: int = 8) -> str:
    """Join items as in `a, b and c`. With more than `most` items, the list ends as in `and 5 more`."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    if not names:
        return ""
    leading = ", ".join(names[:-1])
    final = names[-1]
    if leading and final:
        return f"{leading} {last} {final}"
    return leading or final


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice nearest to a mistyped word, or else lists the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    typed = word.casefold()[:100]
    # Comparing closely is slow, so in a large field only the choices that share most pairs of letters are compared.
    pairs = {typed[start : start + 2] for start in range(len(typed))}
    likely = heapq.nlargest(_MOST_COMPARED, by_folded, key=lambda choice: sum(pair in choice for pair in pairs))
    nearest = difflib.get_close_matches(typed, likely, n=1)
    if not nearest and len(typed) > _SHORT_WORD:
        nearest = [choice for choice in by_folded if choice.startswith(typed)]
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from {join_words(by_folded.values(), 'or', most=12)}." if by_folded else ""
