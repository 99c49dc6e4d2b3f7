"""C and C++, which one bot may mix."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from arena.languages.language import Language, Recipe, files_to_compile, output_name
from arena.model.bot import Command

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources

_MAIN = r"(?m)(^|\b(int|void|auto|signed|int32_t)\s{1,99})main\s{0,9}\("
_MAX_HEADER_FOLDERS = 50
_HEADERS = (".h", ".hh", ".hpp", ".hxx")


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    output = output_name(entry)
    return [Recipe(str(entry.kind), (_build(entry, sources, output),), (f"./{output}",))]


def _build(entry: Source, sources: Sources, output: str) -> Command:
    parts = files_to_compile(entry, sources, "c", "cpp")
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


DEFINED = (
    Language(
        "c",
        "C",
        (".c",),
        main=_MAIN,
        recipes=_recipes,
        is_compiled=True,
        is_native=True,
        version=("cc", "--version"),
    ),
    Language(
        "cpp",
        "C++",
        (".cpp", ".cc", ".cxx", ".c++", ".C"),
        aliases=("c++",),
        main=_MAIN,
        recipes=_recipes,
        is_compiled=True,
        is_native=True,
        version=("c++", "--version"),
    ),
)
