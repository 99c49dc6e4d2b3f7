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

_LANGUAGE_OF_TOOL = {tool: name for name, language in LANGUAGES.items() for tool in language.commands}
_TOOL_ALIASES = {"python": "python3", "py": "python3", "nodejs": "node"}


@dataclass(frozen=True)
class Start:
    """One program that may be the bot, and the ways to build and run it. The lowest `rank` is the likeliest."""

    rank: Rank
    recipes: list[Recipe]
    entry: Source | None = None  # the file that it starts in, unless a command or a project file named the start
    is_imported: bool = False  # whether another file imports `entry`, which has no main block


def possible_starts(folder: Path, run: Command | None = None, build: Command | None = None) -> list[Start]:
    """Return the ways in which the snapshot in `folder` might start, the likeliest first.

    `run` and `build` override the commands in bot.yaml. Raises BotError, saying what to put in bot.yaml.
    """
    sources = sources_in(folder)
    bot_file = read_bot_file(folder)
    run = run or command(bot_file.run)
    build = build or command(bot_file.build)
    if run:
        starts = _starts_for_run_command(folder, sources, run, has_build_command=bool(build))
    else:
        starts = _inferred_starts(sources)
    if not build:
        return _map_recipes(starts, lambda recipe: [recipe])  # only to drop repeated recipes
    build_step = _with_standard_tool(build)
    if run:
        return _map_recipes(starts, lambda recipe: [replace(recipe, build=(build_step,))])
    return _map_recipes(starts, lambda recipe: _with_build_command(build_step, recipe))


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


def _inferred_starts(sources: Sources) -> list[Start]:
    """Return the starts that a bot's files suggest, the likeliest first. Raises BotError if there is none."""
    if "Cargo.toml" in sources:
        return [Start((0,), projects.cargo_recipes(sources["Cargo.toml"]))]
    starts: list[Start] = []
    entries = list(ranked_entries(sources, projects.package_main(sources)))
    for rank, entry in entries:
        try:
            recipes = projects.with_project_builds(entry, recipes_from_entry(entry, sources), sources)
            starts.append(Start(rank, recipes, entry, is_imported(entry, sources)))
        except BotError:  # an executable for another machine, which matters only if nothing else could be the bot
            if not starts and not any(other.is_like_a_bot and other.kind != "native" for _, other in entries):
                raise
    if declared := projects.declared_recipes(sources):
        if not _has_a_favourite(starts):
            return [Start((-1,), declared), *starts]
        starts[0] = replace(starts[0], recipes=starts[0].recipes + declared)
    return starts


def _has_a_favourite(starts: list[Start]) -> bool:
    """Whether the first start is alone in its group, which is the first number of a rank."""
    return len(starts) == 1 or starts[0].rank[0] != starts[1].rank[0]


def _map_recipes(starts: list[Start], change: Callable[[Recipe], Iterable[Recipe]]) -> list[Start]:
    """Return the starts with each recipe replaced by the recipes that `change` gives for it.

    A recipe is kept only where it first appears, and a start that is left with no recipe is dropped.
    """
    seen: set[Recipe] = set()
    changed_starts = []
    for start in starts:
        recipes = []
        for old_recipe in start.recipes:
            for recipe in change(old_recipe):
                if recipe not in seen:
                    seen.add(recipe)
                    recipes.append(recipe)
        if recipes:
            changed_starts.append(replace(start, recipes=recipes))
    return changed_starts


def _with_build_command(build: Command, inferred: Recipe) -> Iterator[Recipe]:
    """Yield the recipes to try in place of an inferred one, for a bot with a `build` command but no `run` command."""
    # The inferred `run` may name a renamed file. Java's files are renamed only for the build that is being replaced.
    renames = [] if inferred.language == "java" else [step for step in inferred.build if step[0] in ("mv", "cp")]
    recipe = replace(inferred, build=(build, *renames))
    if recipe.language not in NATIVE:
        yield recipe
    elif "-o" in build[:-1]:
        output = build[build.index("-o") + 1]
        yield replace(recipe, run=(os.path.join(".", output),))
    else:
        yield recipe
        yield replace(recipe, run=())  # whichever program the build makes


def _starts_for_run_command(folder: Path, sources: Sources, run: Command, has_build_command: bool) -> list[Start]:
    """Return the starts of a bot that has a `run` command, with the inferred build if the command needs one.

    Raises BotError if the command names a file that is missing or cannot run here.
    """
    run = tuple(_without_wrapping_folder(word, folder, sources, has_build_command) for word in run)
    run = _with_standard_tool(run)
    program = sources.get(os.path.normpath(run[0]))
    if program and program.kind in COMPILED:  # the command names a source file
        recipes = recipes_from_entry(program, sources)
        return [Start((0,), [replace(recipe, run=(*recipe.run, *run[1:])) for recipe in recipes])]
    if program and program.kind not in (None, "class", "native"):  # the command names a script or a jar
        run = (*run_command(program), *run[1:])
    language = _LANGUAGE_OF_TOOL.get(run[0])
    if language and language != "java":
        return _only_start(language, run)

    # The command starts Java, an executable or an unknown tool, so the bot may have to be built first.
    with suppress(BotError):
        # A command that was written for another toolchain says nothing of what these languages' builds make.
        usual_sources = {name: source for name, source in sources.items() if source.kind not in LAST_RESORTS}
        inferred = _inferred_starts(usual_sources)
        runs_class_files = language == "java" and any(source.kind == "class" for source in sources.values())
        candidates = inferred
        if program or runs_class_files:
            # What was handed in ready to run is built again only from the files that are clearly its source.
            candidates = inferred[:1] if _has_a_favourite(inferred) else []
        starts = _map_recipes(candidates, lambda recipe: _recipes_that_build_for(run, recipe, sources))
        if starts:
            return starts[:1] if language == "java" else starts
        if has_build_command:
            likeliest_language = inferred[0].recipes[0].language
            if not language and likeliest_language in COMPILED:
                language = likeliest_language

    if program and program.kind == "native":
        # A build may replace the executable, so then it does not matter which machine it was made for.
        executable = (f"./{program.path}",) if has_build_command else run_command(program)
        return _only_start(language or "native", (*executable, *run[1:]))
    is_relative_path = "/" in run[0] and not os.path.isabs(run[0])
    if is_relative_path and not has_build_command and not os.path.exists(folder / run[0]):
        raise BotError(
            f"'run' starts {quoted_path((run[0],))}, which is not among the bot's files. "
            "Correct it, or add to bot.yaml a 'build' command that makes it."
        )
    return _only_start(language or "other", run)


def _only_start(language: str, run: Command) -> list[Start]:
    """Return a list of one start, which runs a command and builds nothing."""
    return [Start((0,), [Recipe(language, (), run)])]


def _recipes_that_build_for(run: Command, inferred: Recipe, sources: Sources) -> Iterator[Recipe]:
    """Yield recipes that join an inferred build to a `run` command, if that build may make what the command starts."""
    program = run[0]
    arguments = run[1:]
    if _LANGUAGE_OF_TOOL.get(program) == "java":
        if inferred.language == "java":
            needs_no_build = any(argument.endswith((".jar", ".java")) for argument in arguments)
            yield Recipe("java", () if needs_no_build else inferred.build, run)
    elif inferred.run:
        if os.path.normpath(program) == os.path.normpath(inferred.run[0]):
            yield replace(inferred, run=(inferred.run[0], *arguments))
    elif projects.may_make(program, sources):
        yield replace(inferred, run=(f"./{os.path.normpath(program)}", *arguments))
        if "/" not in program:  # it may as well be a tool, such as `perl`
            yield Recipe("other", (), run)


def _without_wrapping_folder(word: str, folder: Path, sources: Sources, has_build_command: bool) -> str:
    """Correct a path that starts with a wrapping folder, which the snapshot no longer has. Other words are kept."""
    parts = word.removeprefix("./").split("/")
    if not parts[0] or os.path.lexists(folder / parts[0]):
        return word
    for dropped in range(1, len(parts)):
        source = sources.get("/".join(parts[dropped:]))
        if source and source.kind:
            build_may_make_it = has_build_command and source.kind in ("native", "jar")
            if not build_may_make_it:
                return source.argument
    return word


def _with_standard_tool(words: Command) -> Command:
    """Return a command with its tool under the standard name, such as `python3` for `py`."""
    tool = _TOOL_ALIASES.get(words[0], words[0])
    return (tool, *words[1:])
