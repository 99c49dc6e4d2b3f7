"""How a program in each language is built and started, given the file that it starts from."""

import codecs
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena.bots.listing import shown
from arena.bots.native import built_for, host, runs_here
from arena.bots.sources import MAINS, Source
from arena.errors import BotError
from arena.model.bot import Command

_MAX_MANIFEST = 2**16
_MAX_DOTS = 100

Sources = dict[str, Source]


@dataclass(frozen=True, slots=True)
class Recipe:
    """The commands that build a bot, in order, and the one that starts it. All run from its folder, with no shell."""

    language: str
    build: tuple[Command, ...]
    run: Command


def starting_from(entry: Source, sources: Sources) -> Recipe:
    """The recipe for a program that starts in `entry`. Raises BotError."""
    output = "bot.out" if (entry.folder / "bot").is_dir() else "bot"
    match entry.kind:
        case "c" | "cpp":
            build = _cc(entry, sources, output)
        case "rust":
            build = ("rustc", "-O", "--edition", "2021", "--crate-name", "bot", "-o", output, entry.word)
        case "go":
            build = ("go", "build", "-o", output, *_go_package(entry, sources))
        case "java":
            return _java(entry, sources)
        case "class":
            return Recipe("java", (), ("java", "-cp", _class_path(sources), ".".join(entry.path.with_suffix("").parts)))
        case "python":
            return _python(entry, sources)
        case "javascript" if _is_unmarked_module(entry, sources):
            module = f"./{entry.path.with_suffix('.mjs')}"
            return Recipe("javascript", (("cp", entry.word, module),), ("node", module))
        case _:
            return Recipe("java" if entry.kind == "jar" else str(entry.kind), (), launch(entry))
    return Recipe(entry.kind, (build,), (f"./{output}",))


def launch(program: Source) -> Command:
    """The command for a script, a jar or an executable. Raises BotError if it was built for another machine."""
    if target := built_for(program.head):
        if not runs_here(target):
            raise BotError(
                f"{shown(program.path.parts)} was built for {target}, but the contest runs {host()}. "
                "Hand in its source code instead, or build it for that system."
            )
        return (f"./{program.path}",)
    # A `#!` line names a path on its author's machine, so only the program's name and arguments are kept.
    tools = {"python": ("python3",), "javascript": ("node",), "jar": ("java", "-jar")}
    if program.kind in tools:
        return (*tools[program.kind], *program.interpreter[1:], program.word)
    shell = "bash" if program.path.suffix == ".bash" else "sh"
    return (*(program.interpreter or [shell if program.kind == "shell" else str(program.kind)]), program.word)


def cargo(manifest: Source) -> Recipe:
    """The recipe for a Cargo package."""
    try:
        text = manifest.text[:_MAX_MANIFEST].encode("latin-1").decode("utf-8-sig")
        # tomllib needs memory in the square of a dotted key's length.
        table = tomllib.loads(text) if all(line.count(".") < _MAX_DOTS for line in text.split("\n")) else {}
        name = table["package"].get("default-run") or table.get("bin", [table["package"]])[0]["name"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        name = None
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,100}", name):
        raise BotError(
            "Cargo.toml does not name a package. Mend it, or add a file named bot.yaml with lines such as "
            "'build: cargo build --release --offline' and 'run: target/release/NAME'."
        )
    build = ("cargo", "build", "--release", "--offline", "--target-dir", "target")
    return Recipe("rust", (build,), (f"./target/release/{name}",))


def _python(entry: Source, sources: Sources) -> Recipe:
    package = entry.path.parent
    if entry.path.name == "__main__.py" and f"{package}/__init__.py" in sources:
        return Recipe("python", (), ("python3", "-m", ".".join(package.parts)))
    if entry.path.suffix == ".py" and entry.path.stem in sys.stdlib_module_names:
        # Under its own name, random.py would get itself from `import random`.
        renamed = str(entry.path.with_stem(f"{entry.path.stem}_bot"))
        return Recipe("python", (("mv", entry.word, renamed),), ("python3", renamed))
    return Recipe("python", (), launch(entry))


def _is_unmarked_module(entry: Source, sources: Sources) -> bool:
    """Whether a file uses `import` with nothing to tell Node so, which only its newer versions work out."""
    unmarked = entry.path.suffix == ".js" and "package.json" not in sources
    return unmarked and bool(re.search(r"""(?m)^import [\w{*"']""", entry.code))


def _parts_of(entry: Source, sources: Sources, *kinds: str) -> list[Source]:
    """The entry point, and the files to compile with it: not tests, and not other programs."""
    others = (source for source in sources.values() if source.kind in kinds and source != entry)
    return [entry, *(source for source in others if not source.is_test and not source.starts)]


def _cc(entry: Source, sources: Sources, output: str) -> Command:
    parts = _parts_of(entry, sources, "c", "cpp")
    included = {name for part in parts for name in re.findall(r'#include\s?"(?:[^"\n]{0,200}/)?([^"\n/]+)"', part.code)}
    parts = [part for part in parts if part == entry or part.path.name not in included]
    headers = {source.path.parent for source in sources.values() if source.path.suffix in (".h", ".hpp")}
    folders = sorted(f"-I{folder}" for folder in headers if str(folder) in ("include", "inc", "src", "lib"))
    c, cpp = ([part.word for part in parts if part.kind == kind] for kind in ("c", "cpp"))
    if not cpp:
        return ("cc", "-O2", *folders, "-o", output, *c, "-lm", "-pthread")
    return ("c++", "-O2", "-std=gnu++20", *folders, "-o", output, *cpp, *(["-x", "c", *c] if c else []), "-pthread")


def _go_package(entry: Source, sources: Sources) -> list[str]:
    if "go.mod" in sources:
        return [f"./{entry.path.parent}" if entry.path.parent.parts else "."]
    return [part.word for part in _parts_of(entry, sources, "go") if part.path.parent == entry.path.parent]


def _class_path(sources: Sources) -> str:
    return ":".join([".", *(name for name, source in sources.items() if source.kind == "jar")])


def _java(entry: Source, sources: Sources) -> Recipe:
    code = entry.code.encode("latin-1").decode(errors="replace")
    before_main = re.split(MAINS["java"], code)[0]
    depth, name, public = 0, entry.path.stem, None
    for found in re.finditer(r'"[^"\n]*"|\'.\'|[{}]|\b(public\s(?:\w+\s){0,2})?(?:class|enum|record)\s+([\w$]+)', code):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[2] and depth == 0:
            name = found[2] if found.start() < len(before_main) else name
            public = found[2] if found[1] else public
    package = re.search(r"\bpackage\s{1,9}([\w.]+)\s{0,9};", before_main)
    others = [source for source in sources.values() if source.kind == "java" and source != entry]
    files = [entry.word, *(source.word for source in others if not source.is_test)]
    steps: list[Command] = []
    # Course sites rename what is uploaded, and javac insists that a file bears its public class's name.
    if public and (proper := str(PurePosixPath(entry.path.parent, f"{public}.java"))) not in sources:
        steps.append(("mv", entry.word, proper))
        files[0] = proper
    class_path = _class_path(sources)
    encoding = "UTF-8" if all(_is_utf8(source) for source in (entry, *others)) else "Cp1252"  # as Windows saves it
    steps.append(("javac", "-encoding", encoding, "-cp", class_path, "-d", ".", *files))
    return Recipe("java", tuple(steps), ("java", "-cp", class_path, f"{package[1]}.{name}" if package else name))


def _is_utf8(source: Source) -> bool:
    try:
        codecs.utf_8_decode(source.text.encode("latin-1"))  # which forgives a character that is cut short at the end
    except UnicodeDecodeError:
        return False
    return True
