"""What becomes of the files of a server's hand-in once it has its verdict."""

import shutil

from arena.bots.shared_files import share_files
from arena.model.entrant import HandIn
from arena.store import Store
from arena.tournament.versions import note_disk_use


def discard_files(store: Store, hand_in: HandIn) -> None:
    """Delete the files of an upload that uses no quota. Otherwise any number of such uploads could fill the disk."""
    if hand_in.via == "uploaded":
        shutil.rmtree(store.folder / hand_in.folder, ignore_errors=True)
        store.hand_ins.update(hand_in, disk_bytes=0)


def keep_files(store: Store, hand_in: HandIn) -> None:
    """Store a checked upload's large files once, and count the rest against its entrant."""
    if hand_in.via == "uploaded":
        share_files(store.folder / hand_in.folder, store.folder)
    note_disk_use(store, hand_in)
