"""Answers that are files to save."""

import shutil
import tempfile
from pathlib import Path

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header

from arena.server.refusals import RefusalError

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


def as_uploaded(folder: Path, name: str) -> FileResponse:
    """A bot's files: the one file or archive that was uploaded, or else a zip."""
    if not folder.is_dir():
        raise RefusalError("These files are no longer on the server. The organiser may have them in a backup.", 404)
    first, *others = folder.iterdir()
    if others or first.is_dir():
        return zipped(folder, name)
    return FileResponse(first.open("rb"), as_attachment=True, filename=first.name, content_type=_BYTES)
