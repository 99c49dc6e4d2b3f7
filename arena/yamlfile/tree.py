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
_SUPPORTED_TAG = re.compile(r"!|tag:yaml.org,2002:(str|int|float|bool|null|seq|map|merge)")
# Advice on a syntax error, by words in the parser's message. The first that matches is given.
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
    is_plain: bool = False  # text with no quotes
    has_anchor: bool = False
    size: int = 1  # in values, with aliases expanded
    depth: int = 0  # the levels of nesting below it
    # How far before the end of its line a text starts and ends. Unlike a column, that does not depend on tabs.
    from_line_end: tuple[int, int] = field(default=(0, 0), compare=False)

    @property
    def is_null(self) -> bool:
        """Whether this is one of YAML's ways to write nothing."""
        return self.is_plain and self.value in ("", "~", "null", "Null", "NULL")


def quoted(text: str) -> str:
    """Quote a user's text for a message: shortened, on one line, and with control characters escaped."""
    escaped = escape_controls(clip(text, 120)).replace("\n", r"\n").replace("\t", r"\t")
    return f"'{escaped}'"


def parse(text: str) -> Node:
    """Return the tree of a text's one document. Raises UnreadableError.

    YAML forbids indenting with tabs. They are accepted here, unless the usual tab widths give different trees.
    """
    lines = [_split_indent(line) for line in re.split("\r{0,2}\n|\r", text)]
    distinct_readings = dict.fromkeys(_with_tabs_expanded(lines, width) for width in _TAB_WIDTHS)
    trees = []
    failures = []
    for reading in distinct_readings:
        try:
            trees.append(_Parser(reading).document())
        except _TooBigError:
            raise
        except UnreadableError as failure:
            failures.append(failure)
    if not trees:
        raise max(failures, key=lambda failure: failure.line)  # the reading that got furthest
    if any(tree != trees[0] for tree in trees):
        first_with_tab = next(number for number, (indent, _) in enumerate(lines, 1) if "\t" in indent)
        raise UnreadableError(first_with_tab, "the nesting here depends on the width of a tab. Indent with spaces.")
    return trees[0]


def _split_indent(line: str) -> tuple[str, str]:
    """Return the white space and dashes at the start of a line, and the rest of the line."""
    content = re.search(r"[^-\s]", line)
    start = content.start() if content else len(line)
    return line[:start], line[start:]


def _with_tabs_expanded(lines: Sequence[tuple[str, str]], tab_width: int) -> str:
    return "\n".join(indent.expandtabs(tab_width) + rest for indent, rest in lines)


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
        text_so_far = error.object[: error.end].decode(error.encoding, "replace")
        line = len(text_so_far.splitlines())
        raise UnreadableError(line, "this line is not Unicode text. Open the file and save it as UTF-8.") from None


def replace_values(data: bytes, replacements: Sequence[tuple[Node, str]]) -> bytes:
    """Return a file with new text in the place of some of its one-line values, and otherwise as it was saved."""
    encoding = json.detect_encoding(data)
    parts = re.split("(\r{0,2}\n|[\r\x85\u2028\u2029])", data.decode(encoding))  # lines and their ends, in turn
    # Positions are measured from the end of the line, so going from left to right moves none that is still to come.
    left_to_right = sorted(replacements, key=lambda replacement: replacement[0].from_line_end, reverse=True)
    for node, text in left_to_right:
        index = 2 * (node.line - 1)
        line = parts[index]
        start = len(line) - node.from_line_end[0]
        end = len(line) - node.from_line_end[1]
        parts[index] = line[:start] + text + line[end:]
    return "".join(parts).encode(encoding)


class _TooBigError(UnreadableError):
    """The file is over a limit, so there is no use in trying another width of tab."""


class _Parser:
    """Builds the tree of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        cleaned = text.translate(_ASCII_SPACING)
        cleaned = re.sub(r"(?m)^`(?=``\w* *$)", "#", cleaned)  # a Markdown fence becomes a comment
        self._events = YAML(typ="safe", pure=True).parse(cleaned)
        self._line_ends = [match.start() for match in re.finditer("(?m)$", cleaned)]
        self._anchors: dict[str, Node] = {}
        self._value_count = 0
        self._line = 1  # of the latest node

    def document(self) -> Node:
        """Return the root of the text's one document, which is an empty mapping if the text holds nothing."""
        try:
            with warnings.catch_warnings(action="ignore"):
                roots = self._roots()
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

    def _roots(self) -> list[Node]:
        """Return the root of each document that is not empty."""
        roots = []
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                root = self._node(next(self._events), 0)
                if not root.is_null:
                    roots.append(root)
        return roots

    def _syntax_error(self, error: MarkedYAMLError) -> UnreadableError:
        cause = f"{error.context}, {error.problem}"
        # The parser notices an unclosed quote or bracket long after the line that opened it.
        is_unclosed = any(words in cause for words in ("quoted scalar", "flow", "simple key"))
        mark = error.problem_mark or error.context_mark
        if is_unclosed and error.context_mark:
            mark = error.context_mark
        lines = self._text.rstrip().split("\n")
        index = min(mark.line, len(lines) - 1)
        hints = [hint for words, hint in _HINTS.items() if words in cause]
        hint = hints[0] if hints else "If this is text, put it in quotes."
        return UnreadableError(index + 1, f"cannot read {quoted(lines[index].strip())}: {error.problem}. {hint}")

    def _node(self, event: Any, depth: int) -> Node:
        """Return the node that starts with this event, and take the rest of its events from the parser."""
        line = event.start_mark.line + 1
        self._line = line
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"no anchor {quoted('&' + event.anchor)} ends before this alias"
                raise UnreadableError(line, f"{message}. Define it above, or quote text that starts with '*'.")
            node = self._anchors[event.anchor]
            self._count_towards_limits(node, depth)
            return node
        if event.tag and not _SUPPORTED_TAG.fullmatch(event.tag):
            raise UnreadableError(line, f"the tag {quoted(event.tag)} is not supported. Remove it, or quote the text.")
        if isinstance(event, events.ScalarEvent):
            node = self._scalar(event)
            self._count_towards_limits(node, depth)
        else:
            node = self._collection(event, depth)
        if event.anchor:
            node.has_anchor = True
            self._anchors[event.anchor] = node
        return node

    def _collection(self, event: Any, depth: int) -> Node:
        """Return the list or the mapping that starts with this event."""
        node = Node([], self._line)
        self._count_towards_limits(node, depth)  # while it is empty, since each child counts itself
        children = []
        while not isinstance(child_event := next(self._events), events.CollectionEndEvent):
            children.append(self._node(child_event, depth + 1))
        if isinstance(event, events.SequenceStartEvent):
            node.value = children
        else:
            keys = children[::2]
            values = children[1::2]
            node.value = tuple(zip(keys, values, strict=True))
        node.size += sum(child.size for child in children)
        node.depth = 1 + max((child.depth for child in children), default=0)
        return node

    def _scalar(self, event: Any) -> Node:
        """Return the node of a text, with the accidents of pasting and of word processors undone."""
        text = event.value
        start = event.start_mark.index
        end = event.end_mark.index
        typed = self._text[start:end]
        is_plain = not event.style and not str(event.tag).endswith(":str")
        is_quoted = event.style in ("'", '"')
        if is_quoted and typed.translate(_ASCII_SPACING) != typed:
            # The parser was given ASCII spacing, but what is in quotes must stay as it was typed. So read that again.
            opening_quote = typed.index(event.style)
            text = YAML(typ="base", pure=True).load(typed[opening_quote:])
        elif is_plain and _CURLY_QUOTED.fullmatch(text):  # a word processor's quotes
            if "\n" not in typed:
                text = typed[-len(text) :]  # with its own spacing, and without any anchor or tag before it
            text = text[1:-1]
            is_plain = False
        elif is_plain:
            text = re.sub("[\u200b\ufeff]", "", text)  # invisible characters that come with pasted text
        # JSON spells an emoji as two escapes, which the parser leaves as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16")
        line_end = self._line_ends[bisect_left(self._line_ends, end)]
        size = 1 + len(text) // _CHARACTERS_PER_VALUE
        return Node(text, self._line, is_plain, size=size, from_line_end=(line_end - start, line_end - end))

    def _count_towards_limits(self, node: Node, depth: int) -> None:
        """Count a node that stands at this depth. Raises _TooBigError."""
        self._value_count += node.size
        if self._value_count > MAX_VALUES:
            message = f"the file has over {MAX_VALUES:,} values, counting what its aliases repeat. Shorten it."
            raise _TooBigError(self._line, message)
        if depth + node.depth > MAX_DEPTH:
            raise _TooBigError(self._line, f"this is nested over {MAX_DEPTH} levels deep. Check the brackets.")
