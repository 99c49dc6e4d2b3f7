"""Python."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from arena.languages.language import Language, Recipe

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


def _as_script(entry: Source, sources: Sources) -> Recipe:
    """Return the plainest recipe: it runs the file itself, or its package if the file is a package's `__main__.py`."""
    package = entry.path.parent
    if entry.path.name == "__main__.py" and f"{package}/__init__.py" in sources:
        return Recipe("python", (), ("python3", "-m", ".".join(package.parts)))
    if entry.path.suffix == ".py" and entry.path.stem in sys.stdlib_module_names:
        # Under its own name, random.py would get itself from `import random`.
        renamed = str(entry.path.with_stem(f"{entry.path.stem}_bot"))
        rename = ("mv", entry.argument, renamed)
        return Recipe("python", (rename,), ("python3", renamed))
    return Recipe("python", (), entry.command)


def _as_module(entry: Source) -> list[Recipe]:
    """Return the recipe that runs a file in a folder as a module, so that it can import from its own package."""
    parts = entry.path.with_suffix("").parts
    if len(parts) == 1 or entry.path.suffix != ".py":
        return []
    if parts[0] != "src" or len(parts) == 2:
        return [Recipe("python", (), ("python3", "-m", ".".join(parts)))]
    module = ".".join(parts[1:])
    code = f'import runpy, sys; sys.path.insert(0, "src"); runpy.run_module("{module}", run_name="__main__")'
    return [Recipe("python", (), ("python3", "-c", code))]


DEFINED = (
    Language(
        "python",
        "Python",
        (".py", ".pyz"),
        aliases=("py",),
        interpreter=("python3",),
        shebang=r"python[\d.]*",
        commands=("python3",),
        recipes=lambda entry, sources: [_as_script(entry, sources), *_as_module(entry)],
        environment=lambda _: _ENVIRONMENT,
        version=("python3", "--version"),
        editor_mode="python",
    ),
)
