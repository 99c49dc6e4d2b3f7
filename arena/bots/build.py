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
from arena.languages.sources import sources_in
from arena.model.bot import Bot, Command
from arena.sandbox.launcher.folders import remove
from arena.sandbox.policy import Quota
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.usage import exceeds_disk_quota
from arena.system import IS_LINUX
from arena.text import clip

BUILD_QUOTA = Quota(memory_mb=2048, processes=256, disk_mb=512, files=20_000)
BUILD_SECONDS = 120
BUILD_DEPTH = 100
SLOW_BUILD_SECONDS = 10
"""A build that fails after this long is not tried again for a day, unless the bot is checked."""

_OUTPUT_CHARS = 3000
_BY_PRODUCTS = {"CMakeFiles", "deps", "incremental", ".libs"}  # folders in which build tools keep programs of their own
_FULL_DISK_BYTES = 16 << 20  # with less than this free, a build's lack of space is the host's fault
_CHECKSUMS_FILE = ".arena-checksums"
_FAILURE_SUFFIX = ".failure"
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
        """What is added to the recipe's command: `arguments`, then each of the `parameters` that is not yet set."""
        given = (*self.recipe.run, *self.arguments)
        return *self.arguments, *unset(given, self.parameters)

    @property
    def command(self) -> Command:
        """The whole command that starts the program."""
        return with_arguments(self.recipe.run, self.added_arguments)

    @property
    def advice_on_arguments(self) -> tuple[str, ...]:
        """Advice to show if the program does not start. It is empty unless arguments were added to the command."""
        added = self.added_arguments
        if not added:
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

    def cache_path(self, bot: Bot, key: object, sandbox: Sandbox, suffix: str = "") -> Path:
        """Return the path at which to cache something made from a bot.

        The path depends on the bot's hash, the `repr` of `key`, the platform, and whether there is a sandbox.
        """
        is_sandboxed = sandbox.policy.level != "none"
        full_key = repr((key, is_sandboxed, platform.platform())).encode()
        return self.builds / f"{bot.hash}-{hashlib.sha256(full_key).hexdigest()[:12]}{suffix}"

    def programs(self, bot: Bot, recipe: Recipe, sandbox: Sandbox) -> list[Program]:
        """Build the bot, unless that has been done, and return its programs.

        There is one program, unless the recipe has no `run` and the build makes several.
        Raises BotError with the compiler's output.
        """
        source = self.source(bot)
        _check_tools_are_installed(recipe, source, sandbox)
        if not recipe.build:
            _check_script_is_not_empty(recipe, source)
            if sandbox.policy.level != "none":
                return [Program(source, recipe)]
        # A bot with no sandbox could write to its snapshot, so it gets a copy even if there is nothing to build.
        built = self.cache_path(bot, recipe.build, sandbox)
        reset_modes(built)
        if not _is_as_built(built):
            try:
                self._build_unless_it_failed(source, built, recipe.build, sandbox)
            except OSError as error:
                raise HostError(f"Cannot build in {self.builds}: {error.strerror}. Check the disk's space.") from None
        if recipe.run:
            return [Program(built, recipe)]
        last_step = recipe.build[-1]
        made = _programs_made(source, built, newest_first=last_step[0] == "make")
        if not made:
            raise BotError(
                f"Its build, `{clip(' '.join(last_step), 200)}`, made no program. Make the bot its default goal, "
                "or add a file named bot.yaml with lines such as 'build: make bot' and 'run: ./bot'."
            )
        return [Program(built, replace(recipe, run=(f"./{path}",))) for path in made]

    def forget_failures(self, bot: Bot) -> None:
        """Delete the records of a bot's failed builds, so that those builds are tried again."""
        for file in self.builds.glob(f"{bot.hash}-*{_FAILURE_SUFFIX}"):
            file.unlink(missing_ok=True)

    def delete(self, hashes: Collection[str], drafts: bool) -> None:
        """Delete these snapshots and their builds.

        With `drafts`, also delete everything that belongs to no snapshot, such as unfinished drafts. That is safe only
        if no other process is at work here.
        """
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
        """Build, unless a failure of this build was recorded in the last day. Only slow failures are recorded."""
        failure = built.with_suffix(_FAILURE_SUFFIX)
        with suppress(OSError, ValueError):
            age = time.time() - failure.stat().st_mtime
            if 0 <= age < _DAY_SECONDS:  # give the same error again
                raise BotError(str(json.loads(failure.read_bytes())))
        began = time.monotonic()
        try:
            self._build(source, built, commands, sandbox)
        except BotError as error:
            if time.monotonic() - began > SLOW_BUILD_SECONDS:
                failure.write_text(json.dumps(str(error)))  # a partly written file is ignored
            raise

    def _build(self, source: Path, built: Path, commands: tuple[Command, ...], sandbox: Sandbox) -> None:
        """Run the commands in a draft copy of `source`, record its checksums, and rename the draft to `built`."""
        self.builds.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.builds))
        try:
            shutil.copytree(source, draft, dirs_exist_ok=True)
            for command in commands:
                self._run_step(command, draft, sandbox)
            _reset_owner_and_modes(draft)
            if sandbox.policy.level != "none":  # or else the bot could write to its snapshot
                share_copies(draft, source)
            discard(draft / _CHECKSUMS_FILE)  # the build may have left a link or a folder of that name
            checksums = _checksums(draft, walk(draft))
            (draft / _CHECKSUMS_FILE).write_text(json.dumps(checksums))
            if built.exists() and not _is_as_built(built):
                discard(built)
            try:
                draft.rename(built)
            except OSError:
                if not built.is_dir():  # or else another worker got there first
                    raise
        finally:
            remove(str(draft))

    def _run_step(self, command: Command, draft: Path, sandbox: Sandbox) -> None:
        """Run one build command in `draft`. Raises BotError with its output, or HostError if the disk is full."""
        finished = run_to_end(sandbox.start(command, draft, BUILD_QUOTA, writable=True), BUILD_SECONDS)
        if not finished.failure:
            _check_build_output(draft)
            return
        if "No space left on device" in finished.output and shutil.disk_usage(draft).free < _FULL_DISK_BYTES:
            raise HostError(f"The disk is full, so bots cannot be built in {self.builds}. Free some space.")
        output = finished.output.replace(str(draft.resolve()), ".")
        output = clip(output.strip(), _OUTPUT_CHARS)
        shown_command = clip(" ".join(command), 200)
        advice = advice_for_build(shown_command, output) or ""
        summary = f"Its build, `{shown_command}`, {finished.failure}. {advice}".strip()
        raise BotError(f"{summary}\n{output}".strip())


def _check_tools_are_installed(recipe: Recipe, source: Path, sandbox: Sandbox) -> None:
    """Raise BotError if one of the recipe's commands starts with a bare name that is not on a bot's PATH."""
    tools = [command[0] for command in (*recipe.build, recipe.run) if command]
    for tool in tools:
        if "/" not in tool and not sandbox.policy.can_find(tool):
            hint = f" To run its own file, write ./{tool}." if (source / tool).exists() else ""
            language = LANGUAGES.get(recipe.language)
            subject = f"It is in {language.title}, and" if language else "It"
            raise BotError(f"{subject} needs `{tool}`, which is not installed on this machine.{hint}")


def _check_script_is_not_empty(recipe: Recipe, source: Path) -> None:
    """Raise BotError if the `run` command ends with the name of an empty file of code."""
    script = sources_in(source).get(recipe.run[-1])
    if script and script.kind and not script.head:
        raise BotError(f"{quoted_path(script.path.parts)} is empty. Save the bot's code in it, and hand it in again.")


def _check_build_output(draft: Path) -> None:
    if any(len(path.parts) - len(draft.parts) > BUILD_DEPTH for path in walk(draft)):
        raise BotError(f"Its build made folders that are over {BUILD_DEPTH} deep.")
    if exceeds_disk_quota([str(draft)], [], BUILD_QUOTA.disk_mb << 20, BUILD_QUOTA.files):
        raise BotError(f"Its build wrote more than {BUILD_QUOTA.disk_mb} MB or {BUILD_QUOTA.files:,} files.")


def _programs_made(source: Path, built: Path, newest_first: bool) -> list[str]:
    """Return the executables that a build wrote, or else those that it found up to date.

    `make` makes its default goal last. Other tools work in parallel, so their programs come in order of depth and name.
    """
    before = sources_in(source)
    sort_keys = {}  # of the executables that the build wrote
    up_to_date = []
    for name, file in sources_in(built).items():
        if (built / name).is_symlink():  # a build can make a link that leads anywhere
            continue
        is_native = file.kind == "native" and file.is_for_this_machine
        is_new_script = file.interpreter and name not in before
        is_by_product = not _BY_PRODUCTS.isdisjoint(file.path.parts) or "/release/build/" in name
        if is_by_product or not (is_native or is_new_script):
            continue
        modified = (built / name).stat().st_mtime_ns
        if name in before and modified == (source / name).stat().st_mtime_ns:
            up_to_date.append(name)
        elif newest_first:
            sort_keys[name] = (-modified, 0)
        else:
            sort_keys[name] = (file.is_test, len(file.path.parts))
    written = sorted(sort_keys, key=lambda name: sort_keys[name])
    return written or up_to_date


def _checksums(folder: Path, paths: Iterable[Path]) -> dict[str, str]:
    """Return the SHA-256 of each plain file among `paths`, by its path within `folder`."""
    checksums = {}
    for path in paths:
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                checksums[str(path.relative_to(folder))] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _is_as_built(folder: Path) -> bool:
    """Whether every file that a build left is unchanged. A bot with no sandbox may have added others."""
    with suppress(OSError, ValueError, TypeError):
        recorded = json.loads((folder / _CHECKSUMS_FILE).read_bytes())
        return bool(recorded == _checksums(folder, (folder / name for name in recorded)))
    return False


def _reset_owner_and_modes(folder: Path) -> None:
    """Make a build's output ours and readable by whichever user the bot will run as, and delete special files."""
    pending = [folder]
    while pending:
        path = pending.pop()
        status = path.lstat()
        if IS_LINUX and status.st_uid != os.geteuid():
            os.lchown(path, os.geteuid(), os.getegid())
        if stat.S_ISDIR(status.st_mode):
            path.chmod(0o755)
            pending.extend(path.iterdir())
        elif stat.S_ISREG(status.st_mode):
            path.chmod(0o755)
        elif not stat.S_ISLNK(status.st_mode):
            path.unlink()  # a named pipe would let two running copies of the bot talk
