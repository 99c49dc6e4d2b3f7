"""How the processes below the checker tell it how far their jobs are."""

import json
import os
import socket
from contextlib import suppress
from functools import partial

from arena.practice.check import Note

_MOST_NOTE_BYTES = 4096


class ProgressNotes:
    """A socket that forks inherit. A worker cannot store a note itself, since SQLite must not be used across a fork.

    Each note is one datagram, so a writer that is killed leaves no half-written note.
    A note that does not fit is dropped.
    """

    def __init__(self) -> None:
        self._reading, self._writing = socket.socketpair(type=socket.SOCK_DGRAM)
        self._reading.setblocking(False)
        self._writing.setblocking(False)

    def writer(self, entrant: str) -> Note:
        """A function that notes a sentence on an entrant's job. It can be pickled, and called in any later fork."""
        return partial(_write, self._writing.fileno(), entrant)

    def read(self) -> dict[str, str]:
        """The latest new sentence for each entrant."""
        latest = {}
        with suppress(BlockingIOError):
            while True:
                entrant, sentence = json.loads(self._reading.recv(_MOST_NOTE_BYTES))
                latest[entrant] = sentence
        return latest


def _write(descriptor: int, entrant: str, sentence: str) -> None:
    note = json.dumps([entrant, sentence]).encode()
    if len(note) <= _MOST_NOTE_BYTES:
        with suppress(OSError):
            os.write(descriptor, note)
