"""How a bot is built and started: by the tournament file's commands, else bot.yaml's, else inferred from its files."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.bots.commands import TypedCommand, command
from arena.bots.languages import Recipe, Sources, cargo_recipe, makefile_target, recipe_from_entry, run_command
from arena.bots.listing import quoted_path
from arena.bots.sources import COMPILED, Source, entry_point, sources_in
from arena.errors import BotError
from arena.model.bot import Command
from arena.text import clip, one_line
from arena.yamlfile import Document, Section, TextOrList, YamlError

MAX_AUTHOR = 200
MAX_DESCRIPTION = 1000

_NATIVE = COMPILED - {"java"}
_TOOLS = {"python3": "python", "node": "javascript", "java": "java", "sh": "shell", "bash": "shell"}
_ALIASES = {"python": "python3", "py": "python3", "nodejs": "node"}


class _BotFile(Section):
    """The keys of bot.yaml."""

    run: TypedCommand = None
    build: TypedCommand = None
    author: TextOrList = ""
    description: str = ""


def recipe(folder: Path, run: Command | None = None, build: Command | None = None) -> Recipe:
    """Return the recipe for the snapshot in `folder`. Raises BotError, which says what to put in bot.yaml."""
    sources = sources_in(folder)
    bot_file = _read_bot_file(sources)
    run, build = run or command(bot_file.run), build or command(bot_file.build)
    if not run:
        return _with_build_command(build, sources) if build else _inferred(sources)
    found = _with_run_command(folder, sources, run, built=bool(build))
    return replace(found, build=(_with_standard_tool(build),) if build else found.build)


def credits_of(folder: Path) -> tuple[str, str]:
    """Return the author and the description in a snapshot's bot.yaml, each on one line, or empty."""
    try:
        bot_file = _read_bot_file(sources_in(folder))
    except BotError:
        return "", ""
    author = bot_file.author if isinstance(bot_file.author, str) else ", ".join(bot_file.author)
    return clip(one_line(author), MAX_AUTHOR), clip(one_line(bot_file.description), MAX_DESCRIPTION)


def _read_bot_file(sources: Sources) -> _BotFile:
    # Notepad adds .txt unasked.
    names = [name for name in sources if re.fullmatch(r"bot\.ya?ml(\.txt)?", name, re.IGNORECASE)]
    if not names:
        return _BotFile()
    source = sources["bot.yaml" if "bot.yaml" in names else names[0]]
    try:
        document = Document(source.folder / source.path, str(source.path))
        bot_file = document.read(_BotFile)
        document.finish()
    except YamlError as error:
        raise BotError(str(error)) from None
    return bot_file


def _inferred(sources: Sources) -> Recipe:
    if "Cargo.toml" in sources:
        return cargo_recipe(sources["Cargo.toml"])
    entry = _package_main(sources) or entry_point(sources)
    found = recipe_from_entry(entry, sources)
    makefile = next((sources[name] for name in ("GNUmakefile", "makefile", "Makefile") if name in sources), None)
    if not makefile or not any(source.kind in _NATIVE for source in sources.values()):
        return found
    make = ("make", "-B")  # a snapshot has no file times by which to tell what is stale
    if found.language not in _NATIVE:  # a script, with a compiled part
        return replace(found, build=(make, *found.build))
    if program := makefile_target(makefile.text):
        return Recipe(found.language, (make,), (f"./{program}",))
    raise BotError(
        "Cannot tell which program the Makefile makes. "
        "Add a file named bot.yaml with the lines 'build: make' and 'run: ./NAME', where NAME is that program."
    )


def _with_build_command(build: Command, sources: Sources) -> Recipe:
    """Return the recipe for a bot that has a `build` command but no `run` command."""
    found = _inferred(sources)
    if found.language in _NATIVE and "-o" in build[:-1]:
        found = replace(found, run=(os.path.join(".", build[build.index("-o") + 1]),))
    renames = (step for step in found.build if found.language != "java" and step[0] in ("mv", "cp"))
    return replace(found, build=(_with_standard_tool(build), *renames))


def _package_main(sources: Sources) -> Source | None:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        main = sources[os.path.normpath(json.loads(sources["package.json"].data)["main"])]
        return main if main.kind == "javascript" else None
    return None


def _with_run_command(folder: Path, sources: Sources, run: Command, built: bool) -> Recipe:
    """Return the recipe for a bot that has a `run` command. `built` is whether it also has a `build` command."""
    run = _with_standard_tool(tuple(_without_wrapping_folder(word, folder, sources, built) for word in run))
    program = sources.get(os.path.normpath(run[0]))
    if program and program.kind in COMPILED:
        found = recipe_from_entry(program, sources)
        return replace(found, run=(*found.run, *run[1:]))
    if program and program.kind not in (None, "class", "native"):
        run = (*run_command(program), *run[1:])
    language = _TOOLS.get(run[0])
    if language and language != "java":
        return Recipe(language, (), run)
    with suppress(BotError):
        found = _inferred(sources)
        # With no `build`, the inferred build is used if it makes what `run` starts.
        if language == found.language or (not language and os.path.normpath(run[0]) == os.path.normpath(found.run[0])):
            ready = language and any(word.endswith((".jar", ".java")) for word in run[1:])
            return Recipe(found.language, () if ready else found.build, run if language else (*found.run, *run[1:]))
        if built and found.language in COMPILED:
            language = language or found.language
    if program and program.kind == "native":
        return Recipe(language or "native", (), (*([f"./{program.path}"] if built else run_command(program)), *run[1:]))
    if not built and "/" in run[0] and not os.path.isabs(run[0]) and not os.path.exists(folder / run[0]):
        raise BotError(
            f"'run' starts {quoted_path((run[0],))}, which is not among the bot's files. "
            "Correct it, or add to bot.yaml a 'build' command that makes it."
        )
    return Recipe(language or "other", (), run)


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
