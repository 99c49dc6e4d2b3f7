"""Matching typed text to an entrant's name or label."""

import unicodedata
from collections.abc import Mapping

from arena.text import join_words, suggestion


def match_entrant(typed: str, labels: Mapping[str, str]) -> str:
    """The entrant with this name or label, in any letter case. Raises ValueError with the cause and the fix."""
    text = unicodedata.normalize("NFC", typed.strip())
    if text in labels:
        return text
    found = [name for name in labels if name.casefold() == text.casefold()]
    found = found or [name for name, label in labels.items() if label.casefold() == text.casefold()]
    if len(found) > 1:
        raise ValueError(f"'{text}' could be {join_words(found, 'or')}. Use one of those names.")
    if not found:
        raise ValueError(
            f"there is no bot named '{text}'. {suggestion(text, [*labels, *labels.values()]) or 'Add it first.'}"
        )
    return found[0]
