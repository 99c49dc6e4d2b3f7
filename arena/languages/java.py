"""Java, as source code, as class files or as a jar."""

from __future__ import annotations

import codecs
import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe
from arena.model.bot import Command

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources

_MAIN = r"\bvoid\s{1,99}main\s{0,9}\("
# By default Java logs to stdout and sizes its heap and threads for the whole machine.
_OPTIONS = (
    "-Xmx{heap}m -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=1 -Xlog:disable "
    '-XX:+DisplayVMOutputToStderr -Djava.io.tmpdir="{{scratch}}"'
)


def _environment(memory_mb: int) -> dict[str, str]:
    return {"JAVA_TOOL_OPTIONS": _OPTIONS.format(heap=max(8, memory_mb * 3 // 4 - 48))}


def _from_class(entry: Source, sources: Sources) -> list[Recipe]:
    name = ".".join(entry.path.with_suffix("").parts)
    return [Recipe("java", (), ("java", "-cp", _class_path(sources), name))]


def _class_path(sources: Sources) -> str:
    return ":".join([".", *(name for name, source in sources.items() if source.kind == "jar")])


def _from_source(entry: Source, sources: Sources) -> list[Recipe]:
    code = entry.unicode_code
    before_main = re.split(_MAIN, code)[0]
    depth = 0
    name = entry.path.stem
    public = None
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


DEFINED = (
    Language(
        "java",
        "Java",
        (".java",),
        main=_MAIN,
        commands=("java",),
        recipes=_from_source,
        is_compiled=True,
        installs=(Install("java", "release", settings=("java*",)),),  # distributions link parts of it to /etc
        environment=_environment,
        version=("javac", "-version"),
    ),
    Language("class", "Java", (".class",), main=r"\x00\x04main", recipes=_from_class),
    Language(
        "jar",
        "Java",
        (".jar",),
        interpreter=("java", "-jar"),
        recipes=lambda entry, _: [Recipe("java", (), entry.command)],
    ),
)
