"""From a file, however it was saved, to plain text."""

import codecs
import re
from pathlib import Path

from arena.yamlfile.mistakes import UnreadableError

MAX_BYTES = 2**20

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SAVE_AS = "Save it as plain text in UTF-8."
_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
# What comes along when text is copied from a web page or a word processor.
_FENCE = re.compile(r"(?m)^```\w* *$")
_PASTED = str.maketrans("\u00a0\u2007\u202f\u3000", "    ", "\u200b\ufeff")


def read_text(path: Path) -> str:
    """The file's text, with LF line ends. Raises UnreadableError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UnreadableError(0, f"cannot be read: {error.strerror}. Check its path and permissions.") from None
    if len(data) > MAX_BYTES:
        raise UnreadableError(0, f"is over the limit of {MAX_BYTES >> 20} MiB. Check that this is the right file.")
    text = _LINE_END.sub("\n", _decode(data).rstrip("\x00\x1a").translate(_PASTED))
    text = _FENCE.sub("", text)
    if text.startswith("{\\rtf"):
        raise UnreadableError(1, f"this is rich text. {_SAVE_AS}")
    if found := _CONTROL.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise UnreadableError(line, f"the control character U+{ord(found[0]):04X} is not text. {_SAVE_AS}")
    return text


def _decode(data: bytes) -> str:
    for encoding in _encodings(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
    raise UnreadableError(line, f"the text is in an unknown encoding. {_SAVE_AS}")


def _encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if 0 in data[:2]:  # UTF-16 with no mark, since a file starts with an ASCII character
        return ["utf-16-le" if data[0] else "utf-16-be"]
    # Some UTF-8 beside bytes that are not means damage, which the Windows code page would only hide.
    return ["utf-8", "cp1252"] if data.decode(errors="ignore").isascii() else ["utf-8"]
