"""The aliases that replace names and ids on an anonymous site, and the secret key from which they are derived."""

import hmac
import itertools
import os
import re
import secrets
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from anyascii import anyascii

from arena.errors import HostError

ALIAS_KEY = "aliases.key"

_SHORT_WORD = 2  # a word this short is looked for only as a whole word
_SHORTEST_ID = 5  # a shorter number in a name is a year or a count, and identifies nobody
_KEY_BYTES = 64


class Aliases:
    """Stand-ins that stay the same from one publishing to the next, and that tell nothing without the key."""

    def __init__(self, key: bytes, bots: Collection[str], given: Mapping[str, str]) -> None:
        """`given` has the aliases of earlier publishings, by bot.

        A bot keeps an alias that it was given under this key. If a newcomer's would be the same, it gets a longer one.
        """
        self._key = key
        # An alias that was given under another key is not the start of the bot's code, and is dropped.
        owners = {alias: name for name, alias in given.items() if f"Bot {self._code(name)}".startswith(alias)}
        newcomers = set(bots) - set(owners.values())
        for name in sorted(newcomers, key=self._code):
            ever_longer = (f"Bot {self._code(name)[:digits]}" for digits in itertools.count(4))
            free_alias = next(alias for alias in ever_longer if alias not in owners)
            owners[free_alias] = name
        self.by_bot = {name: alias for alias, name in sorted(owners.items()) if name in bots}

    def bot(self, name: str) -> str:
        """A bot's alias. A bot that is known only from a superseded game gets a longer alias, which no other has."""
        return self.by_bot.get(name) or f"Bot {self._code(name)[:10]}"

    def token(self, *parts: object) -> str:
        """Sixteen hex digits that stand for these values."""
        return self._code("\0".join(["token", *map(str, parts)]))[:16].lower()

    def _code(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256").hex().upper()


def alias_key(results: Path) -> bytes:
    """Return the secret key in a results folder, creating it if there is none. Raises HostError."""
    file = results / ALIAS_KEY
    try:
        if file.exists() and not file.stat().st_size:  # an earlier release could leave an empty one on a full disk
            file.unlink()
        if not file.exists():
            _create_key(file)
        key = file.read_bytes()
        if len(key) < _KEY_BYTES:
            raise HostError(f"{file} is cut short. Restore it from a backup, or delete it to give out new aliases.")
        return key
    except OSError as error:
        raise HostError(
            f"Cannot keep the key of the aliases in {file}: {error.strerror or error}. Without it they would change "
            "next time, so nothing was published. Free some space there, or make the folder writable."
        ) from None


def _create_key(file: Path) -> None:
    """Save a random key. The file appears whole or not at all, and never replaces another."""
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f".{ALIAS_KEY}-") as draft:
        draft.write(secrets.token_hex(_KEY_BYTES // 2).encode())
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):  # another publishing was quicker, and its key stands
            os.link(draft.name, file)


def may_mention(text: str, names: Iterable[str]) -> bool:
    """Whether text holds one of these names or a word of one, whatever its case, accents, script or punctuation."""
    text_words = _words(text)
    joined_text = "".join(text_words)
    for name in names:
        name_words = _words(name)
        identifying_words = [word for word in name_words if not word.isdigit() or len(word) >= _SHORTEST_ID]
        for word in ["".join(name_words), *identifying_words]:
            if len(word) > _SHORT_WORD and word in joined_text:
                return True
            if len(word) <= _SHORT_WORD and word in text_words:
                return True
    return False


def _words(text: str) -> list[str]:
    """The words of a text in lower-case ASCII, split at capitals too. `Müller` and `Mueller` give the same."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", anyascii(text))
    return [re.sub("(?<=[aou])e+", "", word.lower()) for word in words]
