"""The pydantic types that a file's models are made of. Their validators accept the spellings that people use.

Each list or mapping wraps its values in `_Child` and validates them one by one, so that one mistake hides no other.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator
from pydantic_core import PydanticKnownError

from arena.text import escape_controls, join_words, suggestion
from arena.yamlfile.document import Document
from arena.yamlfile.tree import Node, quoted

MAX_TEXT = 1000

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_Validator = Callable[[Any], Any]


@dataclass(eq=False)
class _Child:
    """A value in a list or a mapping, with its index or key, and the line on which to report its mistakes."""

    step: str | int
    line: int
    node: Node | None


def _validate_child(child: _Child, validator: _Validator, info: Any) -> Any:
    document: Document = info.context
    return child.node and document.validate((*document.place, child.step), child.line, child.node, validator)


class Section(pydantic.BaseModel):
    """A mapping with fixed keys. Every model in a file derives from it, and uses `ListOf` and `ByName` within.

    Only `Document.read` can validate one. In code, make one with no arguments or with `model_construct`.
    """

    model_config = pydantic.ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _match_keys(cls, value: Any, info: Any) -> Any:
        if not isinstance(value, tuple):
            return value
        document: Document = info.context
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        pairs = _pairs(value, _folded, document)
        children = {}
        for name, field in fields.items():
            key, node = pairs.pop(_folded(name), (None, None))
            line = key.line if key else 0
            if node and not node.null:
                children[name] = _Child(name, line, node)
            elif node and NoneType in get_args(field.annotation):
                children[name] = _Child(name, line, None)
            elif field.is_required():
                children[name] = _Child(name, line, None)
                document.mistake((*document.place, name), f"this is missing. Add it. {field.description or ''}", line)
        for key, node in pairs.values():
            if document.place or not str(key.value).startswith(("x-", "$schema")):
                advice = _advice(str(key.value), node, list(fields), document.model)
                document.mistake(document.place, f"unknown key {quoted(str(key.value))}. {advice}", key.line)
        return children

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _read_field(cls, child: _Child, validator: _Validator, info: Any) -> Any:
        field = cls.model_fields[info.field_name]
        found = _validate_child(child, lambda value: validator(_respelled(value, field.annotation)), info)
        return field.default if found is None and child.node and not field.is_required() else found


def _list_items(value: Any) -> list[_Child]:
    if isinstance(value, tuple):
        raise PydanticKnownError("list_type")
    nodes = [Node(value, 0)] if isinstance(value, str) else value  # one item needs no brackets
    nodes = [node for node in nodes if node.value or not node.plain]
    return [_Child(index, node.line, node) for index, node in enumerate(nodes)]


def _validate_by_name(value: Any, validator: _Validator, info: Any) -> dict[Any, Any]:
    if not isinstance(value, tuple):
        raise PydanticKnownError("dict_type")
    children = {}
    for key, node in _pairs(value, lambda name: _composed(name).casefold(), info.context).values():
        name = _composed(str(key.value))
        children[_Child(name, key.line, key)] = _Child(name, key.line, Node("", key.line) if node.null else node)
    return {name: found for name, found in validator(children).items() if name is not None}


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Fill it in.")
    if len(text := text.strip(" \n")) > MAX_TEXT:
        raise ValueError(f"it is over {MAX_TEXT:,} characters long. Shorten it.")
    if escape_controls(text) != text or "\n" in text:
        raise ValueError(f"{quoted(text)} holds a line break or control character. Remove it; write paths with '/'.")
    return text


def _number(text: Any) -> int | float:
    if not isinstance(text, str):
        raise PydanticKnownError("int_type")
    digits = text.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?[0-9]{1,15}", digits):
        return int(digits)
    if re.fullmatch(r"[-+]?([0-9]{1,15}\.?[0-9]{0,30}|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?", digits):
        return float(digits)
    raise ValueError(f"{quoted(text)} is not a number. Write it like 12 or 0.5, with no comma and no unit.")


_Item = Annotated[_Value, WrapValidator(_validate_child)]
Text = Annotated[str, AfterValidator(_one_line)]
"""One line of text that is safe to print."""
Number = Annotated[int | float, BeforeValidator(_number)]
"""A number, which is an `int` if it is written with no point and no exponent."""
ListOf = Annotated[list[_Item[_Value]], BeforeValidator(_list_items)]
"""A list. An item with a mistake is None."""
TextOrList = Annotated[str | ListOf[str], Field(union_mode="left_to_right")]
"""Text, or a list of texts, where the two mean different things."""
ByName = Annotated[dict[_Item[_Key], _Item[_Value]], WrapValidator(_validate_by_name)]
"""A mapping from names that the writer chooses. A name with a mistake is left out, and a value with one is None."""


def _folded(word: str) -> str:
    """Return what `move_ms`, `move-ms`, `Move MS` and `moveMs` have in common."""
    return re.sub(r"[-\u2010-\u2015_\s]", "", word).casefold()


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip(" \n"))


def _respelled(value: Any, annotation: Any) -> Any:
    """Turn a whole number, a switch or a choice into the spelling that pydantic expects."""
    if not isinstance(value, str):
        return value
    if get_args(annotation)[1:] == (NoneType,):
        annotation = get_args(annotation)[0]
    if annotation is int:
        return _whole_number(value.strip())
    if get_origin(annotation) is Literal:
        choices = {_folded(choice): choice for choice in get_args(annotation)}
        if _folded(value) not in choices:
            raise ValueError(f"{quoted(value)} is not known. {suggestion(value, choices.values())}")
        return choices[_folded(value)]
    return value.strip() if annotation is bool else value


def _whole_number(text: str) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(f"'{text}' could be a fraction or thousands. Write a whole number, with no point.")
    digits = re.sub(r"\D", "", text) if re.fullmatch(r"[1-9]\d{0,2}([,\s']\d{3})+", text) else text
    is_number = re.fullmatch(r"[-+]?\d[\d_]{0,30}(\.\d{0,30})?([eE]\+?\d{1,2})?", digits)
    if not is_number or (number := Decimal(digits.replace("_", ""))) != int(number):
        raise ValueError(f"{quoted(text)} is not a whole number. Write digits alone, with no unit.")
    return int(number)


def _pairs(mapping: Any, fold: Callable[[str], str], document: Document) -> dict[str, tuple[Node, Node]]:
    """Return a mapping's pairs by folded key, with those that `<<` brings in. A repeated key is a mistake."""
    own: dict[str, tuple[Node, Node]] = {}
    merged: dict[str, tuple[Node, Node]] = {}
    for key, node in mapping:
        problem = ""
        if not isinstance(key.value, str):
            problem = "a key must be text. Remove the brackets, or quote it."
        elif key.plain and key.value == "<<":
            for source in node.value if isinstance(node.value, list) else [node]:
                if isinstance(source.value, tuple):
                    merged |= {k: pair for k, pair in _pairs(source.value, fold, document).items() if k not in merged}
                else:
                    problem = "'<<' can only bring in keys. Give it the alias of a mapping."
        elif (first := own.setdefault(fold(key.value), (key, node))[0]) is not key:
            problem = f"{quoted(key.value)} repeats {quoted(str(first.value))} on line {first.line}. Remove one."
        if problem:
            document.mistake(document.place, problem, key.line)
    return merged | own


def _advice(key: str, node: Node, known: list[str], model: type) -> str:
    """Say what to do about an unknown key."""
    if ":" in key or "=" in key:
        return "Write 'key: value', with a space after the colon."
    if places := dict.fromkeys(_places_of(_folded(key), model, "at the top level")):
        alike = "".join(f" Or did you mean '{name}'?" for name in known if _folded(key) in _folded(name))
        return f"It belongs {join_words(places, 'or')}.{alike}"
    anchor = " A top-level key that only holds an anchor must start with 'x-'." if node.anchored else ""
    return suggestion(key, known) + anchor


def _places_of(key: str, kind: Any, where: str) -> Iterator[str]:
    """Yield each part of the file that does have this key, in words."""
    for name, field in getattr(kind, "model_fields", {}).items():
        if _folded(field.alias or name) == key:
            yield where
        yield from _places_of(key, field.annotation, f"under '{name}'")
    for inner in get_args(kind):
        yield from _places_of(key, inner, where)
