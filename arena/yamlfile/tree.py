"""From text to a tree that keeps each value as it was typed, with its line.

The tree is built from the parser's events, so that the limits hold before an alias or a merge is ever expanded.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from arena.yamlfile.mistakes import UnreadableError, quoted

MAX_DEPTH = 20
MAX_VALUES = 50_000

_CHARACTERS_PER_VALUE = 100  # a long text counts as many values, or aliases could multiply it
_TAB_WIDTHS = (2, 4, 8)
_NULLS = {"", "~", "null", "Null", "NULL"}
_CURLY_QUOTED = re.compile("[\u201c\u201e](.*)[\u201d\u201c]|\u2018(.*)\u2019")
_HINTS = {
    "escape": "In double quotes a backslash is special: write paths with '/', or use single quotes.",
    "quoted scalar": "Close the quote.",
    "flow sequence": "Put commas between the items, and close the '['.",
    "flow mapping": "Put commas between the pairs, and close the '{'.",
    "mapping values": "Line the key up with its neighbours, put a space after each key's colon, and quote any text "
    "that holds ': '.",
    "simple key": "Write 'key: value', with a space after the colon.",
    "block": "Line it up with its neighbours, and quote either the whole of a value or none of it.",
}


@dataclass(slots=True)
class Node:
    """Text, a list, or a mapping as pairs, in which a key may repeat."""

    value: "str | list[Node] | tuple[tuple[Node, Node], ...]"
    line: int = field(compare=False)
    plain: bool = False  # text with no quotes
    anchored: bool = False
    size: int = 1  # in values, with aliases expanded
    depth: int = 0

    @property
    def null(self) -> bool:
        """Whether this is one of YAML's ways to write nothing."""
        return self.plain and self.value in _NULLS


def parse(text: str) -> Node:
    """The tree of a text's one document. Raises UnreadableError.

    YAML forbids tabs for indentation. They are taken at any usual width, unless the width changes the meaning.
    """
    if "\t" not in text:
        return _parse(text)
    # Only tabs that follow a line's indentation and dashes are sure to be mere separators.
    lines = [re.split(r"(?=[^-\s])", line, maxsplit=1) for line in text.split("\n")]
    trees, failures = [], []
    for reading in dict.fromkeys(
        "\n".join(indent.expandtabs(width) + "".join(rest).replace("\t", " ") for indent, *rest in lines)
        for width in _TAB_WIDTHS
    ):
        try:
            trees.append(_parse(reading))
        except _TooBigError:
            raise
        except UnreadableError as failure:
            failures.append(failure)
    if not trees:
        raise max(failures, key=lambda failure: failure.mistake.line)
    if any(tree != trees[0] for tree in trees):
        line = next(number for number, (indent, *_) in enumerate(lines, 1) if "\t" in indent)
        raise UnreadableError(line, "what belongs under what depends on the width of a tab. Indent with spaces.")
    return trees[0]


class _TooBigError(UnreadableError):
    pass


def _parse(text: str) -> Node:
    stream = YAML(typ="safe", pure=True).parse(text)
    builder = _Builder(stream)
    try:
        with warnings.catch_warnings(action="ignore"):
            documents = [builder.node(next(stream)) for event in stream if isinstance(event, events.DocumentStartEvent)]
    except MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except (YAMLError, ValueError, OverflowError, AssertionError):  # the parser's ways with bad escapes and directives
        raise UnreadableError(builder.line, "this is not valid YAML. Check each '\\' and '%' from here on.") from None
    documents = [document for document in documents if not document.null]
    if len(documents) > 1:
        raise UnreadableError(documents[1].line, "a second document starts here. Remove the '---' above it.")
    return documents[0] if documents else Node("", 1, plain=True)


def _syntax_error(error: MarkedYAMLError, text: str) -> UnreadableError:
    cause = ", ".join(filter(None, [error.context, error.problem]))
    # What was never closed is noticed long after the line that needs mending.
    unclosed = any(word in cause for word in ("quoted scalar", "flow", "simple key"))
    mark = (error.context_mark if unclosed else None) or error.problem_mark or error.context_mark
    lines = text.rstrip().split("\n")
    index = min(mark.line, len(lines) - 1)
    hint = next((hint for word, hint in _HINTS.items() if word in cause), "If this is text, put it in quotes.")
    return UnreadableError(index + 1, f"cannot read {quoted(lines[index].strip())}: {error.problem}. {hint}")


class _Builder:
    def __init__(self, stream: Iterator[Any]) -> None:
        self._stream = stream
        self._anchors: dict[str, Node] = {}
        self._values = 0
        self.line = 1

    def node(self, event: Any, level: int = 0) -> Node:
        line = self.line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"no anchor {quoted('&' + event.anchor)} ends before this alias"
                raise UnreadableError(line, f"{message}. Define it above, or quote text that starts with '*'.")
            return self._counted(self._anchors[event.anchor], level)
        if event.tag and not re.fullmatch(r"!|tag:yaml.org,2002:(str|int|float|bool|null|seq|map|merge)", event.tag):
            raise UnreadableError(line, f"the tag {quoted(event.tag)} is not supported. Remove it, or quote the text.")
        if isinstance(event, events.ScalarEvent):
            node = self._counted(_scalar(event, line), level)
        else:
            node = self._counted(Node([], line), level)
            children = []
            while not isinstance(child := next(self._stream), events.CollectionEndEvent):
                children.append(self.node(child, level + 1))
            is_list = isinstance(event, events.SequenceStartEvent)
            node.value = children if is_list else tuple(zip(children[::2], children[1::2], strict=True))
            node.size += sum(child.size for child in children)
            node.depth = 1 + max((child.depth for child in children), default=0)
        if event.anchor:
            node.anchored = True
            self._anchors[event.anchor] = node
        return node

    def _counted(self, node: Node, level: int) -> Node:
        self._values += node.size
        if self._values > MAX_VALUES:
            message = f"the file has over {MAX_VALUES:,} values, counting what its aliases repeat. Shorten it."
            raise _TooBigError(self.line, message)
        if level + node.depth > MAX_DEPTH:
            raise _TooBigError(self.line, f"this is nested over {MAX_DEPTH} levels deep. Check the brackets.")
        return node


def _scalar(event: Any, line: int) -> Node:
    # JSON spells an emoji as two escapes, which the parser leaves as two halves.
    text = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
    plain = not event.style and not str(event.tag).endswith(":str")
    if plain and (curly := _CURLY_QUOTED.fullmatch(text)):
        text, plain = curly[1] or curly[2] or "", False
    return Node(text, line, plain, size=1 + len(text) // _CHARACTERS_PER_VALUE)
