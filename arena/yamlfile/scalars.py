"""From typed text to the number, switch or choice that a model asks for."""

import re
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from arena.text import suggestion
from arena.yamlfile.mistakes import quoted

_SWITCHES = dict.fromkeys(["true", "yes", "on", "y", "1"], True) | dict.fromkeys(
    ["false", "no", "off", "n", "0"], False
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ']\d{3})+")
_NUMBER = re.compile(r"[-+]?\d[\d_]{0,30}(\.\d{0,30})?([eE]\+?\d{1,2})?")


def folded(word: str) -> str:
    """What `move_ms`, `move-ms`, `Move MS` and `moveMs` have in common."""
    return re.sub(r"[-\u2010-\u2015_\s]", "", word).casefold()


def convert(text: str, kind: Any) -> Any:
    """Read text as a `str`, an `int`, a `bool` or a `Literal`. Raises ValueError with the cause and the fix."""
    if kind is int:
        return _whole_number(text.strip())
    if kind is bool:
        if (switch := _SWITCHES.get(text.strip().lower())) is None:
            raise ValueError(f"{quoted(text)} is neither on nor off. Write true or false.")
        return switch
    if get_origin(kind) is Literal:
        choices = {folded(choice): choice for choice in get_args(kind)}
        if folded(text) not in choices:
            raise ValueError(f"{quoted(text)} is not known. {suggestion(text, choices.values())}")
        return choices[folded(text)]
    return text


def _whole_number(text: str) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(f"'{text}' could be a fraction or thousands. Write a whole number, with no point.")
    digits = re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text
    if not _NUMBER.fullmatch(digits) or (number := Decimal(digits.replace("_", ""))) != int(number):
        raise ValueError(f"{quoted(text)} is not a whole number. Write digits alone, with no unit.")
    return int(number)
