"""Inspecting a bot's files: each one's language or target machine, and which one starts the program."""

import os
import platform
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from arena.bots.listing import quoted_path
from arena.bots.names import is_document_or_data, without_txt
from arena.errors import BotError, HostError
from arena.text import join_words

COMPILED = {"c", "cpp", "rust", "go", "java"}

_MAX_READ = 2**20
_MAX_COMPARED = 200
_EXTENSIONS = {
    "python": ".py .pyz",
    "javascript": ".js .mjs .cjs",
    "java": ".java",
    "jar": ".jar",
    "class": ".class",
    "c": ".c",
    "cpp": ".cpp .cc .cxx .c++",
    "rust": ".rs",
    "go": ".go",
    "shell": ".sh .bash",
    "ruby": ".rb",
    "perl": ".pl",
    "lua": ".lua",
    "php": ".php",
}
_KINDS = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}
_INTERPRETERS = {"python": r"python[\d.]*", "javascript": r"node(js)?", "shell": r"(ba|da|z|k)?sh"}
_C_MAIN = r"(?m)(^|\b(int|void|auto|signed|int32_t)\s{1,99})main\s{0,9}\("
MAINS = {
    "c": _C_MAIN,
    "cpp": _C_MAIN,
    "rust": r"\bfn main\s{0,9}\(",
    "go": r"\bfunc main\s{0,9}\(",
    "java": r"\bvoid\s{1,99}main\s{0,9}\(",
    "class": r"\x00\x04main",
}
_TESTS = re.compile(r"(?i:(^|/)(tests?|examples?|bench(es|marks?)?)/|(^|/)tests?[_.]|[_.](test|spec)\.)|Tests?\.java$")
_TOOL_SCRIPTS = re.compile(
    r"(setup|conftest|build|compile|install|configure|train\w*|gradlew|mvnw|__init__)", re.IGNORECASE
)
_THIRD_PARTY_FOLDERS = {"node_modules", "CMakeFiles"}
_READS_INPUT = re.compile(r"stdin|\binput\(|System\.in|\bcin\b|\bread\b|legal", re.IGNORECASE)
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

    @cached_property
    def head(self) -> bytes:
        """Enough of the file to hold a `#!` line or an executable's header."""
        return self._read(256)

    @cached_property
    def interpreter(self) -> tuple[str, ...]:
        """The bare name of the program on the `#!` line, and its arguments. Empty if there is no such line."""
        found = re.match(rb"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]*)?)?(?:\S*/)?(\w[ -~]*)", self.head)
        return tuple(found[1].decode().split()) if found else ()

    @cached_property
    def kind(self) -> str | None:
        """A language, or `native`, `jar` or `class`. None for data."""
        if built_for(self.head):
            return None if re.search(r"\.(o|so|dll|dylib|node|pyd)(\.[\d.]+)?$", self.path.name) else "native"
        by_extension = "cpp" if self.path.suffix == ".C" else _KINDS.get(self.path.suffix.lower())
        if not self.interpreter or by_extension in COMPILED:
            return by_extension
        program = self.interpreter[0]
        return next((kind for kind, pattern in _INTERPRETERS.items() if re.fullmatch(pattern, program)), program)

    @property
    def can_start(self) -> bool:
        """Whether a program could start here."""
        if self.kind in MAINS:
            return bool(re.search(MAINS[self.kind], self.text if self.kind == "class" else self.code))
        return self.kind is not None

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


def without_comments(code: str) -> str:
    """Remove `//` and `/* */` comments, except within strings."""
    return re.sub(r'("(?:\\.|[^"\\\n])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)', r"\1", code)


def sources_in(folder: Path) -> dict[str, Source]:
    """Return the bot's own files by path, sorted, without hidden and third-party ones."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _THIRD_PARTY_FOLDERS]
        for name in names:
            if not name.startswith(".") and os.path.isfile(path := Path(parent, name)):
                relative = PurePosixPath(path.relative_to(folder))
                found[str(relative)] = Source(folder, relative)
    return dict(sorted(found.items()))


def entry_point(sources: dict[str, Source]) -> Source:
    """Find the file that starts the bot. Raises BotError if there is none, or no good reason to prefer one."""
    found = [source for source in sources.values() if source.can_start]
    if not found:
        seen = f" among {join_words((quoted_path((name,)) for name in sources), most=5)}" if sources else ""
        raise BotError(f"Found no script, executable or main function{seen}. {_what_to_hand_in(sources)}")

    def prefer(wanted: Callable[[Source], object]) -> None:
        if len(found) > 1:
            found[:] = [source for source in found if wanted(source)] or found

    prefer(lambda source: not source.is_test and not _TOOL_SCRIPTS.fullmatch(source.path.stem))
    if any(source.kind in COMPILED for source in found):  # what is built already may be stale, or for another system
        prefer(lambda source: source.kind not in ("native", "jar", "class"))
    prefer(lambda source: source.kind != "native" or runs_here(built_for(source.head) or ""))
    if len(found) <= _MAX_COMPARED:
        used = {name for source in found for name in _imports(source) - {source.path.stem}}
        called = {word for source in found if source.kind == "shell" for word in _calls(source)}
        prefer(lambda source: source.kind in COMPILED or not _is_used_by_another(source, used, called))
    depth = min(len(source.path.parts) for source in found)
    prefer(lambda source: len(source.path.parts) == depth or source.path.parts[:-1] == ("src",))
    prefer(lambda source: source.path.stem.lower() in ("main", "__main__", "bot", "run", "index"))
    prefer(lambda source: _READS_INPUT.search(source.text))
    if len(found) > 1:
        raise BotError(
            f"It could start from {join_words((quoted_path(source.path.parts) for source in found), 'or', most=5)}. "
            "Keep only one, or add a file named bot.yaml with the command that starts the bot after 'run: ', "
            "and any command that compiles it after 'build: '."
        )
    return found[0]


def _what_to_hand_in(sources: dict[str, Source]) -> str:
    if any(name.endswith(".ipynb") for name in sources):
        return "A notebook cannot play: export it as a .py file."
    if misnamed := [name for name in sources if without_txt(name) != name]:
        return f"Take the '.txt' off the name of {quoted_path((misnamed[0],))}."
    if sources and all(is_document_or_data(source.path.name) for source in sources.values()):
        return "This looks like the wrong file. Hand in the bot's source code."
    return "Add a file named bot.yaml with the command that starts the bot, such as 'run: python3 main.py'."


def _imports(source: Source) -> set[str]:
    """Return the words on a script's import lines."""
    if source.kind not in ("python", "javascript"):
        return set()
    lines = re.findall(r"(?m)(?:^[ \t]{0,40}(?:from|import) |\brequire\(|\} from )(.{0,200})", source.text)
    return set(re.findall(r"[\w-]+", " ".join(lines)))


def _calls(script: Source) -> set[str]:
    return set(re.findall(r"[\w.-]+", re.sub(r"(?m)^#.*", "", script.text))) - {script.path.name}


def _is_used_by_another(source: Source, used: set[str], called: set[str]) -> bool:
    """Whether another file runs this one, or imports it and it has no main block of its own."""
    imported = source.path.stem in used and not re.search(r"__main__|require\.main", source.text)
    return imported or source.path.name in called


def built_for(head: bytes) -> str | None:
    """Name the machine that an executable's header is for, such as `Linux on x86-64`. None for any other file."""
    if head.startswith(b"\x7fELF"):
        machine = int.from_bytes(head[18:20], "big" if head[5:6] == b"\x02" else "little")
        return f"Linux on {_ELF_MACHINES.get(machine, 'an unknown processor')}"
    if head.startswith(b"\xcf\xfa\xed\xfe"):
        return f"macOS on {_MACH_O_MACHINES.get(int.from_bytes(head[4:8], 'little'), 'an unknown processor')}"
    if head.startswith(b"\xca\xfe\xba\xbe") and int.from_bytes(head[4:8]) < _MAX_SLICES:
        return "macOS"
    return "Windows" if head.startswith(b"MZ") and b"\0" in head[:64] else None


def host() -> str:
    """Name this machine as `built_for` would."""
    system = "macOS" if sys.platform == "darwin" else "Linux"
    return f"{system} on {_HOST_MACHINES.get(platform.machine(), 'an unknown processor')}"


def runs_here(target: str) -> bool:
    """Whether this machine can run what was built for `target`."""
    return host() == target or host().startswith(f"{target} on ")
