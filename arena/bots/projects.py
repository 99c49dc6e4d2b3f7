"""What a language's own project files say about building and starting a bot: make, CMake, Cargo, npm and pyproject."""

import json
import os
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from arena.bots.commands import command
from arena.languages.language import Recipe
from arena.languages.sources import NATIVE, Source, Sources

_MAX_MANIFEST = 2**16
_MAX_DOTS = 100
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
# A snapshot has no file times by which to tell what is stale. With one job, programs are made in a fixed order.
_MAKE = ("make", "-B", "-j1")
_CARGO = ("cargo", "build", "--release", "--offline", "--target-dir", "target")
_CMAKE_OUTPUT = "cmake-output"  # not `build`, which may hold a cache from its author's machine


def lookup(manifest: Source | None, *keys: str | int) -> Any:
    """Return the value under these keys in a JSON or TOML file. None if it has none, or cannot be parsed."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if manifest and manifest.path.suffix == ".json":
            value = json.loads(manifest.data)
        else:
            text = manifest.data[:_MAX_MANIFEST].decode("utf-8-sig") if manifest else ""
            # tomllib needs memory in the square of a dotted key's length.
            value = tomllib.loads(text) if all(line.count(".") < _MAX_DOTS for line in text.split("\n")) else {}
        for key in keys:
            value = value[key]
        return value
    return None


def cargo_recipes(manifest: Source) -> list[Recipe]:
    """Return the recipes for a Cargo package or workspace: the program that it names, then any that it makes."""
    keys = (("package", "default-run"), ("bin", 0, "name"), ("package", "name"))
    name = next(filter(None, (lookup(manifest, *each) for each in keys)), None)
    is_plain = isinstance(name, str) and re.fullmatch(r"[\w-]{1,100}", name)
    return [Recipe("rust", (_CARGO,), run) for run in ([(f"./target/release/{name}",), ()] if is_plain else [()])]


def with_project_builds(entry: Source, plain: list[Recipe], sources: Sources) -> list[Recipe]:
    """Return an entry's recipes, given its plain ones. A Makefile at the top replaces those; other projects follow."""
    has_make = _has_makefile(PurePosixPath(), sources) and any(each.kind in NATIVE for each in sources.values())
    language = plain[0].language
    if language not in NATIVE:
        return [replace(each, build=(_MAKE, *each.build)) for each in plain] if has_make else plain
    found = [Recipe(language, (_MAKE,), ())] if has_make else list(plain)
    for folder in reversed(entry.path.parents):
        path = f"./{folder}".removesuffix("/.")
        if str(folder / "CMakeLists.txt") in sources:
            configure = ("cmake", "-S", path, "-B", _CMAKE_OUTPUT, "-DCMAKE_BUILD_TYPE=Release")
            return [*found, Recipe(language, (configure, ("cmake", "--build", _CMAKE_OUTPUT)), ())]
        if str(folder / "Cargo.toml") in sources:
            return [*found, Recipe(language, ((*_CARGO, "--manifest-path", f"{path}/Cargo.toml"),), ())]
        if folder.parts and not has_make and _has_makefile(folder, sources):
            return [*found, Recipe(language, ((*_MAKE, "-C", path),), ())]
    return found


def may_make(program: str, sources: Sources) -> bool:
    """Whether the project's build may be what makes the program in a `run` command."""
    path = os.path.normpath(program)
    words = {word for name in _MAKEFILES if name in sources for word in re.findall(r"[\w.-]+", sources[name].text)}
    is_new = "/" in program and path not in sources
    return not os.path.isabs(path) and (is_new or os.path.basename(path) in words)


def package_main(sources: Sources) -> Source | None:
    """Return the script that is `main` in package.json."""
    name = lookup(sources.get("package.json"), "main")
    main = sources.get(os.path.normpath(name)) if isinstance(name, str) else None
    return main if main and main.kind == "javascript" else None


def declared_recipes(sources: Sources) -> list[Recipe]:
    """Return the recipes for package.json's `start` script, and for the first scripts in pyproject.toml."""
    found = []
    if isinstance(start := lookup(sources.get("package.json"), "scripts", "start"), str):
        with suppress(ValueError):
            if (words := command(start)) and words[0] == "node":
                found.append(Recipe("javascript", (), words))
    project = sources.get("pyproject.toml")
    scripts = lookup(project, "project", "scripts") or lookup(project, "tool", "poetry", "scripts")
    for target in list(scripts.values())[:3] if isinstance(scripts, dict) else ():
        if named := re.fullmatch(r"([\w.]{1,200}):(\w{1,200})", str(target)):
            code = f'import sys; sys.path.insert(0, "src"); from {named[1]} import {named[2]}; {named[2]}()'
            found.append(Recipe("python", (), ("python3", "-c", code)))
    return found


def _has_makefile(folder: PurePosixPath, sources: Sources) -> bool:
    return any(str(folder / name) in sources for name in _MAKEFILES)
