"""How a bot may be built and started: by the tournament file's commands, else bot.yaml's, else by its files."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from arena.bots import projects
from arena.bots.bot_file import read_bot_file
from arena.bots.commands import command
from arena.bots.entry_points import Rank, is_imported, ranked_entries
from arena.bots.listing import quoted_path
from arena.errors import BotError
from arena.languages import LANGUAGES
from arena.languages.language import Recipe
from arena.languages.sources import (
    COMPILED,
    LAST_RESORTS,
    NATIVE,
    Source,
    Sources,
    built_for,
    host,
    runs_here,
    sources_in,
)
from arena.model.bot import Command

_TOOLS = {word: name for name, each in LANGUAGES.items() for word in each.commands}
_ALIASES = {"python": "python3", "py": "python3", "nodejs": "node"}


@dataclass(frozen=True)
class Start:
    """One program that may be the bot, and the ways to build and run it. The lowest `rank` is the likeliest."""

    rank: Rank
    recipes: list[Recipe]
    entry: Source | None = None
    is_imported: bool = False


def possible_starts(folder: Path, run: Command | None = None, build: Command | None = None) -> list[Start]:
    """Return how the snapshot in `folder` might start, in order. Raises BotError, saying what to put in bot.yaml."""
    sources = sources_in(folder)
    bot_file = read_bot_file(folder)
    run = run or command(bot_file.run)
    build = build or command(bot_file.build)
    starts = _with_run_command(folder, sources, run, built=bool(build)) if run else _inferred(sources)
    if not build:
        return _changed(starts, lambda recipe: [recipe])
    step = _with_standard_tool(build)
    if run:
        return _changed(starts, lambda recipe: [replace(recipe, build=(step,))])
    return _changed(starts, lambda recipe: _with_build_command(step, recipe))


def recipes_from_entry(entry: Source, sources: Sources) -> list[Recipe]:
    """Return the ways to build and run a program that starts in `entry`, the plainest first. Raises BotError."""
    if entry.language and entry.language.recipes:
        return entry.language.recipes(entry, sources)
    return [Recipe(str(entry.kind), (), run_command(entry))]


def run_command(program: Source) -> Command:
    """Return the command that starts a script, jar or executable. Raises BotError if it is for another machine."""
    if target := built_for(program.head):
        if not runs_here(target):
            raise BotError(
                f"{quoted_path(program.path.parts)} was built for {target}, but the contest runs {host()}. "
                "Hand in its source code instead, or build it for that system."
            )
        return (f"./{program.path}",)
    return program.command


def _inferred(sources: Sources) -> list[Start]:
    if "Cargo.toml" in sources:
        return [Start((0,), projects.cargo_recipes(sources["Cargo.toml"]))]
    starts = list[Start]()
    entries = list(ranked_entries(sources, projects.package_main(sources)))
    for rank, entry in entries:
        try:
            recipes = projects.with_project_builds(entry, recipes_from_entry(entry, sources), sources)
            starts.append(Start(rank, recipes, entry, is_imported(entry, sources)))
        except BotError:  # an executable for another machine, which matters only if nothing else could be the bot
            if not starts and not any(each.is_like_a_bot and each.kind != "native" for _, each in entries):
                raise
    if declared := projects.declared_recipes(sources):
        if not _has_a_favourite(starts):
            return [Start((-1,), declared), *starts]
        starts[0] = replace(starts[0], recipes=starts[0].recipes + declared)
    return starts


def _has_a_favourite(starts: list[Start]) -> bool:
    return len(starts) == 1 or starts[0].rank[0] != starts[1].rank[0]


def _changed(starts: list[Start], change: Callable[[Recipe], Iterable[Recipe]]) -> list[Start]:
    """Put what `change` gives in the place of each recipe. A start that is left with no recipe of its own goes."""
    seen: set[Recipe] = set()
    found = []
    for start in starts:
        recipes = [new for new in dict.fromkeys(new for old in start.recipes for new in change(old)) if new not in seen]
        seen.update(recipes)
        found += [replace(start, recipes=recipes)] if recipes else []
    return found


def _with_build_command(build: Command, inferred: Recipe) -> Iterator[Recipe]:
    """Yield the recipes for a bot that has a `build` command but no `run` command."""
    renames = (step for step in inferred.build if inferred.language != "java" and step[0] in ("mv", "cp"))
    found = replace(inferred, build=(build, *renames))
    if found.language not in NATIVE:
        yield found
    elif "-o" in build[:-1]:
        yield replace(found, run=(os.path.join(".", build[build.index("-o") + 1]),))
    else:
        yield from (found, replace(found, run=()))


def _with_run_command(folder: Path, sources: Sources, run: Command, built: bool) -> list[Start]:
    """Return the starts of a bot that has a `run` command. `built` is whether it also has a `build` command."""
    run = _with_standard_tool(tuple(_without_wrapping_folder(word, folder, sources, built) for word in run))
    program = sources.get(os.path.normpath(run[0]))
    if program and program.kind in COMPILED:
        recipes = recipes_from_entry(program, sources)
        return [Start((0,), [replace(each, run=(*each.run, *run[1:])) for each in recipes])]
    if program and program.kind not in (None, "class", "native"):
        run = (*run_command(program), *run[1:])
    language = _TOOLS.get(run[0])
    if language and language != "java":
        return [Start((0,), [Recipe(language, (), run)])]

    def if_it_makes_the_program(inferred: Recipe) -> Iterator[Recipe]:
        if language:
            is_ready = any(word.endswith((".jar", ".java")) for word in run[1:])
            if language == inferred.language:
                yield Recipe(language, () if is_ready else inferred.build, run)
        elif inferred.run:
            if os.path.normpath(run[0]) == os.path.normpath(inferred.run[0]):
                yield replace(inferred, run=(*inferred.run, *run[1:]))
        elif projects.may_make(run[0], sources):
            yield replace(inferred, run=(f"./{os.path.normpath(run[0])}", *run[1:]))
            if "/" not in run[0]:  # it may as well be a tool, such as `perl`
                yield Recipe("other", (), run)

    with suppress(BotError):
        # A command that was written for another toolchain says nothing of what these languages' builds make.
        inferred = _inferred({name: each for name, each in sources.items() if each.kind not in LAST_RESORTS})
        # What was handed in ready to run is built again only from the files that are clearly its source.
        is_built = program or (language and any(source.kind == "class" for source in sources.values()))
        trusted = inferred if not is_built else inferred[:1] if _has_a_favourite(inferred) else []
        if starts := _changed(trusted, if_it_makes_the_program):
            return starts[:1] if language else starts
        if built and (likeliest := inferred[0].recipes[0].language) in COMPILED:
            language = language or likeliest
    if program and program.kind == "native":
        run = (*([f"./{program.path}"] if built else run_command(program)), *run[1:])
        return [Start((0,), [Recipe(language or "native", (), run)])]
    if not built and "/" in run[0] and not os.path.isabs(run[0]) and not os.path.exists(folder / run[0]):
        raise BotError(
            f"'run' starts {quoted_path((run[0],))}, which is not among the bot's files. "
            "Correct it, or add to bot.yaml a 'build' command that makes it."
        )
    return [Start((0,), [Recipe(language or "other", (), run)])]


def _without_wrapping_folder(word: str, folder: Path, sources: Sources, built: bool) -> str:
    """Correct a path that starts with a wrapping folder, which the snapshot no longer has."""
    parts = word.removeprefix("./").split("/")
    if parts[0] and not os.path.lexists(folder / parts[0]):
        for start in range(1, len(parts)):
            source = sources.get("/".join(parts[start:]))
            if source and source.kind and not (built and source.kind in ("native", "jar")):
                return source.argument
    return word


def _with_standard_tool(words: Command) -> Command:
    return (_ALIASES.get(words[0], words[0]), *words[1:])
