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
_USUAL_HEADER_FOLDERS = ("include", "inc", "src", "lib")
_INCLUDED_NAME = re.compile(r'#include\s?"(?:[^"\n]{0,200}/)?([^"\n/]+)"')


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    output = output_name(entry)
    build = _build_command(entry, sources, output)
    return [Recipe(str(entry.kind), (build,), (f"./{output}",))]


def _build_command(entry: Source, sources: Sources, output: str) -> Command:
    """Return the command that compiles the bot's C and C++ files, except those that another file includes."""
    files = files_to_compile(entry, sources, "c", "cpp")
    included = {name for file in files for name in _INCLUDED_NAME.findall(file.code)}
    files = [file for file in files if file == entry or file.path.name not in included]
    header_options = _header_options(entry, sources)
    c_files = [file.argument for file in files if file.kind == "c"]
    cpp_files = [file.argument for file in files if file.kind == "cpp"]
    if not cpp_files:
        return ("cc", "-O2", *header_options, "-o", output, *c_files, "-lm", "-pthread")
    compiled_as_c = ["-x", "c", *c_files] if c_files else []
    return ("c++", "-O2", "-std=gnu++20", *header_options, "-o", output, *cpp_files, *compiled_as_c, "-pthread")


def _header_options(entry: Source, sources: Sources) -> list[str]:
    """Return the compiler's options that name the folders in which to search for the bot's headers."""
    header_folders = {source.path.parent for source in sources.values() if source.path.suffix in _HEADERS}
    options = sorted(f"-I{folder}" for folder in header_folders if str(folder) in _USUAL_HEADER_FOLDERS)
    # Any other folder that leads to a header is searched last, so that it cannot hide a header of the system's.
    searched_last = set()
    for folder in header_folders - {entry.path.parent}:
        searched_last.add(folder)
        searched_last.update(folder.parents)
    shallowest_first = sorted(searched_last, key=lambda folder: (len(folder.parts), folder))
    for folder in shallowest_first[:_MAX_HEADER_FOLDERS]:
        options.append(f"-idirafter./{folder}".removesuffix("/."))
    return options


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
