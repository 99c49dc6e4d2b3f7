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
# A brace, or the declaration of a type. Strings and characters match too, so that what is inside them is passed over.
_BRACE_OR_TYPE = re.compile(
    r'"[^"\n]*"|\'.\'|[{}]|\b(?P<public>public\s(?:\w+\s){0,2})?(?:class|enum|record)\s+(?P<name>[\w$]+)'
)
# By default Java logs to stdout and sizes its heap and threads for the whole machine.
_OPTIONS = (
    "-Xmx{heap}m -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=1 -Xlog:disable "
    '-XX:+DisplayVMOutputToStderr -Djava.io.tmpdir="{{scratch}}"'
)


def _environment(memory_mb: int) -> dict[str, str]:
    heap_mb = max(8, memory_mb * 3 // 4 - 48)  # the JVM needs the rest for itself
    return {"JAVA_TOOL_OPTIONS": _OPTIONS.format(heap=heap_mb)}


def _recipes_from_class(entry: Source, sources: Sources) -> list[Recipe]:
    name = ".".join(entry.path.with_suffix("").parts)
    return [Recipe("java", (), ("java", "-cp", _class_path(sources), name))]


def _class_path(sources: Sources) -> str:
    jars = [name for name, source in sources.items() if source.kind == "jar"]
    return ":".join([".", *jars])


def _recipes_from_source(entry: Source, sources: Sources) -> list[Recipe]:
    """Return a recipe that compiles all the bot's Java files and, if it has several, one for only those it uses."""
    code = entry.unicode_code
    before_main = re.split(_MAIN, code)[0]
    main_class, public_class = _main_and_public_classes(code, main_position=len(before_main))
    main_class = main_class or entry.path.stem
    root = entry.path.parent  # the folder in which the packages start
    if declaration := re.search(r"\bpackage\s{1,9}([\w.]+)\s{0,9};", before_main):
        package = declaration[1]
        main_class = f"{package}.{main_class}"
        package_depth = len(package.split("."))
        root = PurePosixPath(*root.parts[:-package_depth])

    entry_file = entry.argument
    renames: list[Command] = []
    if public_class:
        # Course sites rename what is uploaded, and javac insists that a file is named after its public class.
        proper_name = str(PurePosixPath(entry.path.parent, f"{public_class}.java"))
        if proper_name not in sources:
            renames.append(("mv", entry.argument, proper_name))
            entry_file = proper_name

    others = [source for source in sources.values() if source.kind == "java" and source != entry]
    other_files = [source.argument for source in others if not source.is_test]
    class_path = _class_path(sources)
    encoding = "UTF-8" if all(_is_utf8(source) for source in (entry, *others)) else "Cp1252"  # as Windows saves it
    javac = ("javac", "-encoding", encoding, "-cp", class_path, "-d", ".")
    builds = [(*javac, entry_file, *other_files)]
    if other_files:  # only what the bot uses, since a spare copy of a class or a JUnit test would not compile
        builds.append((*javac, "-sourcepath", str(root), entry_file))

    run_class_path = ":".join([class_path, *_resource_folders(root, sources)])
    run = ("java", "-cp", run_class_path, main_class)
    return [Recipe("java", (*renames, build), run) for build in builds]


def _main_and_public_classes(code: str, main_position: int) -> tuple[str | None, str | None]:
    """Return the names of a file's top-level class that holds `main`, and of its public class. Either may be None."""
    main_class = None
    public_class = None
    depth = 0
    for match in _BRACE_OR_TYPE.finditer(code):
        if match[0] == "{":
            depth += 1
        elif match[0] == "}":
            depth -= 1
        elif match["name"] and depth == 0:
            if match.start() < main_position:
                main_class = match["name"]
            if match["public"]:
                public_class = match["name"]
    return main_class, public_class


def _resource_folders(root: PurePosixPath, sources: Sources) -> list[str]:
    """Return the folders of data to put on the class path, as Maven, Gradle and the IDEs would.

    They are the `root` of the sources, and a `resources` folder beside it or in it. The bot's top folder is left out.
    """
    data_files = [source.path for source in sources.values() if source.kind not in ("java", "class", "jar")]
    folders = []
    for folder in dict.fromkeys([root, root.parent / "resources", root / "resources"]):
        if folder.parts and any(folder in file.parents for file in data_files):
            folders.append(str(folder))
    return folders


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
        recipes=_recipes_from_source,
        is_compiled=True,
        installs=(Install("java", "release", settings=("java*",)),),  # distributions link parts of a JDK to /etc
        environment=_environment,
        version=("javac", "-version"),
    ),
    Language("class", "Java", (".class",), main=r"\x00\x04main", recipes=_recipes_from_class),
    Language(
        "jar",
        "Java",
        (".jar",),
        interpreter=("java", "-jar"),
        recipes=lambda entry, _: [Recipe("java", (), entry.command)],
    ),
)
