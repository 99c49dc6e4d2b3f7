"""Kotlin, on the JVM."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe, files_to_compile

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    files = [file.argument for file in files_to_compile(entry, sources, "kotlin")]
    # The JIT's later tiers would take more time than they save in one build, which has one core.
    build = "kotlinc", "-J-XX:TieredStopAtLevel=1", *files, "-include-runtime", "-d", "bot.jar"
    return [Recipe("kotlin", (build,), ("java", "-jar", "bot.jar"))]


DEFINED = (
    Language(
        "kotlin",
        "Kotlin",
        (".kt",),
        aliases=("kt",),
        main=r"\bfun\s{1,9}main\s{0,9}\(",
        recipes=_recipes,
        is_compiled=True,
        is_last_resort=True,
        installs=(Install("kotlinc", "lib/kotlin-compiler.jar"),),
        version=("kotlinc", "-version"),
    ),
)
