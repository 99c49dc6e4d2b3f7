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
    copy = ("cp", entry.argument, module)
    return [Recipe("javascript", (copy,), ("node", module))]


def _is_unmarked_module(entry: Source, sources: Sources) -> bool:
    """Whether a file uses `import`, with no .mjs or package.json to mark it as a module. Older Nodes need the mark."""
    unmarked = entry.path.suffix == ".js" and "package.json" not in sources
    return unmarked and bool(re.search(r"""(?m)^import [\w{*"']""", entry.code))


DEFINED = (
    Language(
        "javascript",
        "JavaScript",
        (".js", ".mjs", ".cjs"),
        aliases=("js", "node"),
        interpreter=("node",),
        shebang=r"node(js)?",
        commands=("node",),
        recipes=_recipes,
        installs=(Install("node", locate_arguments=("-p", "process.execPath")),),
        environment=lambda _: {"OPENSSL_CONF": os.devnull},  # Node stops if it cannot read the real one
        version=("node", "--version"),
        editor_mode="javascript",
    ),
)
