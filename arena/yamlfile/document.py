"""A YAML file that is being read, and the mistakes found in it, which are all reported at once."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from arena.errors import UsageError
from arena.text import clip, escape_controls, join_words
from arena.yamlfile.tree import Node, UnreadableError, parse, quoted, read_text, replace_values

MAX_MISTAKES = 100

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value, such as `("tournaments", 0, "seats")`."""

_Model = TypeVar("_Model", bound=BaseModel)
# The message for a value of the right shape, by pydantic's type of error.
_MESSAGES = {
    "value_error": "{error}",
    "bool_parsing": "{found} is neither on nor off. Write true or false.",
    "greater_than_equal": "it must be at least {ge:,}. Raise it.",
    "less_than_equal": "it must be at most {le:,}. Lower it.",
    "too_long": "it has over {max_length:,} entries. Remove some.",
    "too_short": "it is empty. Fill it in.",
}
# The shape that a value should have had, by pydantic's type of error.
_SHAPES = {
    "string_type": "a single value",
    "int_type": "a single value",
    "bool_type": "a single value",
    "literal_error": "a single value",
    "dict_type": "lines of 'key: value'",
    "model_type": "lines of 'key: value'",
    "list_type": "a list, each item starting with '- '",
}


class YamlError(UsageError):
    """All the mistakes in one file, each on a line of the form `file:line: message`."""


class Document:
    """One YAML file, and the mistakes found in it. `label` names the file in messages.

    Call `read`, report what else is wrong with `mistake`, then call `finish`. Any of them may raise YamlError.
    """

    def __init__(self, path: Path, label: str, read: Callable[[Path], str] = read_text) -> None:
        self.warnings: list[str] = []
        self.place: Place = ()  # of the value that is being validated
        self._path = path
        self._label = label
        self._nodes: dict[Place, Node] = {}
        self._lines: dict[Place, int] = {(): 1}
        self._mistakes: dict[str, int] = {}  # each message, and its line
        self._invalid: set[Place] = set()
        try:
            self._root = parse(read(path))
        except UnreadableError as error:
            raise YamlError(self._located((), error.message, error.line)) from None

    def read(self, model: type[_Model]) -> _Model:
        """Return the file as a `Section`. A value with a mistake is replaced by its default, or else by None."""
        self.model = model  # for the advice on a key that is in the wrong place
        whole_file: Place = ()
        first_line = 1
        top: _Model | None = self.validate(
            whole_file, first_line, self._root, lambda value: model.model_validate(value, context=self)
        )
        if top is None:
            raise YamlError(self._report())
        return top

    def is_valid(self, place: Place) -> bool:
        """Whether there is no mistake at or below a place, so that checks which build on it make sense."""
        return place not in self._invalid

    def mistake(self, place: Place, message: str, line: int = 0) -> None:
        """Record a mistake, on the line of its place unless `line` is given. The message names the cause and fix."""
        line = line or self._line_of(place)
        for length in range(len(place) + 1):  # the place, and every place that contains it
            self._invalid.add(place[:length])
        self._mistakes[self._located(place, message, line)] = line
        if len(self._mistakes) >= MAX_MISTAKES:
            raise YamlError(f"{self._report()}\nStopped after {MAX_MISTAKES} mistakes.")

    def warn(self, place: Place, message: str) -> None:
        """Add to `warnings` something that is allowed but may not be meant."""
        if len(self.warnings) < MAX_MISTAKES:
            self.warnings.append(self._located(place, message, self._line_of(place)))

    def finish(self) -> None:
        """Raise the mistakes, if there are any."""
        if self._mistakes:
            raise YamlError(self._report())

    def edited(self, texts: Mapping[Place, str]) -> bytes:
        """Return the file's bytes with new text for the one-line values at some places. Call `read` first."""
        data = self._path.read_bytes()
        return replace_values(data, [(self._nodes[place], text) for place, text in texts.items()])

    def validate(self, place: Place, line: int, node: Node, validator: Callable[[Any], Any]) -> Any:
        """Run a pydantic validator on one value of the file. If it fails, record the mistake and return None."""
        outer_place = self.place
        self.place = place
        self._lines[place] = line
        self._nodes[place] = node
        try:
            return validator(node.value)
        except ValueError as error:
            message = _explain(error, node) if isinstance(error, ValidationError) else str(error)
            self.mistake(place, message)
            return None
        finally:
            self.place = outer_place

    def _line_of(self, place: Place) -> int:
        """Return the line of a place or, if it has none, of the nearest place that contains it."""
        return self._lines.get(place) or self._line_of(place[:-1])

    def _located(self, place: Place, message: str, line: int) -> str:
        """Return a message as `file:line: key: message`, with the place's innermost key."""
        where = f"{self._label}:{line}" if line else self._label
        keys = [step for step in place if isinstance(step, str)]
        key = f"{clip(keys[-1], 60)}: " if keys else ""
        return escape_controls(f"{where}: {key}{message}").strip()

    def _report(self) -> str:
        """Return all the mistakes, in the order of their lines."""
        return "\n".join(sorted(self._mistakes, key=lambda message: self._mistakes[message]))


def _explain(error: ValidationError, node: Node) -> str:
    """Put pydantic's error as a cause and a fix."""
    found = _describe_value(node)
    # A union has an error for each shape that the value does not have, so any other error says more than those.
    for detail in error.errors():
        if detail["type"] not in _SHAPES:
            template = _MESSAGES.get(detail["type"], "{found} is not valid. {msg}.")
            return template.format(found=found, msg=detail["msg"], **detail.get("ctx", {}))
    shapes = dict.fromkeys(_SHAPES[detail["type"]] for detail in error.errors())
    hint = " Quote text that holds ': ' or starts with a bracket." if _SHAPES["string_type"] in shapes else ""
    return f"found {found}. Write {join_words(shapes, 'or')}.{hint}"


def _describe_value(node: Node) -> str:
    if isinstance(node.value, str):
        return quoted(node.value)
    if isinstance(node.value, list):
        return "a list"
    return "keys"
