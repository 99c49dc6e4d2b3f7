"""What stands in for names and ids on an anonymous site, and the secret key that it all comes from."""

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
        """An alias that has been `given` under this key stays its bot's, even if a newcomer's would be the same."""
        self._key = key
        owners = {alias: name for name, alias in given.items() if f"Bot {self._code(name)}".startswith(alias)}
        for name in sorted(set(bots) - set(owners.values()), key=self._code):
            choices = (f"Bot {self._code(name)[:digits]}" for digits in itertools.count(4))
            owners[next(alias for alias in choices if alias not in owners)] = name
        self.by_bot = {name: alias for alias, name in sorted(owners.items()) if name in bots}

    def bot(self, name: str) -> str:
        """A bot's alias. One that is known only from a superseded game gets a longer alias, which no other has."""
        return self.by_bot.get(name) or f"Bot {self._code(name)[:10]}"

    def token(self, *parts: object) -> str:
        """Sixteen hex digits that stand for these values."""
        return self._code("\0".join(["token", *map(str, parts)]))[:16].lower()

    def _code(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256").hex().upper()


def alias_key(results: Path) -> bytes:
    """The key in a results folder, which is made and saved the first time. Raises HostError if it cannot be."""
    file = results / ALIAS_KEY
    try:
        if file.exists() and not file.stat().st_size:  # an earlier release could leave an empty one on a full disk
            file.unlink()
        if not file.exists():
            with tempfile.NamedTemporaryFile(dir=results, prefix=f".{ALIAS_KEY}-") as draft:
                draft.write(secrets.token_hex(_KEY_BYTES // 2).encode())
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):  # another publishing was quicker, and its key stands
                    os.link(draft.name, file)
        if len(key := file.read_bytes()) < _KEY_BYTES:
            raise HostError(f"{file} is cut short. Restore it from a backup, or delete it to give out new aliases.")
        return key
    except OSError as error:
        raise HostError(
            f"Cannot keep the key of the aliases in {file}: {error.strerror or error}. Without it they would change "
            "next time, so nothing was published. Free some space there, or make the folder writable."
        ) from None


def may_mention(text: str, names: Iterable[str]) -> bool:
    """Whether text holds one of these names or a word of one, whatever its case, accents, script or punctuation."""
    words = _words(text)
    joined = "".join(words)
    for name in names:
        own = _words(name)
        for word in ["".join(own), *(word for word in own if not word.isdigit() or len(word) >= _SHORTEST_ID)]:
            if word in (joined if len(word) > _SHORT_WORD else words):
                return True
    return False


def _words(text: str) -> list[str]:
    """The words of a text in lower-case ASCII, split at capitals too. `Müller` and `Mueller` give the same."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", anyascii(text))
    return [re.sub("(?<=[aou])e+", "", word.lower()) for word in words]
