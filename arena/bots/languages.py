"""How a program in each language is built and started, given the file that it starts from."""

import codecs
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena.bots.listing import quoted_path
from arena.bots.sources import MAINS, Source, Sources, built_for, host, runs_here, without_comments
from arena.errors import BotError
from arena.model.bot import Command

_MAX_HEADER_FOLDERS = 50
_HEADERS = (".h", ".hh", ".hpp", ".hxx")


@dataclass(frozen=True, slots=True)
class Recipe:
    """The commands that build a bot, in order, and the one that starts it. All run from its folder, with no shell.

    An empty `run` stands for the program that the build makes, whose name is known only once it is built.
    """

    language: str
    build: tuple[Command, ...]
    run: Command


def recipes_from_entry(entry: Source, sources: Sources) -> list[Recipe]:
    """Return the ways to build and run a program that starts in `entry`, the plainest first. Raises BotError."""
    output = "bot.out" if (entry.folder / "bot").is_dir() else "bot"
    match entry.kind:
        case "c" | "cpp":
            build = _cc(entry, sources, output)
        case "rust":
            build = ("rustc", "-O", "--edition", "2021", "--crate-name", "bot", "-o", output, entry.argument)
        case "go":
            return [Recipe("go", steps, (f"./{output}",)) for steps in _go(entry, sources, output)]
        case "java":
            return _java(entry, sources)
        case "class":
            name = ".".join(entry.path.with_suffix("").parts)
            return [Recipe("java", (), ("java", "-cp", _class_path(sources), name))]
        case "python":
            return [_python(entry, sources), *_python_module(entry)]
        case "javascript" if _is_unmarked_module(entry, sources):
            module = f"./{entry.path.with_suffix('.mjs')}"
            return [Recipe("javascript", (("cp", entry.argument, module),), ("node", module))]
        case _:
            return [Recipe("java" if entry.kind == "jar" else str(entry.kind), (), run_command(entry))]
    return [Recipe(entry.kind, (build,), (f"./{output}",))]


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


def _python(entry: Source, sources: Sources) -> Recipe:
    package = entry.path.parent
    if entry.path.name == "__main__.py" and f"{package}/__init__.py" in sources:
        return Recipe("python", (), ("python3", "-m", ".".join(package.parts)))
    if entry.path.suffix == ".py" and entry.path.stem in sys.stdlib_module_names:
        # Under its own name, random.py would get itself from `import random`.
        renamed = str(entry.path.with_stem(f"{entry.path.stem}_bot"))
        return Recipe("python", (("mv", entry.argument, renamed),), ("python3", renamed))
    return Recipe("python", (), run_command(entry))


def _python_module(entry: Source) -> list[Recipe]:
    """Return the recipe that runs a file in a folder as a module, so that it can import from its own package."""
    parts = entry.path.with_suffix("").parts
    if len(parts) == 1 or entry.path.suffix != ".py":
        return []
    if parts[0] != "src" or len(parts) == 2:
        return [Recipe("python", (), ("python3", "-m", ".".join(parts)))]
    module = ".".join(parts[1:])
    code = f'import runpy, sys; sys.path.insert(0, "src"); runpy.run_module("{module}", run_name="__main__")'
    return [Recipe("python", (), ("python3", "-c", code))]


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
    headers = {source.path.parent for source in sources.values() if source.path.suffix in _HEADERS}
    folders = sorted(f"-I{folder}" for folder in headers if str(folder) in ("include", "inc", "src", "lib"))
    # Any other folder that leads to a header is searched last, so that it cannot hide one of the system's.
    others = {above for folder in headers - {entry.path.parent} for above in (folder, *folder.parents)}
    nearest = sorted(others, key=lambda folder: (len(folder.parts), folder))[:_MAX_HEADER_FOLDERS]
    folders += [f"-idirafter./{folder}".removesuffix("/.") for folder in nearest]
    c, cpp = ([part.argument for part in parts if part.kind == kind] for kind in ("c", "cpp"))
    if not cpp:
        return ("cc", "-O2", *folders, "-o", output, *c, "-lm", "-pthread")
    return ("c++", "-O2", "-std=gnu++20", *folders, "-o", output, *cpp, *(["-x", "c", *c] if c else []), "-pthread")


def _go(entry: Source, sources: Sources, output: str) -> list[tuple[Command, ...]]:
    """Return the builds to try. With no go.mod at the top, the imports show how its other packages are found."""
    build, folder = ("go", "build", "-o", output), entry.path.parent
    if "go.mod" in sources:
        return [((*build, f"./{folder}" if folder.parts else "."),)]
    parts = [part for part in _files_to_compile(entry, sources, "go") if part.path.parent == folder]
    plain = (*build, *(part.argument for part in parts))
    found: list[tuple[Command, ...]] = [(plain,)]
    imports = {name for part in parts for name in re.findall(r'"([\w./-]{1,200})"', part.code)}
    packages = {str(source.path.parent) for source in sources.values() if source.kind == "go"} - {str(folder)}
    cuts = ((name[: cut.start()], name[cut.end() :]) for name in sorted(imports) for cut in re.finditer("/", name))
    if any(str(above / "go.mod") in sources for above in entry.path.parents):
        found.append((("sh", "-c", f'top=$PWD; cd {shlex.quote(f"./{folder}")} && go build -o "$top/{output}"'),))
    elif any(name.startswith(("./", "../")) for name in imports):
        found.append((("sh", "-c", f"GO111MODULE=off {shlex.join(plain)}"),))
    elif any(f"src/{name}" in packages for name in imports):
        found.append((("sh", "-c", f'GO111MODULE=off GOPATH="$PWD" {shlex.join(plain)}'),))
    elif module := next((module for module, package in cuts if package in packages), None):
        found.append((("go", "mod", "init", module), plain))
    return found


def _class_path(sources: Sources) -> str:
    return ":".join([".", *(name for name, source in sources.items() if source.kind == "jar")])


def _java(entry: Source, sources: Sources) -> list[Recipe]:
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
    javac = ("javac", "-encoding", encoding, "-cp", class_path, "-d", ".")
    root = PurePosixPath(*entry.path.parts[: -2 - package[1].count(".") if package else -1])
    # Maven, Gradle and the IDEs put resources on the class path: those beside the sources, and those in `resources`.
    data = [source.path for source in sources.values() if source.kind not in ("java", "class", "jar")]
    places = dict.fromkeys([root, root.parent / "resources", root / "resources"])
    resources = [str(place) for place in places if place.parts and any(place in path.parents for path in data)]
    run = ("java", "-cp", ":".join([class_path, *resources]), f"{package[1]}.{name}" if package else name)
    builds = [(*javac, *files)]
    if len(files) > 1:  # only what the bot uses, since a spare copy of a class or a JUnit test would not compile
        builds.append((*javac, "-sourcepath", str(root), files[0]))
    return [Recipe("java", (*steps, build), run) for build in builds]


def _is_utf8(source: Source) -> bool:
    try:
        codecs.utf_8_decode(source.data)  # unlike bytes.decode, this allows a character that is cut short at the end
    except UnicodeDecodeError:
        return False
    return True
