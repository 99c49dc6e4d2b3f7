"""Parsing a YAML file into a tree that keeps each value as text, with its line.

The tree is built from the parser's events, so that the limits apply before an alias or a merge is ever expanded.
"""

import json
import re
import warnings
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from arena.text import clip, escape_controls

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_VALUES = 50_000

_CHARACTERS_PER_VALUE = 100  # a long text counts as many values, or aliases could multiply it
_TAB_WIDTHS = (2, 4, 8)
# Outside quotes, these stand for a space or a line end. Each becomes one character, so that positions stay the same.
_ASCII_SPACING = str.maketrans("\t\xa0\u2007\u202f\u3000\x85\u2028\u2029", "     \n\n\n")
_CURLY_QUOTED = re.compile("[\u201c\u201e].*[\u201d\u201c]|\u2018.*\u2019")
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


class UnreadableError(Exception):
    """A mistake after which nothing more can be read. Line 0 stands for the whole file."""

    def __init__(self, line: int, message: str) -> None:
        self.line = line
        self.message = message


@dataclass(slots=True)
class Node:
    """One value in the file: text, a list, or a mapping as a tuple of pairs, in which a key may repeat."""

    value: "str | list[Node] | tuple[tuple[Node, Node], ...]"
    line: int = field(compare=False)
    plain: bool = False  # text with no quotes
    anchored: bool = False
    size: int = 1  # in values, with aliases expanded
    depth: int = 0
    # How far before the end of its line a text starts and ends. Unlike a column, that does not depend on tabs.
    from_line_end: tuple[int, int] = field(default=(0, 0), compare=False)

    @property
    def null(self) -> bool:
        """Whether this is one of YAML's ways to write nothing."""
        return self.plain and self.value in ("", "~", "null", "Null", "NULL")


def quoted(text: str) -> str:
    """Quote a user's text for a message: shortened, on one line, and with control characters escaped."""
    return "'" + escape_controls(clip(text, 120)).replace("\n", r"\n").replace("\t", r"\t") + "'"


def parse(text: str) -> Node:
    """Return the tree of a text's one document. Raises UnreadableError.

    YAML forbids indenting with tabs. They are accepted here, unless the usual tab widths give different trees.
    """
    lines = [re.split(r"(?=[^-\s])", line, maxsplit=1) for line in re.split("\r{0,2}\n|\r", text)]
    texts = ("\n".join(indent.expandtabs(width) + "".join(rest) for indent, *rest in lines) for width in _TAB_WIDTHS)
    trees = []
    failures = []
    for reading in dict.fromkeys(texts):
        try:
            trees.append(_Parser(reading).document())
        except _TooBigError:
            raise
        except UnreadableError as failure:
            failures.append(failure)
    if not trees:
        raise max(failures, key=lambda failure: failure.line)
    if any(tree != trees[0] for tree in trees):
        line = next(number for number, (indent, *_) in enumerate(lines, 1) if "\t" in indent)
        raise UnreadableError(line, "the nesting here depends on the width of a tab. Indent with spaces.")
    return trees[0]


def read_text(path: Path) -> str:
    """Return the text of a file that a user wrote. Raises UnreadableError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UnreadableError(0, f"is over the limit of {MAX_BYTES >> 20} MiB. Check that this is the right file.")
        # YAML tells UTF-8, UTF-16 and UTF-32 apart by JSON's rule, which ruamel.yaml implements only in part.
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UnreadableError(0, f"cannot be read: {error.strerror}. Check its path and permissions.") from None
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].decode(error.encoding, "replace").splitlines())
        raise UnreadableError(line, "this line is not Unicode text. Open the file and save it as UTF-8.") from None


def with_texts(data: bytes, texts: Sequence[tuple[Node, str]]) -> bytes:
    """Return a file with other text in the place of some of its one-line values, and otherwise as it was saved."""
    encoding = json.detect_encoding(data)
    parts = re.split("(\r{0,2}\n|[\r\x85\u2028\u2029])", data.decode(encoding))  # lines and their ends, in turn
    for node, text in sorted(texts, key=lambda each: each[0].from_line_end, reverse=True):
        line = parts[place := 2 * (node.line - 1)]
        start, end = (len(line) - distance for distance in node.from_line_end)
        parts[place] = line[:start] + text + line[end:]
    return "".join(parts).encode(encoding)


class _TooBigError(UnreadableError):
    pass


class _Parser:
    """Builds the tree of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        spaced = re.sub(r"(?m)^`(?=``\w* *$)", "#", text.translate(_ASCII_SPACING))  # a Markdown fence is a comment
        self._events = YAML(typ="safe", pure=True).parse(spaced)
        self._line_ends = [found.start() for found in re.finditer("(?m)$", spaced)]
        self._anchors: dict[str, Node] = {}
        self._values = 0
        self._line = 1

    def document(self) -> Node:
        try:
            with warnings.catch_warnings(action="ignore"):
                starts = (event for event in self._events if isinstance(event, events.DocumentStartEvent))
                roots = [root for _ in starts if not (root := self._node(next(self._events), 0)).null]
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except ReaderError as error:
            message = f"the control character U+{error.character:04X} is not text. Remove it, and save it as UTF-8."
            raise UnreadableError(self._text.count("\n", 0, error.position) + 1, message) from None
        except (YAMLError, ValueError, OverflowError, AssertionError):  # raised for bad escapes and directives
            raise UnreadableError(self._line, "this is not valid YAML. Check each '\\' and '%' from here on.") from None
        if len(roots) > 1:
            raise UnreadableError(roots[1].line, "a second document starts here. Remove the '---' above it.")
        return roots[0] if roots else Node((), 1)

    def _syntax_error(self, error: MarkedYAMLError) -> UnreadableError:
        cause = f"{error.context}, {error.problem}"
        # The parser notices an unclosed quote or bracket long after the line that opened it.
        unclosed = any(word in cause for word in ("quoted scalar", "flow", "simple key"))
        mark = (error.context_mark if unclosed else None) or error.problem_mark or error.context_mark
        lines = self._text.rstrip().split("\n")
        index = min(mark.line, len(lines) - 1)
        hint = next((hint for word, hint in _HINTS.items() if word in cause), "If this is text, put it in quotes.")
        return UnreadableError(index + 1, f"cannot read {quoted(lines[index].strip())}: {error.problem}. {hint}")

    def _node(self, event: Any, depth: int) -> Node:
        line = self._line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"no anchor {quoted('&' + event.anchor)} ends before this alias"
                raise UnreadableError(line, f"{message}. Define it above, or quote text that starts with '*'.")
            return self._counted(self._anchors[event.anchor], depth)
        if event.tag and not re.fullmatch(r"!|tag:yaml.org,2002:(str|int|float|bool|null|seq|map|merge)", event.tag):
            raise UnreadableError(line, f"the tag {quoted(event.tag)} is not supported. Remove it, or quote the text.")
        if isinstance(event, events.ScalarEvent):
            node = self._counted(self._scalar(event), depth)
        else:
            node = self._counted(Node([], line), depth)
            children = []
            while not isinstance(child := next(self._events), events.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            is_list = isinstance(event, events.SequenceStartEvent)
            node.value = children if is_list else tuple(zip(children[::2], children[1::2], strict=True))
            node.size += sum(child.size for child in children)
            node.depth = 1 + max((child.depth for child in children), default=0)
        if event.anchor:
            node.anchored = True
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any) -> Node:
        text = event.value
        plain = not event.style and not str(event.tag).endswith(":str")
        typed = self._text[event.start_mark.index : event.end_mark.index]
        if event.style in ("'", '"') and typed.translate(_ASCII_SPACING) != typed:  # read it again, as it was typed
            text = YAML(typ="base", pure=True).load(typed[typed.index(event.style) :])
        elif plain and _CURLY_QUOTED.fullmatch(text):  # a word processor's quotes
            text = (text if "\n" in typed else typed[-len(text) :])[1:-1]
            plain = False
        elif plain:
            text = re.sub("[\u200b\ufeff]", "", text)  # invisible characters that come with pasted text
        # JSON spells an emoji as two escapes, which the parser leaves as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16")
        line_end = self._line_ends[bisect_left(self._line_ends, event.end_mark.index)]
        span = line_end - event.start_mark.index, line_end - event.end_mark.index
        return Node(text, self._line, plain, size=1 + len(text) // _CHARACTERS_PER_VALUE, from_line_end=span)

    def _counted(self, node: Node, depth: int) -> Node:
        self._values += node.size
        if self._values > MAX_VALUES:
            message = f"the file has over {MAX_VALUES:,} values, counting what its aliases repeat. Shorten it."
            raise _TooBigError(self._line, message)
        if depth + node.depth > MAX_DEPTH:
            raise _TooBigError(self._line, f"this is nested over {MAX_DEPTH} levels deep. Check the brackets.")
        return node
