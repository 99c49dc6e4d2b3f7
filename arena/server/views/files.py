"""Responses that are files to save, and the accounting for views that take long."""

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

# With this type, no browser shows an entrant's file as one of this server's pages.
_BINARY_TYPE = "application/octet-stream"


def costly(view: View) -> View:
    """Count a view's processor time against whoever asks for it."""

    @wraps(view)
    def counted(request: HttpRequest, *arguments: Any, **values: Any) -> HttpResponseBase:
        with server().costly_pages.making(request):
            return view(request, *arguments, **values)

    return counted


def attachment(data: bytes | str, name: str, content_type: str = _BINARY_TYPE) -> HttpResponse:
    """Return a response that makes a browser save the data as a file with this name."""
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name) or ""}
    return HttpResponse(data, content_type=content_type, headers=headers)


def zipped(folder: Path, name: str) -> FileResponse:
    """Return a response that makes a browser save a folder as `name`.zip."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w") as archive:  # compressing a large bot would hold other pages up
        for path in sorted(walk(folder))[1:]:  # the first is the folder itself
            archive.write(path, path.relative_to(folder))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


def folder_of(store: Store, hand_in: HandIn, unpacked: bool = False) -> Path:
    """Return a folder that has a hand-in's files, relative to the results folder.

    The files as they came are preferred, or with `unpacked` their snapshot. If one is gone, the other is used.
    """
    digest = hand_in.bot.hash
    same_files = [other for other in store.hand_ins.of(hand_in.name) if digest and other.bot.hash == digest]
    as_they_came = [Path(copy.folder) for copy in (hand_in, *same_files) if copy.folder]
    snapshot = [Builder(store.folder).snapshots.folder(digest).relative_to(store.folder)] if digest else []
    best_first = snapshot + as_they_came if unpacked else as_they_came + snapshot
    for folder in best_first:
        if (store.folder / folder).is_dir():
            return folder
    raise RefusalError("These files are no longer on the server. The organiser may have them in a backup.", 404)


def as_uploaded(folder: Path, name: str) -> FileResponse:
    """Return a response with a bot's files: the folder's only file if it has just one, or else a zip."""
    first, *others = folder.iterdir()
    if others or first.is_dir():
        return zipped(folder, name)
    return FileResponse(first.open("rb"), as_attachment=True, filename=first.name, content_type=_BINARY_TYPE)
