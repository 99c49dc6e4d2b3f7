"""How a program in each language is built and started, given the file that it starts from."""

import codecs
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena.bots.listing import quoted_path
from arena.bots.sources import MAINS, Source, built_for, host, runs_here, without_comments
from arena.errors import BotError
from arena.model.bot import Command

_MAX_MANIFEST = 2**16
_MAX_DOTS = 100
_MAX_HOPS = 5  # through a Makefile's variables and goals

Sources = dict[str, Source]


@dataclass(frozen=True, slots=True)
class Recipe:
    """The commands that build a bot, in order, and the one that starts it. All run from its folder, with no shell."""

    language: str
    build: tuple[Command, ...]
    run: Command


def recipe_from_entry(entry: Source, sources: Sources) -> Recipe:
    """Return the recipe for a program that starts in `entry`. Raises BotError."""
    output = "bot.out" if (entry.folder / "bot").is_dir() else "bot"
    match entry.kind:
        case "c" | "cpp":
            build = _cc(entry, sources, output)
        case "rust":
            build = ("rustc", "-O", "--edition", "2021", "--crate-name", "bot", "-o", output, entry.argument)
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
            return Recipe("javascript", (("cp", entry.argument, module),), ("node", module))
        case _:
            return Recipe("java" if entry.kind == "jar" else str(entry.kind), (), run_command(entry))
    return Recipe(entry.kind, (build,), (f"./{output}",))


def run_command(program: Source) -> Command:
    """Return the command that starts a script, jar or executable. Raises BotError if it is for another machine."""
    if target := built_for(program.head):
        if not runs_here(target):
            raise BotError(
                f"{quoted_path(program.path.parts)} was built for {target}, but the contest runs {host()}. "
                "Hand in its source code instead, or build it for that system."
            )
        return (f"./{program.path}",)
    # A `#!` line names a path on its author's machine, so only the program's name and arguments are kept.
    tools = {"python": ("python3",), "javascript": ("node",), "jar": ("java", "-jar")}
    if program.kind in tools:
        return (*tools[program.kind], *program.interpreter[1:], program.argument)
    shell = "bash" if program.path.suffix == ".bash" else "sh"
    return (*(program.interpreter or [shell if program.kind == "shell" else str(program.kind)]), program.argument)


def cargo_recipe(manifest: Source) -> Recipe:
    """Return the recipe for a Cargo package."""
    try:
        text = manifest.data[:_MAX_MANIFEST].decode("utf-8-sig")
        # tomllib needs memory in the square of a dotted key's length.
        toml = tomllib.loads(text) if all(line.count(".") < _MAX_DOTS for line in text.split("\n")) else {}
        name = toml["package"].get("default-run") or toml.get("bin", [toml["package"]])[0]["name"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        name = None
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,100}", name):
        raise BotError(
            "Cargo.toml does not name a package. Correct it, or add a file named bot.yaml with lines such as "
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
        return Recipe("python", (("mv", entry.argument, renamed),), ("python3", renamed))
    return Recipe("python", (), run_command(entry))


def _is_unmarked_module(entry: Source, sources: Sources) -> bool:
    """Whether a file uses `import` with nothing to tell Node so, which only its newer versions work out."""
    unmarked = entry.path.suffix == ".js" and "package.json" not in sources
    return unmarked and bool(re.search(r"""(?m)^import [\w{*"']""", entry.code))


def _files_to_compile(entry: Source, sources: Sources, *kinds: str) -> list[Source]:
    """Return the entry point and the files to compile with it, leaving out tests and other programs."""
    others = (source for source in sources.values() if source.kind in kinds and source != entry)
    return [entry, *(source for source in others if not source.is_test and not source.can_start)]


def _cc(entry: Source, sources: Sources, output: str) -> Command:
    parts = _files_to_compile(entry, sources, "c", "cpp")
    included = {name for part in parts for name in re.findall(r'#include\s?"(?:[^"\n]{0,200}/)?([^"\n/]+)"', part.code)}
    parts = [part for part in parts if part == entry or part.path.name not in included]
    headers = {source.path.parent for source in sources.values() if source.path.suffix in (".h", ".hpp")}
    folders = sorted(f"-I{folder}" for folder in headers if str(folder) in ("include", "inc", "src", "lib"))
    c, cpp = ([part.argument for part in parts if part.kind == kind] for kind in ("c", "cpp"))
    if not cpp:
        return ("cc", "-O2", *folders, "-o", output, *c, "-lm", "-pthread")
    return ("c++", "-O2", "-std=gnu++20", *folders, "-o", output, *cpp, *(["-x", "c", *c] if c else []), "-pthread")


def _go_package(entry: Source, sources: Sources) -> list[str]:
    if "go.mod" in sources:
        return [f"./{entry.path.parent}" if entry.path.parent.parts else "."]
    return [part.argument for part in _files_to_compile(entry, sources, "go") if part.path.parent == entry.path.parent]


def _class_path(sources: Sources) -> str:
    return ":".join([".", *(name for name, source in sources.items() if source.kind == "jar")])


def _java(entry: Source, sources: Sources) -> Recipe:
    code = without_comments(entry.data.decode(errors="replace"))
    before_main = re.split(MAINS["java"], code)[0]
    depth, name, public = 0, entry.path.stem, None
    for found in re.finditer(r'"[^"\n]*"|\'.\'|[{}]|\b(public\s(?:\w+\s){0,2})?(?:class|enum|record)\s+([\w$]+)', code):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[2] and depth == 0:
            name = found[2] if found.start() < len(before_main) else name
            public = found[2] if found[1] else public
    package = re.search(r"\bpackage\s{1,9}([\w.]+)\s{0,9};", before_main)
    others = [source for source in sources.values() if source.kind == "java" and source != entry]
    files = [entry.argument, *(source.argument for source in others if not source.is_test)]
    steps: list[Command] = []
    # Course sites rename what is uploaded, and javac insists that a file is named after its public class.
    if public and (proper := str(PurePosixPath(entry.path.parent, f"{public}.java"))) not in sources:
        steps.append(("mv", entry.argument, proper))
        files[0] = proper
    class_path = _class_path(sources)
    encoding = "UTF-8" if all(_is_utf8(source) for source in (entry, *others)) else "Cp1252"  # as Windows saves it
    steps.append(("javac", "-encoding", encoding, "-cp", class_path, "-d", ".", *files))
    return Recipe("java", tuple(steps), ("java", "-cp", class_path, f"{package[1]}.{name}" if package else name))


def _is_utf8(source: Source) -> bool:
    try:
        codecs.utf_8_decode(source.data)  # unlike bytes.decode, this allows a character that is cut short at the end
    except UnicodeDecodeError:
        return False
    return True


def makefile_target(makefile: str) -> str | None:
    """Return the path that `make` builds by default, without running it. None if the Makefile is too complex."""
    text = re.sub(r"#.*", "", makefile[:_MAX_MANIFEST].replace("\\\n", " "))
    variables = dict(re.findall(r"(?m)^([\w.]+) *[:?]{0,2}=(.*)", text))

    def expanded(words: str) -> list[str]:
        for _ in range(_MAX_HOPS):
            words = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], "").strip()[:200], words)[:2000]
        return words.split()

    rules: dict[str, tuple[str, str]] = {}
    for targets, needs, commands in re.findall(r"(?m)^([^\s.%:=][^\n:=%]*):(?![:=])(.*)((?:\n+\t.*)*)", text)[:200]:
        for target in expanded(targets):
            rules.setdefault(target, (needs, commands))
    goals = expanded(variables.get(".DEFAULT_GOAL", "")) or list(rules)[:1]
    for _ in range(_MAX_HOPS):
        if not goals:
            break
        goal = goals[-1]
        needs, commands = rules.get(goal, ("", ""))
        words = expanded(commands.replace("$@", goal))
        if "-o" in words[:-1]:
            goal = [words[index + 1] for index, word in enumerate(words[:-1]) if word == "-o"][-1]
        elif goal in ("all", "default", "build", "release"):
            goals = expanded(needs.partition("|")[0])
            continue
        return goal if re.fullmatch(r"\w[\w./-]*", goal := goal.removeprefix("./")) else None
    return None
