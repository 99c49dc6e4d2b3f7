"""Building a snapshot in the sandbox. A build is cached under the hash of its files, commands and platform."""

import hashlib
import json
import os
import platform
import shlex
import shutil
import stat
import tempfile
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.bots.explanations import advice_for_build
from arena.bots.listing import quoted_path
from arena.bots.parameters import Values, unset, with_arguments
from arena.bots.shared_files import share_copies
from arena.bots.snapshots import SnapshotStore, discard, reset_modes
from arena.errors import BotError, HostError
from arena.files import walk
from arena.languages import LANGUAGES
from arena.languages.language import Recipe
from arena.languages.sources import built_for, runs_here, sources_in
from arena.model.bot import Bot, Command
from arena.sandbox.launcher.folders import remove
from arena.sandbox.policy import Quota
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.usage import holds_too_much
from arena.system import IS_LINUX
from arena.text import clip

BUILD_QUOTA = Quota(memory_mb=2048, processes=256, disk_mb=512, files=20_000)
BUILD_SECONDS = 120
BUILD_DEPTH = 100
SLOW_BUILD_SECONDS = 10
"""A build that fails after this long is not tried again for a day, unless the bot is checked."""

_OUTPUT_CHARS = 3000
_BY_PRODUCTS = {"CMakeFiles", "deps", "incremental", ".libs"}  # folders in which build tools keep programs of their own
_CHECKSUMS = ".arena-checksums"
_FAILURE = ".failure"
_DAY_SECONDS = 86400


@dataclass(frozen=True)
class Program:
    """A built snapshot, ready to start. `notes` tell its author how that start was chosen, if it was in doubt."""

    folder: Path
    recipe: Recipe
    notes: tuple[str, ...] = ()
    parameters: Values = field(default_factory=dict)
    arguments: Command = ()

    @property
    def added_arguments(self) -> Command:
        """Its arguments, and then the parameters that neither they nor the recipe set."""
        return *self.arguments, *unset((*self.recipe.run, *self.arguments), self.parameters)

    @property
    def command(self) -> Command:
        """The command that starts it."""
        return with_arguments(self.recipe.run, self.added_arguments)

    @property
    def advice_on_arguments(self) -> tuple[str, ...]:
        """For a program that does not start, a sentence on any arguments that were added to its command."""
        if not (added := self.added_arguments):
            return ()
        return (
            f"It was started with `{clip(shlex.join(added), 300)}`. If it rejects those, make it read them, "
            "or correct them under `parameters` in bot.yaml, or wherever you gave them.",
        )


class Builder:
    """Builds bots, and keeps their snapshots and builds under one folder."""

    def __init__(self, root: Path) -> None:
        self.snapshots = SnapshotStore(root / "bots")
        self.builds = root / "builds"

    def source(self, bot: Bot) -> Path:
        """Return the folder of the bot's snapshot."""
        if not self.snapshots.has(bot.hash):
            raise HostError(
                f"The snapshot of {bot.name} has gone from {self.snapshots.root}. Run again to recreate it."
            )
        return self.snapshots.folder(bot.hash)

    def place(self, bot: Bot, how: object, sandbox: Sandbox, suffix: str = "") -> Path:
        """Return the path at which to keep what was made from a bot, in this way and on this platform."""
        key = repr((how, sandbox.policy.level != "none", platform.platform())).encode()
        return self.builds / f"{bot.hash}-{hashlib.sha256(key).hexdigest()[:12]}{suffix}"

    def programs(self, bot: Bot, steps: Recipe, sandbox: Sandbox) -> list[Program]:
        """Build the bot, unless that has been done. Raises BotError with the compiler's output.

        There is one program, unless the recipe has no `run` and the build makes several.
        """
        source = self.source(bot)
        for tool in (command[0] for command in (*steps.build, steps.run) if command):
            if "/" not in tool and not sandbox.policy.can_find(tool):
                here = f" To run its own file, write ./{tool}." if (source / tool).exists() else ""
                language = LANGUAGES.get(steps.language)
                subject = f"It is in {language.title}, and" if language else "It"
                raise BotError(f"{subject} needs `{tool}`, which is not installed on this machine.{here}")
        if not steps.build and (script := sources_in(source).get(steps.run[-1])) and script.kind and not script.head:
            raise BotError(
                f"{quoted_path(script.path.parts)} is empty. Save the bot's code in it, and hand it in again."
            )
        if sandbox.policy.level != "none" and not steps.build:
            return [Program(source, steps)]
        # A bot with no sandbox could write to its snapshot, so it gets a copy even if there is nothing to build.
        built = self.place(bot, steps.build, sandbox)
        reset_modes(built)
        if not _is_as_built(built):
            try:
                self._build_unless_it_failed(source, built, steps.build, sandbox)
            except OSError as error:
                raise HostError(f"Cannot build in {self.builds}: {error.strerror}. Check the disk's space.") from None
        if steps.run:
            return [Program(built, steps)]
        if not (made := _programs_made(source, built, newest_first=steps.build[-1][0] == "make")):
            raise BotError(
                f"Its build, `{clip(' '.join(steps.build[-1]), 200)}`, made no program. Make the bot its default goal, "
                "or add a file named bot.yaml with lines such as 'build: make bot' and 'run: ./bot'."
            )
        return [Program(built, replace(steps, run=(f"./{path}",))) for path in made]

    def forget_failures(self, bot: Bot) -> None:
        """Have a bot's failed builds tried again."""
        for file in self.builds.glob(f"{bot.hash}-*{_FAILURE}"):
            file.unlink(missing_ok=True)

    def delete(self, hashes: Collection[str], drafts: bool) -> None:
        """Delete these snapshots with their builds and, if nothing else is at work here, all that was left behind."""
        kept = set(self.snapshots.hashes()) - set(hashes)
        for folder in (*self.snapshots.root.glob("*"), *self.builds.glob("*")):
            digest = folder.name.partition("-")[0]
            if digest in hashes or (drafts and digest not in kept):
                discard(folder)

    def delete_builds(self, keep: Collection[str]) -> None:
        """Delete the builds of all snapshots but these."""
        unwanted = set(self.snapshots.hashes()) - set(keep)
        for path in list(self.builds.glob("*")):
            if path.name.partition("-")[0] in unwanted:
                discard(path)

    def _build_unless_it_failed(
        self, source: Path, built: Path, commands: tuple[Command, ...], sandbox: Sandbox
    ) -> None:
        failure = built.with_suffix(_FAILURE)
        with suppress(OSError, ValueError):
            if 0 <= time.time() - failure.stat().st_mtime < _DAY_SECONDS:
                raise BotError(str(json.loads(failure.read_bytes())))
        began = time.monotonic()
        try:
            self._build(source, built, commands, sandbox)
        except BotError as error:
            if time.monotonic() - began > SLOW_BUILD_SECONDS:
                failure.write_text(json.dumps(str(error)))  # one that is cut short is not read
            raise

    def _build(self, source: Path, built: Path, commands: tuple[Command, ...], sandbox: Sandbox) -> None:
        self.builds.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.builds))
        try:
            shutil.copytree(source, draft, dirs_exist_ok=True)
            for command in commands:
                done = run_to_end(sandbox.start(command, draft, BUILD_QUOTA, writable=True), BUILD_SECONDS)
                if not done.failure:
                    _check_what_it_wrote(draft)
                    continue
                if "No space left on device" in done.output and shutil.disk_usage(draft).free < 1 << 24:
                    raise HostError(f"The disk is full, so bots cannot be built in {self.builds}. Free some space.")
                output = clip(done.output.replace(str(draft.resolve()), ".").strip(), _OUTPUT_CHARS)
                typed = clip(" ".join(command), 200)
                summary = f"Its build, `{typed}`, {done.failure}. {advice_for_build(typed, output) or ''}"
                raise BotError(f"{summary.strip()}\n{output}".strip())
            _reset_owner_and_modes(draft)
            if sandbox.policy.level != "none":  # or else the bot could write to its snapshot
                share_copies(draft, source)
            discard(draft / _CHECKSUMS)  # the build may have left a link or a folder of that name
            (draft / _CHECKSUMS).write_text(json.dumps(_checksums(draft, walk(draft))))
            if built.exists() and not _is_as_built(built):
                discard(built)
            try:
                draft.rename(built)
            except OSError:
                if not built.is_dir():  # or else another worker got there first
                    raise
        finally:
            remove(str(draft))


def _check_what_it_wrote(draft: Path) -> None:
    if any(len(path.parts) - len(draft.parts) > BUILD_DEPTH for path in walk(draft)):
        raise BotError(f"Its build made folders that are over {BUILD_DEPTH} deep.")
    if holds_too_much([str(draft)], [], BUILD_QUOTA.disk_mb << 20, BUILD_QUOTA.files):
        raise BotError(f"Its build wrote more than {BUILD_QUOTA.disk_mb} MB or {BUILD_QUOTA.files:,} files.")


def _programs_made(source: Path, built: Path, newest_first: bool) -> list[str]:
    """Return the executables that a build wrote, or else those that it found up to date.

    `make` makes its default goal last. Other tools work in parallel, so their programs come in order of depth and name.
    """
    before = sources_in(source)
    made = {}
    kept = []
    for name, file in sources_in(built).items():
        if (built / name).is_symlink():  # a build can make one that leads anywhere
            continue
        is_native = file.kind == "native" and runs_here(built_for(file.head) or "")
        is_new_script = file.interpreter and name not in before
        if (is_native or is_new_script) and _BY_PRODUCTS.isdisjoint(file.path.parts) and "/release/build/" not in name:
            written = (built / name).stat().st_mtime_ns
            if name in before and written == (source / name).stat().st_mtime_ns:
                kept.append(name)
            else:
                made[name] = (-written, 0) if newest_first else (file.is_test, len(file.path.parts))
    return sorted(made, key=made.__getitem__) or kept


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
        if IS_LINUX and status.st_uid != os.geteuid():
            os.lchown(path, os.geteuid(), os.getegid())
        if stat.S_ISDIR(status.st_mode):
            path.chmod(0o755)
            unseen.extend(path.iterdir())
        elif stat.S_ISREG(status.st_mode):
            path.chmod(0o755)
        elif not stat.S_ISLNK(status.st_mode):
            path.unlink()  # a named pipe would let two of its processes talk
