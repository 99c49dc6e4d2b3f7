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
    """Return the builds to try. With no go.mod at the top, the imports show how the bot's other packages are found."""
    go_build = ("go", "build", "-o", output)
    folder = entry.path.parent
    if "go.mod" in sources:
        package = f"./{folder}" if folder.parts else "."
        module_build = (*go_build, package)
        return [(module_build,)]

    files = [file for file in files_to_compile(entry, sources, "go") if file.path.parent == folder]
    plain_build = (*go_build, *(file.argument for file in files))
    builds: list[tuple[Command, ...]] = [(plain_build,)]
    imports = {name for file in files for name in re.findall(r'"([\w./-]{1,200})"', file.code)}
    other_packages = {str(source.path.parent) for source in sources.values() if source.kind == "go"} - {str(folder)}
    if any(str(parent / "go.mod") in sources for parent in entry.path.parents):
        quoted_folder = shlex.quote(f"./{folder}")
        builds.append(_shell_build(f'top=$PWD; cd {quoted_folder} && go build -o "$top/{output}"'))
    elif any(name.startswith(("./", "../")) for name in imports):
        builds.append(_shell_build(f"GO111MODULE=off {shlex.join(plain_build)}"))
    elif any(f"src/{name}" in other_packages for name in imports):
        builds.append(_shell_build(f'GO111MODULE=off GOPATH="$PWD" {shlex.join(plain_build)}'))
    elif module := _module_name(imports, other_packages):
        builds.append((("go", "mod", "init", module), plain_build))
    return builds


def _shell_build(script: str) -> tuple[Command, ...]:
    """Return a build whose only step is a shell script."""
    return (("sh", "-c", script),)


def _module_name(imports: set[str], packages: set[str]) -> str | None:
    """Guess a missing go.mod's module name, from the first import of the form MODULE/PACKAGE."""
    for name in sorted(imports):
        for slash in re.finditer("/", name):
            if name[slash.end() :] in packages:
                return name[: slash.start()]
    return None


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
