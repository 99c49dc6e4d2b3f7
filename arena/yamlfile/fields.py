"""The pydantic types that a file's models are made of. Their validators accept the spellings that people use.

Each list or mapping wraps its values in `_Child` and validates them one by one, so that one mistake hides no other.
A validator is given a `Node.value`, so a tuple stands for a mapping.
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
from pydantic.fields import FieldInfo
from pydantic_core import PydanticKnownError

from arena.text import escape_controls, join_words, suggestion
from arena.yamlfile.document import Document
from arena.yamlfile.tree import Node, quoted

MAX_TEXT = 1000

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_Validator = Callable[[Any], Any]
_Pair = tuple[Node, Node]  # a key and its value


@dataclass(eq=False)
class _Child:
    """A value in a list or a mapping, with its index or key, and the line on which to report its mistakes."""

    step: str | int
    line: int
    node: Node | None  # None if the value is missing or null


def _validate_child(child: _Child, validator: _Validator, info: Any) -> Any:
    document: Document = info.context
    if child.node is None:
        return None
    return document.validate((*document.place, child.step), child.line, child.node, validator)


class Section(pydantic.BaseModel):
    """A mapping with fixed keys. Every model in a file derives from it, and uses `ListOf` and `ByName` within.

    Only `Document.read` can validate one. In code, make one with no arguments or with `model_construct`.
    """

    model_config = pydantic.ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _match_keys(cls, value: Any, info: Any) -> Any:
        """Turn a mapping's pairs into a `_Child` for each field, and report the missing and the unknown keys."""
        if not isinstance(value, tuple):
            return value
        document: Document = info.context
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        unmatched = _pairs_by_key(value, _folded, document)
        children = {}
        for name, field in fields.items():
            pair = unmatched.pop(_folded(name), None)
            if child := _child_for_field(name, field, pair, document):
                children[name] = child
        for key, node in unmatched.values():
            _report_unknown_key(key, node, list(fields), document)
        return children

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _read_field(cls, child: _Child, validator: _Validator, info: Any) -> Any:
        """Validate one field. If its value has a mistake, return its default, or None if it has no default."""
        field = cls.model_fields[info.field_name]
        validated = _validate_child(child, lambda value: validator(_respelled(value, field.annotation)), info)
        has_mistake = validated is None and child.node is not None
        if has_mistake and not field.is_required():
            return field.default
        return validated


def _child_for_field(name: str, field: FieldInfo, pair: _Pair | None, document: Document) -> _Child | None:
    """Return what to validate for a field, given its pair in the file. None means that the field keeps its default."""
    line = 0
    if pair is not None:
        key, node = pair
        line = key.line
        if not node.is_null:
            return _Child(name, line, node)
        if NoneType in get_args(field.annotation):
            return _Child(name, line, None)
    if not field.is_required():
        return None
    document.mistake((*document.place, name), f"this is missing. Add it. {field.description or ''}", line)
    return _Child(name, line, None)


def _report_unknown_key(key: Node, node: Node, known_keys: list[str], document: Document) -> None:
    text = str(key.value)
    is_top_level = not document.place
    if is_top_level and text.startswith(("x-", "$schema")):  # these are for anchors and for editors
        return
    advice = _advice_on_unknown_key(text, node, known_keys, document.model)
    document.mistake(document.place, f"unknown key {quoted(text)}. {advice}", key.line)


def _list_items(value: Any) -> list[_Child]:
    """Wrap each item of a list, leaving out any dash that has nothing after it."""
    if isinstance(value, tuple):
        raise PydanticKnownError("list_type")
    nodes = [Node(value, 0)] if isinstance(value, str) else value  # one item needs no brackets
    nodes = [node for node in nodes if node.value or not node.is_plain]
    return [_Child(index, node.line, node) for index, node in enumerate(nodes)]


def _validate_by_name(value: Any, validator: _Validator, info: Any) -> dict[Any, Any]:
    if not isinstance(value, tuple):
        raise PydanticKnownError("dict_type")
    pairs = _pairs_by_key(value, lambda name: _composed(name).casefold(), info.context)
    children = {}
    for key, node in pairs.values():
        name = _composed(str(key.value))
        value_node = Node("", key.line) if node.is_null else node
        children[_Child(name, key.line, key)] = _Child(name, key.line, value_node)
    validated = validator(children)
    return {name: item for name, item in validated.items() if name is not None}


def _validate_text(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Fill it in.")
    text = text.strip(" \n")
    if len(text) > MAX_TEXT:
        raise ValueError(f"it is over {MAX_TEXT:,} characters long. Shorten it.")
    if escape_controls(text) != text or "\n" in text:
        raise ValueError(f"{quoted(text)} holds a line break or control character. Remove it; write paths with '/'.")
    return text


def _parse_number(text: Any) -> int | float:
    if not isinstance(text, str):
        raise PydanticKnownError("int_type")
    digits = text.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?[0-9]{1,15}", digits):
        return int(digits)
    if re.fullmatch(r"[-+]?([0-9]{1,15}\.?[0-9]{0,30}|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?", digits):
        return float(digits)
    raise ValueError(f"{quoted(text)} is not a number. Write it like 12 or 0.5, with no comma and no unit.")


_Item = Annotated[_Value, WrapValidator(_validate_child)]
Text = Annotated[str, AfterValidator(_validate_text)]
"""One line of text that is safe to print."""
Number = Annotated[int | float, BeforeValidator(_parse_number)]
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
    is_optional = get_args(annotation)[1:] == (NoneType,)
    if is_optional:
        annotation = get_args(annotation)[0]
    if annotation is int:
        return _parse_whole_number(value.strip())
    if get_origin(annotation) is Literal:
        choices = {_folded(choice): choice for choice in get_args(annotation)}
        if _folded(value) not in choices:
            raise ValueError(f"{quoted(value)} is not known. {suggestion(value, choices.values())}")
        return choices[_folded(value)]
    return value.strip() if annotation is bool else value


def _parse_whole_number(text: str) -> int:
    """Read a whole number, which may be written as `1,000`, `1 000`, `1_000`, `1000.0` or `1e3`."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(f"'{text}' could be a fraction or thousands. Write a whole number, with no point.")
    has_thousands_separators = re.fullmatch(r"[1-9]\d{0,2}([,\s']\d{3})+", text)
    digits = re.sub(r"\D", "", text) if has_thousands_separators else text
    if re.fullmatch(r"[-+]?\d[\d_]{0,30}(\.\d{0,30})?([eE]\+?\d{1,2})?", digits):
        number = Decimal(digits.replace("_", ""))
        if number == int(number):
            return int(number)
    raise ValueError(f"{quoted(text)} is not a whole number. Write digits alone, with no unit.")


def _pairs_by_key(mapping: Any, fold: Callable[[str], str], document: Document) -> dict[str, _Pair]:
    """Return a mapping's pairs by folded key, with those that `<<` brings in. A repeated key is a mistake."""
    written: dict[str, _Pair] = {}
    merged: dict[str, _Pair] = {}
    for key, node in mapping:
        if not isinstance(key.value, str):
            document.mistake(document.place, "a key must be text. Remove the brackets, or quote it.", key.line)
        elif key.is_plain and key.value == "<<":
            _merge_into(merged, key, node, fold, document)
        else:
            first_key, _ = written.setdefault(fold(key.value), (key, node))
            if first_key is not key:
                message = f"{quoted(key.value)} repeats {quoted(str(first_key.value))} on line {first_key.line}."
                document.mistake(document.place, f"{message} Remove one.", key.line)
    return merged | written


def _merge_into(
    merged: dict[str, _Pair], key: Node, node: Node, fold: Callable[[str], str], document: Document
) -> None:
    """Add the pairs of the mappings that one `<<` names. The first mapping to have a key gives its value."""
    sources = node.value if isinstance(node.value, list) else [node]
    mappings = [source.value for source in sources if isinstance(source.value, tuple)]
    for mapping in mappings:
        for folded_key, pair in _pairs_by_key(mapping, fold, document).items():
            merged.setdefault(folded_key, pair)
    if len(mappings) < len(sources):
        document.mistake(document.place, "'<<' can only bring in keys. Give it the alias of a mapping.", key.line)


def _advice_on_unknown_key(key: str, node: Node, known_keys: list[str], model: type) -> str:
    if ":" in key or "=" in key:
        return "Write 'key: value', with a space after the colon."
    places = dict.fromkeys(_places_with_key(_folded(key), model, "at the top level"))
    if places:
        alike = "".join(f" Or did you mean '{name}'?" for name in known_keys if _folded(key) in _folded(name))
        return f"It belongs {join_words(places, 'or')}.{alike}"
    advice = suggestion(key, known_keys)
    if node.has_anchor:
        advice += " A top-level key that only holds an anchor must start with 'x-'."
    return advice


def _places_with_key(key: str, annotation: Any, where: str) -> Iterator[str]:
    """Yield, in words, each part of the file that has this folded key. The search starts at a type that is `where`."""
    for name, field in getattr(annotation, "model_fields", {}).items():
        if _folded(field.alias or name) == key:
            yield where
        yield from _places_with_key(key, field.annotation, f"under '{name}'")
    for inner in get_args(annotation):
        yield from _places_with_key(key, inner, where)
