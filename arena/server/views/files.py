"""Answers that are files to save."""

import tempfile
import zipfile
from functools import wraps
from pathlib import Path
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from arena.bots.build import Builder
from arena.files import walk
from arena.model.entrant import HandIn
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.access import View
from arena.store import Store

_BYTES = "application/octet-stream"  # so that no browser shows an entrant's file as one of this server's pages


def costly(view: View) -> View:
    """Count a view's processor time against whoever asks for it."""

    @wraps(view)
    def counted(request: HttpRequest, *arguments: Any, **values: Any) -> HttpResponseBase:
        with server().costly_pages.making(request):
            return view(request, *arguments, **values)

    return counted


def attachment(data: bytes | str, name: str, content_type: str = _BYTES) -> HttpResponse:
    """Some data, to be saved under a name."""
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(data, content_type=content_type, headers=headers)


def zipped(folder: Path, name: str) -> FileResponse:
    """A folder as a zip."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w") as archive:  # compressing a large bot would hold other pages up
        for path in sorted(walk(folder))[1:]:
            archive.write(path, path.relative_to(folder))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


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
