"""C#, on Mono."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe, files_to_compile

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    files = files_to_compile(entry, sources, "csharp")
    # An IDE writes sources of its own under obj.
    arguments = [file.argument for file in files if "obj" not in file.path.parts[:-1]]
    build = ("mcs", "-optimize", "-out:bot.exe", *arguments)
    return [Recipe("csharp", (build,), ("mono", "bot.exe"))]


DEFINED = (
    Language(
        "csharp",
        "C#",
        (".cs",),
        aliases=("c#", "cs"),
        main=r"\bstatic\s[^;{(]{1,60}\bMain\s{0,9}\(",
        recipes=_recipes,
        is_compiled=True,
        is_last_resort=True,
        installs=(Install("mono", "lib/mono", settings=("mono",)),),
        environment=lambda _: {"MONO_DISABLE_SHARED_AREA": "1"},  # the sandbox has no shared memory
        version=("mcs", "--version"),
    ),
)
