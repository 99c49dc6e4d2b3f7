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
_MAX_SCRIPTS = 3
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
# A snapshot has no file times by which to tell what is stale. With one job, programs are made in a fixed order.
_MAKE = ("make", "-B", "-j1")
_CARGO = ("cargo", "build", "--release", "--offline", "--target-dir", "target")
_CMAKE_OUTPUT = "cmake-output"  # not `build`, which may hold a cache from its author's machine


def lookup(manifest: Source | None, *keys: str | int) -> Any:
    """Return the value under these keys in a JSON or TOML file. None if it has none, or cannot be parsed."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        value: Any = _parse_manifest(manifest) if manifest else {}
        for key in keys:
            value = value[key]
        return value
    return None


def _parse_manifest(manifest: Source) -> Any:
    if manifest.path.suffix == ".json":
        return json.loads(manifest.data)
    text = manifest.data[:_MAX_MANIFEST].decode("utf-8-sig")
    # tomllib needs memory in the square of a dotted key's length.
    if any(line.count(".") >= _MAX_DOTS for line in text.split("\n")):
        return {}
    return tomllib.loads(text)


def cargo_recipes(manifest: Source) -> list[Recipe]:
    """Return the recipes for a Cargo package or workspace: the program that it names, then any that it makes."""
    name = (
        lookup(manifest, "package", "default-run")
        or lookup(manifest, "bin", 0, "name")
        or lookup(manifest, "package", "name")
    )
    any_program = Recipe("rust", (_CARGO,), ())
    if isinstance(name, str) and re.fullmatch(r"[\w-]{1,100}", name):
        return [Recipe("rust", (_CARGO,), (f"./target/release/{name}",)), any_program]
    return [any_program]


def with_project_builds(entry: Source, plain_recipes: list[Recipe], sources: Sources) -> list[Recipe]:
    """Return an entry's recipes, after taking the bot's Makefile, CMake or Cargo project into account.

    A Makefile at the top replaces the plain recipes of a native language, and runs before those of any other language.
    For a native language, the outermost other project that holds the entry adds one last recipe.
    """
    has_top_makefile = _has_makefile(PurePosixPath(), sources)
    uses_make = has_top_makefile and any(source.kind in NATIVE for source in sources.values())
    language = plain_recipes[0].language
    if language not in NATIVE:
        if uses_make:
            return [replace(recipe, build=(_MAKE, *recipe.build)) for recipe in plain_recipes]
        return plain_recipes
    recipes = [Recipe(language, (_MAKE,), ())] if uses_make else list(plain_recipes)
    for folder in reversed(entry.path.parents):
        path = f"./{folder}".removesuffix("/.")
        if str(folder / "CMakeLists.txt") in sources:
            configure = ("cmake", "-S", path, "-B", _CMAKE_OUTPUT, "-DCMAKE_BUILD_TYPE=Release")
            cmake_build = ("cmake", "--build", _CMAKE_OUTPUT)
            return [*recipes, Recipe(language, (configure, cmake_build), ())]
        if str(folder / "Cargo.toml") in sources:
            cargo = (*_CARGO, "--manifest-path", f"{path}/Cargo.toml")
            return [*recipes, Recipe(language, (cargo,), ())]
        if folder.parts and not uses_make and _has_makefile(folder, sources):
            make = (*_MAKE, "-C", path)
            return [*recipes, Recipe(language, (make,), ())]
    return recipes


def may_make(program: str, sources: Sources) -> bool:
    """Whether the project's build may make the program of a `run` command: a missing file, or one in the Makefile."""
    path = os.path.normpath(program)
    makefiles = " ".join(sources[name].text for name in _MAKEFILES if name in sources)
    is_in_makefile = os.path.basename(path) in re.findall(r"[\w.-]+", makefiles)
    is_missing_file = "/" in program and path not in sources
    return not os.path.isabs(path) and (is_missing_file or is_in_makefile)


def package_main(sources: Sources) -> Source | None:
    """Return the script that is `main` in package.json."""
    name = lookup(sources.get("package.json"), "main")
    main = sources.get(os.path.normpath(name)) if isinstance(name, str) else None
    return main if main and main.kind == "javascript" else None


def declared_recipes(sources: Sources) -> list[Recipe]:
    """Return the recipes for package.json's `start` script, and for the first scripts in pyproject.toml."""
    return _npm_start_recipes(sources) + _pyproject_recipes(sources)


def _npm_start_recipes(sources: Sources) -> list[Recipe]:
    """Return the recipe for package.json's `start` script, if that is a plain `node` command."""
    start = lookup(sources.get("package.json"), "scripts", "start")
    if isinstance(start, str):
        with suppress(ValueError):
            words = command(start)
            if words and words[0] == "node":
                return [Recipe("javascript", (), words)]
    return []


def _pyproject_recipes(sources: Sources) -> list[Recipe]:
    """Return a recipe that calls each of the first `module:function` scripts in pyproject.toml."""
    project = sources.get("pyproject.toml")
    scripts = lookup(project, "project", "scripts") or lookup(project, "tool", "poetry", "scripts")
    if not isinstance(scripts, dict):
        return []
    recipes = []
    for target in list(scripts.values())[:_MAX_SCRIPTS]:
        if match := re.fullmatch(r"([\w.]{1,200}):(\w{1,200})", str(target)):
            module, function = match.groups()
            code = f'import sys; sys.path.insert(0, "src"); from {module} import {function}; {function}()'
            recipes.append(Recipe("python", (), ("python3", "-c", code)))
    return recipes


def _has_makefile(folder: PurePosixPath, sources: Sources) -> bool:
    return any(str(folder / name) in sources for name in _MAKEFILES)
