"""TypeScript, which esbuild joins into one file for Node. It takes the types out without checking them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources

_OUTPUT = "bot.bundle.mjs"
# A module has no `require`, which the bot or its packages may use.
_REQUIRE = 'import { createRequire as __require_from } from "module"; const require = __require_from(import.meta.url);'


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    options = "--bundle", "--platform=node", "--format=esm", "--target=node18", "--log-level=warning"
    build = "esbuild", f"./{entry.path}", *options, f"--banner:js={_REQUIRE}", f"--outfile={_OUTPUT}"
    return [Recipe("typescript", (build,), ("node", _OUTPUT))]


DEFINED = (
    Language(
        "typescript",
        "TypeScript",
        (".ts", ".mts", ".cts"),
        aliases=("ts",),
        recipes=_recipes,
        is_compiled=True,
        is_last_resort=True,
        installs=(Install("esbuild"),),
        version=("esbuild", "--version"),
        editor_mode="typescript",
    ),
)
