"""Inspecting a bot's files: each file's language or target machine, and whether a program could start in it."""

import os
import platform
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from arena.errors import HostError
from arena.languages import LANGUAGES
from arena.languages.language import Language
from arena.model.bot import Command

NATIVE = {name for name, language in LANGUAGES.items() if language.is_native}
COMPILED = {name for name, language in LANGUAGES.items() if language.is_compiled}
LAST_RESORTS = {name for name, language in LANGUAGES.items() if language.is_last_resort}

_MAX_READ = 2**20
_HEAD_BYTES = 256
_KIND_BY_EXTENSION = {extension: name for name, language in LANGUAGES.items() for extension in language.extensions}
_TYPE_DECLARATIONS = re.compile(r".*\.d\.[cm]?ts")  # TypeScript files that hold no code
_LIBRARY_SUFFIX = re.compile(r"\.(o|so|dll|dylib|node|pyd)(\.[\d.]+)?$")
# The group starts at the program's name, after its folder or after `env`.
_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]*)?)?(?:\S*/)?(\w[ -~]*)")
_TESTS = re.compile(r"(?i:(^|/)(tests?|examples?|bench(es|marks?)?)/|(^|/)tests?[_.]|[_.](test|spec)\.)|Tests?\.java$")
_THIRD_PARTY_FOLDERS = {"node_modules", "CMakeFiles"}
_READS_STDIN = re.compile(r"stdin|\binput\(|System\.in|\bcin\b|\bread -r", re.IGNORECASE)
_ELF_MAGIC = b"\x7fELF"
_MACH_O_MAGIC = b"\xcf\xfa\xed\xfe"
_UNIVERSAL_BINARY_MAGIC = b"\xca\xfe\xba\xbe"
_WINDOWS_MAGIC = b"MZ"
_ELF_MACHINES = {3: "x86", 40: "32-bit ARM", 62: "x86-64", 183: "ARM64", 21: "PowerPC", 22: "s390", 243: "RISC-V"}
_MACH_O_MACHINES = {0x01000007: "x86-64", 0x0100000C: "ARM64"}
_HOST_MACHINES = {
    "x86_64": "x86-64",
    "aarch64": "ARM64",
    "arm64": "ARM64",
    "i686": "x86",
    "armv7l": "32-bit ARM",
    "ppc64le": "PowerPC",
    "s390x": "s390",
    "riscv64": "RISC-V",
}
_MAX_SLICES = 20  # Java's class files share the magic of macOS's universal binaries, and have a version of 45 or more


@dataclass(frozen=True)
class Source:
    """One file of a bot."""

    folder: Path
    path: PurePosixPath

    @cached_property
    def data(self) -> bytes:
        """The file's first MiB."""
        return self._read(_MAX_READ)

    @cached_property
    def text(self) -> str:
        """`data` with one character for each byte, in which to search for ASCII patterns whatever the encoding."""
        return self.data.decode("latin-1")

    @cached_property
    def code(self) -> str:
        """`text` without C-style comments."""
        return without_comments(self.text)

    @property
    def unicode_code(self) -> str:
        """`code` read as UTF-8, for names that may have any letter."""
        return without_comments(self.data.decode(errors="replace"))

    @cached_property
    def head(self) -> bytes:
        """Enough of the file to hold a `#!` line or an executable's header."""
        return self._read(_HEAD_BYTES)

    @cached_property
    def interpreter(self) -> tuple[str, ...]:
        """The bare name of the program on the `#!` line, and its arguments. Empty if there is no such line."""
        match = _SHEBANG.match(self.head)
        return tuple(match[1].decode().split()) if match else ()

    @cached_property
    def kind(self) -> str | None:
        """The name of the file's language, or `native`, `jar` or `class`. None for data and for native libraries.

        A `#!` line usually overrules the extension. If it names an unknown program, that program is the kind.
        """
        if built_for(self.head):
            return None if _LIBRARY_SUFFIX.search(self.path.name) else "native"
        suffix = self.path.suffix
        by_extension = _KIND_BY_EXTENSION.get(suffix) or _KIND_BY_EXTENSION.get(suffix.lower())
        if not self.interpreter or by_extension in COMPILED - LAST_RESORTS:
            return by_extension
        program = self.interpreter[0]
        for name, language in LANGUAGES.items():
            if re.fullmatch(language.shebang, program):
                return name
        return program

    @property
    def is_for_this_machine(self) -> bool:
        """Whether the file is an executable or a library that was built for this kind of machine."""
        target = built_for(self.head)
        return target is not None and runs_here(target)

    @property
    def language(self) -> Language | None:
        """The definition of the file's `kind`, if there is one."""
        return LANGUAGES.get(self.kind or "")

    @property
    def can_start(self) -> bool:
        """Whether a program could start in this file: it has a main function, or is of a kind that needs none."""
        if self.language and self.language.main:
            searched = self.text if self.kind == "class" else self.code
            return bool(re.search(self.language.main, searched))
        return self.kind is not None and not _TYPE_DECLARATIONS.fullmatch(self.path.name)

    @property
    def command(self) -> Command:
        """The command that starts the file, if it is a script or a jar. The arguments on a `#!` line are kept."""
        if self.language and self.language.interpreter:
            return *self.language.interpreter, *self.interpreter[1:], self.argument
        if self.interpreter:
            return *self.interpreter, self.argument
        if self.kind == "shell":
            shell = "bash" if self.path.suffix == ".bash" else "sh"
            return shell, self.argument
        return str(self.kind), self.argument  # such as `ruby` or `perl`

    @cached_property
    def imports(self) -> set[str]:
        """The words on a script's import lines, except the script's own name."""
        if self.kind not in ("python", "javascript", "typescript"):
            return set()
        lines = re.findall(r"(?m)(?:^[ \t]{0,40}(?:from|import) |\brequire\(|\} from )(.{0,200})", self.text)
        return set(re.findall(r"[\w-]+", " ".join(lines))) - {self.path.stem}

    @cached_property
    def is_like_a_bot(self) -> bool:
        """Whether the file reads stdin and names the protocol's `legal`."""
        return "legal" in self.text and bool(_READS_STDIN.search(self.text))

    @property
    def is_test(self) -> bool:
        """Whether the file is a test or an example, by its path."""
        return bool(_TESTS.search(str(self.path)))

    @property
    def argument(self) -> str:
        """The path as an argument, which no tool may take for an option."""
        return f"./{self.path}" if str(self.path).startswith(("-", "@", "+")) else str(self.path)

    def _read(self, size: int) -> bytes:
        try:
            with (self.folder / self.path).open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise HostError(f"Cannot read {self.folder / self.path}: {error.strerror}.") from None


Sources = dict[str, Source]


def without_comments(code: str) -> str:
    """Remove `//` and `/* */` comments, except within strings."""
    return re.sub(r'("(?:\\.|[^"\\\n])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)', r"\1", code)


def sources_in(folder: Path) -> Sources:
    """Return the bot's own files by path, sorted, without hidden and third-party ones."""
    sources = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _THIRD_PARTY_FOLDERS]
        for name in names:
            path = Path(parent, name)
            if not name.startswith(".") and os.path.isfile(path):
                relative = PurePosixPath(path.relative_to(folder).as_posix())
                sources[str(relative)] = Source(folder, relative)
    return dict(sorted(sources.items()))


def built_for(head: bytes) -> str | None:
    """Name the machine that an executable's header is for, such as `Linux on x86-64`. None for any other file."""
    if head.startswith(_ELF_MAGIC):
        is_big_endian = head[5:6] == b"\x02"
        machine = int.from_bytes(head[18:20], "big" if is_big_endian else "little")
        return f"Linux on {_ELF_MACHINES.get(machine, 'an unknown processor')}"
    if head.startswith(_MACH_O_MAGIC):
        machine = int.from_bytes(head[4:8], "little")
        return f"macOS on {_MACH_O_MACHINES.get(machine, 'an unknown processor')}"
    if head.startswith(_UNIVERSAL_BINARY_MAGIC) and int.from_bytes(head[4:8]) < _MAX_SLICES:
        return "macOS"
    if head.startswith(_WINDOWS_MAGIC) and b"\0" in head[:64]:
        return "Windows"
    return None


def host() -> str:
    """Name this machine as `built_for` would."""
    if sys.platform == "win32":
        return "Windows"
    system = "macOS" if sys.platform == "darwin" else "Linux"
    return f"{system} on {_HOST_MACHINES.get(platform.machine(), 'an unknown processor')}"


def runs_here(target: str) -> bool:
    """Whether this machine can run what was built for `target`."""
    return host() == target or host().startswith(f"{target} on ")
