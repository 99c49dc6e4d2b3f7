"""JavaScript, on Node."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    if not _is_unmarked_module(entry, sources):
        return [Recipe("javascript", (), entry.command)]
    module = f"./{entry.path.with_suffix('.mjs')}"
    return [Recipe("javascript", (("cp", entry.argument, module),), ("node", module))]


def _is_unmarked_module(entry: Source, sources: Sources) -> bool:
    """Whether a file uses `import` with nothing to tell Node so, which only its newer versions work out."""
    unmarked = entry.path.suffix == ".js" and "package.json" not in sources
    return unmarked and bool(re.search(r"""(?m)^import [\w{*"']""", entry.code))


DEFINED = (
    Language(
        "javascript",
        "JavaScript",
        (".js", ".mjs", ".cjs"),
        aliases=("js", "node"),
        interpreter=("node",),
        on_first_line=r"node(js)?",
        commands=("node",),
        recipes=_recipes,
        installs=(Install("node", where=("-p", "process.execPath")),),
        environment=lambda _: {"OPENSSL_CONF": os.devnull},  # Node stops if it cannot read the real one
        version=("node", "--version"),
        editor_mode="javascript",
    ),
)
