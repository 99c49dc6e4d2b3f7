"""Go."""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe, files_to_compile, output_name
from arena.model.bot import Command

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    output = output_name(entry)
    return [Recipe("go", steps, (f"./{output}",)) for steps in _builds(entry, sources, output)]


def _builds(entry: Source, sources: Sources, output: str) -> list[tuple[Command, ...]]:
    """Return the builds to try. With no go.mod at the top, the imports show how its other packages are found."""
    build = ("go", "build", "-o", output)
    folder = entry.path.parent
    if "go.mod" in sources:
        return [((*build, f"./{folder}" if folder.parts else "."),)]
    parts = [part for part in files_to_compile(entry, sources, "go") if part.path.parent == folder]
    plain = (*build, *(part.argument for part in parts))
    found: list[tuple[Command, ...]] = [(plain,)]
    imports = {name for part in parts for name in re.findall(r'"([\w./-]{1,200})"', part.code)}
    packages = {str(source.path.parent) for source in sources.values() if source.kind == "go"} - {str(folder)}
    cuts = ((name[: cut.start()], name[cut.end() :]) for name in sorted(imports) for cut in re.finditer("/", name))
    if any(str(above / "go.mod") in sources for above in entry.path.parents):
        found.append((("sh", "-c", f'top=$PWD; cd {shlex.quote(f"./{folder}")} && go build -o "$top/{output}"'),))
    elif any(name.startswith(("./", "../")) for name in imports):
        found.append((("sh", "-c", f"GO111MODULE=off {shlex.join(plain)}"),))
    elif any(f"src/{name}" in packages for name in imports):
        found.append((("sh", "-c", f'GO111MODULE=off GOPATH="$PWD" {shlex.join(plain)}'),))
    elif module := next((module for module, package in cuts if package in packages), None):
        found.append((("go", "mod", "init", module), plain))
    return found


DEFINED = (
    Language(
        "go",
        "Go",
        (".go",),
        aliases=("golang",),
        main=r"\bfunc main\s{0,9}\(",
        recipes=_recipes,
        is_compiled=True,
        is_native=True,
        installs=(Install("go", "pkg/tool", ("env", "GOROOT")),),
        environment=lambda _: {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "-buildvcs=false"},
        version=("go", "version"),
        editor_mode="golang",
    ),
)
