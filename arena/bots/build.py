"""Building a snapshot in the sandbox. A build is cached under the hash of its files, commands and platform."""

import hashlib
import json
import os
import platform
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.bots.languages import Recipe
from arena.bots.listing import quoted_path
from arena.bots.recipes import recipe
from arena.bots.snapshots import SnapshotStore, discard
from arena.bots.sources import sources_in
from arena.errors import BotError, HostError
from arena.model.bot import Bot, Command
from arena.sandbox.launcher.folders import remove
from arena.sandbox.policy import Quota
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.usage import holds_too_much
from arena.text import clip

BUILD_QUOTA = Quota(memory_mb=2048, processes=256, disk_mb=512, files=20_000)
BUILD_SECONDS = 120

_OUTPUT_CHARS = 3000
_CHECKSUMS = ".arena-checksums"


@dataclass(frozen=True)
class Program:
    """A built snapshot, ready to start."""

    folder: Path
    recipe: Recipe


class Builder:
    """Builds bots, and keeps their snapshots and builds under one folder."""

    def __init__(self, root: Path) -> None:
        self.snapshots = SnapshotStore(root / "bots")
        self.builds = root / "builds"

    def program(self, bot: Bot, sandbox: Sandbox) -> Program:
        """Build the bot, unless that has been done. Raises BotError with the compiler's output."""
        source = self.snapshots.folder(bot.hash)
        if not self.snapshots.has(bot.hash):
            raise HostError(
                f"The snapshot of {bot.name} has gone from {self.snapshots.root}. Run again to recreate it."
            )
        steps = recipe(source, bot.run, bot.build)
        for command in (*steps.build, steps.run):
            if "/" not in command[0] and not sandbox.policy.can_find(command[0]):
                here = f" To run its own file, write ./{command[0]}." if (source / command[0]).exists() else ""
                raise BotError(f"It needs `{command[0]}`, which is not installed on this machine.{here}")
        if not steps.build and (script := sources_in(source).get(steps.run[-1])) and script.kind and not script.head:
            raise BotError(
                f"{quoted_path(script.path.parts)} is empty. Save the bot's code in it, and hand it in again."
            )
        sandboxed = sandbox.policy.level != "none"
        if sandboxed and not steps.build:
            return Program(source, steps)
        # A bot with no sandbox could write to its snapshot, so it gets a copy even if there is nothing to build.
        how = repr((steps.build, sandboxed, platform.platform())).encode()
        built = self.builds / f"{bot.hash}-{hashlib.sha256(how).hexdigest()[:12]}"
        if not _is_as_built(built):
            try:
                self._build(source, built, steps.build, sandbox)
            except OSError as error:
                raise HostError(f"Cannot build in {self.builds}: {error.strerror}. Check the disk's space.") from None
        return Program(built, steps)

    def delete_all_but(self, hashes: Collection[str]) -> None:
        """Delete every other snapshot and build, and any draft that was left behind."""
        for folder in (*self.snapshots.root.glob("*"), *self.builds.glob("*")):
            if folder.name.partition("-")[0] not in hashes:
                discard(folder)

    def _build(self, source: Path, built: Path, commands: tuple[Command, ...], sandbox: Sandbox) -> None:
        self.builds.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.builds))
        try:
            shutil.copytree(source, draft, dirs_exist_ok=True)
            for command in commands:
                done = run_to_end(sandbox.start(command, draft, BUILD_QUOTA, writable=True), BUILD_SECONDS)
                if not done.failure:
                    continue
                if "No space left on device" in done.output and shutil.disk_usage(draft).free < 1 << 24:
                    raise HostError(f"The disk is full, so bots cannot be built in {self.builds}. Free some space.")
                output = clip(done.output.replace(str(draft.resolve()), ".").strip(), _OUTPUT_CHARS)
                raise BotError(f"Its build, `{clip(' '.join(command), 200)}`, {done.failure}.\n{output}".strip())
            if holds_too_much([str(draft)], [], BUILD_QUOTA.disk_mb << 20, BUILD_QUOTA.files):
                raise BotError(f"Its build wrote more than {BUILD_QUOTA.disk_mb} MB or {BUILD_QUOTA.files:,} files.")
            _reset_owner_and_modes(draft)
            discard(draft / _CHECKSUMS)  # the build may have left a link or a folder of that name
            (draft / _CHECKSUMS).write_text(json.dumps(_checksums(draft, draft.rglob("*"))))
            if built.exists() and not _is_as_built(built):
                discard(built)
            try:
                draft.rename(built)
            except OSError:
                if not built.is_dir():  # or else another worker got there first
                    raise
        finally:
            remove(str(draft))


def _checksums(folder: Path, paths: Iterable[Path]) -> dict[str, str]:
    found = {}
    for path in paths:
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                found[str(path.relative_to(folder))] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def _is_as_built(folder: Path) -> bool:
    """Whether every file that a build left is unchanged. A bot with no sandbox may have added others."""
    with suppress(OSError, ValueError, TypeError):
        listed = json.loads((folder / _CHECKSUMS).read_bytes())
        return bool(listed == _checksums(folder, (folder / name for name in listed)))
    return False


def _reset_owner_and_modes(folder: Path) -> None:
    """Make a build's output ours and readable by whichever user the bot will run as, and delete special files."""
    unseen = [folder]
    while unseen:
        path = unseen.pop()
        status = path.lstat()
        if status.st_uid != os.geteuid():
            os.lchown(path, os.geteuid(), os.getegid())
        if stat.S_ISDIR(status.st_mode):
            path.chmod(0o755)
            unseen.extend(path.iterdir())
        elif stat.S_ISREG(status.st_mode):
            path.chmod(0o755)
        elif not stat.S_ISLNK(status.st_mode):
            path.unlink()  # a named pipe would let two of its processes talk
