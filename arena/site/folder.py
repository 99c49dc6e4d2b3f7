"""Replacing the site's folder in one step, and only if this program made it."""

import ctypes
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena.errors import HostError, UsageError
from arena.system import IS_LINUX, locked_folder

MANIFEST = ".arena-site"

_DRAFT_PREFIX = ".arena-draft-"
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


@contextmanager
def replacing(site: Path) -> Iterator[Path]:
    """Yield an empty folder to fill, which replaces `site` when the block ends. If the block raises, nothing changes.

    Files that someone else has put in the site, such as CNAME or .git, are kept.
    """
    target = Path(os.path.realpath(site))
    try:
        written_last_time(target)  # refuses a folder that is someone else's, before any work is done
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_folder(target.parent) as scratch:
            draft = Path(scratch, "site")
            draft.mkdir()
            yield draft
            _write_manifest(draft)
            if target.exists():
                _copy_foreign_files(target, draft, Path(), written_last_time(target))
                shutil.copymode(target, draft)
                _swap(draft, target)
            else:
                draft.rename(target)
    except OSError as error:
        raise HostError(
            f"Cannot replace {site}: {error.strerror or error}. The site is built beside that folder and then moved, "
            "so choose a --site inside a folder that you may write to, with room to spare."
        ) from None


def _write_manifest(draft: Path) -> None:
    """List everything in the draft, so that the next publishing can tell those files from other people's."""
    paths = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*"))
    (draft / MANIFEST).write_text("\n".join([MANIFEST, *paths, ""]), "utf-8", "surrogateescape")


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[str]:
    """A temporary folder that is locked while in use. Any that a killed publishing left behind is removed first."""
    with ExitStack() as stack:
        # The lock on the parent keeps another publishing from finding this folder before it is locked.
        with locked_folder(parent):
            for old in parent.glob(f"{_DRAFT_PREFIX}*"):
                with suppress(OSError), locked_folder(old, waits=False):
                    shutil.rmtree(old)
            scratch = tempfile.mkdtemp(prefix=_DRAFT_PREFIX, dir=parent)
            stack.enter_context(locked_folder(Path(scratch), is_shared=True))
            stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield scratch


def written_last_time(site: Path) -> set[str]:
    """The paths in the site that the last publishing wrote. Raises UsageError if the folder is someone else's."""
    if (site / MANIFEST).is_file():
        return set((site / MANIFEST).read_text("utf-8", "replace").splitlines())
    if site.exists() and (not site.is_dir() or any(site.iterdir())):
        raise UsageError(
            f"{site} was not made by `arena publish`, so it has been left alone. "
            "Choose a new or empty folder with --site."
        )
    return set()


def _copy_foreign_files(site: Path, draft: Path, within: Path, published: set[str]) -> None:
    """Copy into the draft whatever in the site's subfolder `within` is not among the `published` paths."""
    for old in (site / within).iterdir():
        name = within / old.name
        is_folder = old.is_dir() and not old.is_symlink()
        if name.as_posix() in published:
            if is_folder:
                _copy_foreign_files(site, draft, name, published)
        elif (draft / name).exists():
            raise UsageError(f"{old} was not made by `arena publish`, which now needs that name. Move it.")
        elif is_folder:
            shutil.copytree(old, draft / name, symlinks=True)
        else:
            (draft / within).mkdir(parents=True, exist_ok=True)
            shutil.copy2(old, draft / name, follow_symlinks=False)


def _swap(draft: Path, site: Path) -> None:
    """Put the draft in the site's place. Linux does so at once; elsewhere the site is missing between two renames."""
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if IS_LINUX else None
    if exchange and exchange(_AT_FDCWD, bytes(draft), _AT_FDCWD, bytes(site), _RENAME_EXCHANGE) == 0:
        return
    aside = draft.with_name("old")
    try:
        site.rename(aside)
        draft.rename(site)
    finally:
        if not site.exists():
            aside.rename(site)
