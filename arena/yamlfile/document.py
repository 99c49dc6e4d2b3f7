"""Reading a tree into a model, going on after each mistake so that all are reported at once."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, TypeAdapter, ValidationError

from arena.text import clip, escape_controls, join_words, suggestion
from arena.yamlfile.decoding import read_text
from arena.yamlfile.mistakes import Mistake, UnreadableError, YamlError, quoted
from arena.yamlfile.scalars import convert, folded
from arena.yamlfile.tree import Node, parse

MAX_MISTAKES = 100
MAX_TEXT = 1000

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_Model = TypeVar("_Model", bound=BaseModel)
_BOUNDS = {
    "greater_than_equal": "it must be at least {ge:,}. Raise it.",
    "less_than_equal": "it must be at most {le:,}. Lower it.",
    "too_long": "it has over {max_length:,} entries. Remove some.",
    "too_short": "it is empty. Fill it in.",
}
_SHAPES: dict[type, str] = {
    str: "a single value",
    list: "a list, each item starting with '- '",
    tuple: "lines of 'key: value'",
}


def _one_line(text: str) -> str:
    text = text.strip()
    if not text:
        raise ValueError("it is empty. Fill it in.")
    if len(text) > MAX_TEXT:
        raise ValueError(f"it is over {MAX_TEXT:,} characters long. Shorten it.")
    if escape_controls(text) != text or "\n" in text or "\t" in text:
        raise ValueError(
            f"{quoted(text)} holds a line break or a control character. Remove it, and write paths with '/'."
        )
    return text


Text = Annotated[str, AfterValidator(_one_line)]
"""One line of text that is safe to print."""


class Document:
    """One file, and the mistakes found in it. `label` names it in messages.

    Call `read`, report what else is wrong with `mistake`, then call `finish`. Any of them may raise YamlError.
    """

    def __init__(self, path: Path, label: str) -> None:
        self.warnings: list[str] = []
        self._label = label
        self._lines: dict[Place, int] = {(): 1}
        self._mistakes: dict[Mistake, None] = {}
        self._spoiled: set[Place] = set()
        self._homes: dict[str, list[str]] = {}
        try:
            self._root = parse(read_text(path))
        except UnreadableError as error:
            raise YamlError.of(label, [error.mistake]) from None

    def read(self, model: type[_Model]) -> _Model:
        """The file as a model. What could not be read is not `sound`, and has its default or else None."""
        for key, home in dict.fromkeys(_keys(model, "at the top level")):
            self._homes.setdefault(folded(key), []).append(home)
        found: _Model | None = self._value(self._root, model, ())
        if found is None:
            raise YamlError.of(self._label, self._mistakes)
        return found

    def sound(self, place: Place) -> bool:
        """Whether there is no mistake at or below a place, so that checks which build on it make sense."""
        return place not in self._spoiled

    def mistake(self, place: Place, message: str, line: int = 0) -> None:
        """Note a cause and its fix."""
        self._spoiled.update(place[:length] for length in range(len(place) + 1))
        self._mistakes[self._about(place, message, line)] = None
        if len(self._mistakes) >= MAX_MISTAKES:
            listed = YamlError.of(self._label, self._mistakes)
            raise YamlError(f"{listed}\nStopped after {MAX_MISTAKES} mistakes.")

    def warn(self, place: Place, message: str) -> None:
        """Add to `warnings` something that is allowed but may not be meant."""
        if len(self.warnings) < MAX_MISTAKES:
            self.warnings.append(self._about(place, message).located(self._label))

    def finish(self) -> None:
        """Raise the mistakes, if there are any."""
        if self._mistakes:
            raise YamlError.of(self._label, self._mistakes)

    def _about(self, place: Place, message: str, line: int = 0) -> Mistake:
        key = next((f"{clip(step, 60)}: " for step in reversed(place) if isinstance(step, str)), "")
        while place not in self._lines:
            place = place[:-1]
        return Mistake(line or self._lines[place], key + message)

    def _value(self, node: Node, annotation: Any, place: Place) -> Any:
        """The node as the annotation asks, or None after a mistake."""
        try:
            value = self._shaped(node, annotation, place)
            if get_origin(annotation) is Annotated and self.sound(place):
                return _adapter(annotation).validate_python(value)
        except ValidationError as error:
            first = error.errors()[0]
            template = "{error}" if first["type"] == "value_error" else _BOUNDS.get(first["type"])
            self.mistake(place, template.format(**first["ctx"]) if template else f"{first['msg']}.")
        except ValueError as error:
            self.mistake(place, str(error))
        else:
            return value
        return None

    def _shaped(self, node: Node, annotation: Any, place: Place) -> Any:
        if get_origin(annotation) is Annotated:
            annotation = get_args(annotation)[0]
        options = {_shape(option): option for option in _options(annotation)}
        if isinstance(node.value, str) and str not in options:
            if node.null:
                node = Node(() if tuple in options else [], node.line)
            elif list in options:  # one item needs no brackets
                node = Node([node], node.line)
        shape = type(node.value)
        if shape not in options:
            found = quoted(node.value) if isinstance(node.value, str) else "a list" if shape is list else "keys"
            wanted = join_words((_SHAPES[option] for option in options), "or")
            hint = " Quote text that holds ': ' or starts with a bracket." if str in options else ""
            raise ValueError(f"found {found}. Write {wanted}.{hint}")
        kind = options[shape]
        if get_origin(kind) is Annotated:
            return self._value(node, kind, place)
        if isinstance(node.value, str):
            return convert(node.value, kind)
        if isinstance(node.value, list):
            items = [item for item in node.value if not (item.plain and item.value == "")]
            self._lines.update({(*place, index): item.line for index, item in enumerate(items)})
            return [self._value(item, get_args(kind)[0], (*place, index)) for index, item in enumerate(items)]
        return self._named(node, kind, place) if get_origin(kind) is dict else self._model(node, kind, place)

    def _named(self, node: Node, kind: Any, place: Place) -> dict[str, Any]:
        """A mapping whose keys are the writer's own names."""
        key_kind, value_kind = get_args(kind)
        found = {}
        for key, value in self._pairs(node, place, _caseless).values():
            self._lines[(*place, str(key.value))] = key.line
            if (name := self._value(key, key_kind, (*place, str(key.value)))) is not None:
                self._lines[(*place, name)] = key.line
                found[name] = self._value(Node("", key.line, True) if value.null else value, value_kind, (*place, name))
        return found

    def _model(self, node: Node, model: type[BaseModel], place: Place) -> BaseModel:
        fields = {field.alias or name: (name, field) for name, field in model.model_fields.items()}
        pairs = self._pairs(node, place, folded)
        values: dict[str, Any] = {}
        for key, (name, field) in fields.items():
            here = (*place, key)
            typed, value = pairs.pop(folded(key), (None, None))
            if typed and value:
                self._lines[here] = typed.line
                if value.null and NoneType in get_args(field.annotation):
                    values[name] = None
                elif not value.null and (read := self._value(value, field.rebuild_annotation(), here)) is not None:
                    values[name] = read
            if field.is_required() and name not in values:
                values[name] = None
                if self.sound(here):
                    self.mistake(here, f"this is missing. Add it. {field.description or ''}")
        for typed, value in pairs.values():
            key = str(typed.value)
            if place or not key.startswith(("x-", "$schema")):
                self.mistake(place, f"unknown key {quoted(key)}. {self._advice(key, value, list(fields))}", typed.line)
        return model.model_construct(**values)

    def _advice(self, key: str, value: Node, known: list[str]) -> str:
        nearest = suggestion(key, known)
        if ":" in key or "=" in key:
            return "Write 'key: value', with a space after the colon."
        if homes := self._homes.get(folded(key)):
            alike = "".join(f" Or did you mean '{name}'?" for name in known if folded(key) in folded(name))
            return f"It belongs {join_words(homes, 'or')}.{alike}"
        if value.anchored:
            return f"{nearest} A top-level key that only holds an anchor must start with 'x-'."
        return nearest

    def _pairs(self, node: Node, place: Place, fold: Callable[[str], str]) -> dict[str, tuple[Node, Node]]:
        """A mapping's pairs by folded key, with those that `<<` brings in."""
        own: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        if not isinstance(node.value, tuple):
            self.mistake(place, "'<<' can only bring in keys. Give it the alias of a mapping.", node.line)
            return own
        for key, value in node.value:
            if not isinstance(key.value, str):
                self.mistake(place, "a key must be text. Remove the brackets, or quote it.", key.line)
            elif key.plain and key.value == "<<":
                for source in value.value if isinstance(value.value, list) else [value]:
                    for name, pair in self._pairs(source, place, fold).items():
                        merged.setdefault(name, pair)
            elif earlier := own.get(fold(key.value)):
                first = f"{quoted(str(earlier[0].value))} on line {earlier[0].line}"
                self.mistake(place, f"{quoted(key.value)} repeats {first}. Remove or rename one.", key.line)
            else:
                own[fold(key.value)] = key, value
        return merged | own


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def _options(annotation: Any) -> list[Any]:
    is_union = get_origin(annotation) in (Union, UnionType)
    return [option for option in get_args(annotation) if option is not NoneType] if is_union else [annotation]


def _is_model(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel)


def _shape(kind: Any) -> type:
    """The type of a node's value that can hold this kind."""
    if get_origin(kind) is Annotated:
        return _shape(get_args(kind)[0])
    if get_origin(kind) is dict or _is_model(kind):
        return tuple
    return list if get_origin(kind) is list else str


def _keys(kind: Any, home: str) -> Iterator[tuple[str, str]]:
    """Every key of a model and of the models within it, and where it belongs."""
    if _is_model(kind):
        for name, field in kind.model_fields.items():
            yield field.alias or name, home
            yield from _keys(field.annotation, f"under '{name}'")
    for inner in get_args(kind):
        yield from _keys(inner, home)
