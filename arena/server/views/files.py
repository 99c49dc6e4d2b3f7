"""Answers that are files to save."""

import shutil
import tempfile
from pathlib import Path

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header

from arena.bots.build import Builder
from arena.model.entrant import HandIn
from arena.server.refusals import RefusalError
from arena.store import Store

_BYTES = "application/octet-stream"  # so that no browser shows an entrant's file as one of this server's pages


def attachment(data: bytes | str, name: str, content_type: str = _BYTES) -> HttpResponse:
    """Some data, to be saved under a name."""
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(data, content_type=content_type, headers=headers)


def zipped(folder: Path, name: str) -> FileResponse:
    """A folder as a zip."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = shutil.make_archive(f"{scratch}/archive", "zip", folder)
        return FileResponse(open(archive, "rb"), as_attachment=True, filename=f"{name}.zip")


def files_of(store: Store, hand_in: HandIn, unpacked: bool = False) -> Path:
    """The folder in the results that has a hand-in's files: as they came, or `unpacked` as they play, if it can be."""
    digest = hand_in.bot.hash
    same = [each for each in store.hand_ins.of(hand_in.name) if digest and each.bot.hash == digest]
    as_they_came = [Path(each.folder) for each in (hand_in, *same) if each.folder]
    snapshot = [Builder(store.folder).snapshots.folder(digest).relative_to(store.folder)] if digest else []
    for folder in (*snapshot, *as_they_came) if unpacked else (*as_they_came, *snapshot):
        if (store.folder / folder).is_dir():
            return folder
    raise RefusalError("These files are no longer on the server. The organiser may have them in a backup.", 404)


def as_uploaded(folder: Path, name: str) -> FileResponse:
    """A bot's files: the one file or archive that was uploaded, or else a zip."""
    first, *others = folder.iterdir()
    if others or first.is_dir():
        return zipped(folder, name)
    return FileResponse(first.open("rb"), as_attachment=True, filename=first.name, content_type=_BYTES)
