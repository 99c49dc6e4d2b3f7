"""How a bot is built and started: as the organiser says, else as its bot.yaml says, else as its files suggest."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from arena.bots.commands import TypedCommand, command
from arena.bots.languages import Recipe, Sources, cargo, launch, starting_from
from arena.bots.listing import shown
from arena.bots.makefiles import product
from arena.bots.sources import COMPILED, Source, entry_point, sources_in
from arena.errors import BotError
from arena.model.bot import Command
from arena.text import clip, one_line
from arena.yamlfile import Document, YamlError

MAX_AUTHOR = 200
MAX_DESCRIPTION = 1000

_NATIVE = COMPILED - {"java"}
_TOOLS = {"python3": "python", "node": "javascript", "java": "java", "sh": "shell", "bash": "shell"}
_ALIASES = {"python": "python3", "py": "python3", "nodejs": "node"}


class _BotFile(BaseModel):
    run: TypedCommand = None
    build: TypedCommand = None
    author: str | list[str] = ""
    description: str = ""


def recipe(folder: Path, run: Command | None = None, build: Command | None = None) -> Recipe:
    """The recipe for the snapshot in `folder`. Raises BotError, which says what to put in bot.yaml."""
    sources = sources_in(folder)
    said = _read_bot_file(sources)
    run, build = run or command(said.run), build or command(said.build)
    if not run:
        return _built_by(build, sources) if build else _worked_out(sources)
    found = _as_told(folder, sources, run, built=bool(build))
    return replace(found, build=(_tidied(build),) if build else found.build)


def credits_of(folder: Path) -> tuple[str, str]:
    """The author and the description in a snapshot's bot.yaml, each on one line, or empty."""
    try:
        said = _read_bot_file(sources_in(folder))
    except BotError:
        return "", ""
    author = said.author if isinstance(said.author, str) else ", ".join(said.author)
    return clip(one_line(author), MAX_AUTHOR), clip(one_line(said.description), MAX_DESCRIPTION)


def _read_bot_file(sources: Sources) -> _BotFile:
    # Notepad adds .txt unasked.
    names = [name for name in sources if re.fullmatch(r"bot\.ya?ml(\.txt)?", name, re.IGNORECASE)]
    if not names:
        return _BotFile()
    source = sources["bot.yaml" if "bot.yaml" in names else names[0]]
    try:
        document = Document(source.folder / source.path, str(source.path))
        said = document.read(_BotFile)
        document.finish()
    except YamlError as error:
        raise BotError(str(error)) from None
    return said


def _worked_out(sources: Sources) -> Recipe:
    if "Cargo.toml" in sources:
        return cargo(sources["Cargo.toml"])
    entry = _package_main(sources) or entry_point(sources)
    found = starting_from(entry, sources)
    makefile = next((sources[name] for name in ("GNUmakefile", "makefile", "Makefile") if name in sources), None)
    if not makefile or not any(source.kind in _NATIVE for source in sources.values()):
        return found
    make = ("make", "-B")  # a snapshot has no file times by which to tell what is stale
    if found.language not in _NATIVE:  # a script, with a compiled part
        return replace(found, build=(make, *found.build))
    if program := product(makefile.text):
        return Recipe(found.language, (make,), (f"./{program}",))
    raise BotError(
        "Cannot tell which program the Makefile makes. "
        "Add a file named bot.yaml with the lines 'build: make' and 'run: ./NAME', where NAME is that program."
    )


def _built_by(build: Command, sources: Sources) -> Recipe:
    """The recipe of a bot that says how it is built but not how it starts."""
    found = _worked_out(sources)
    if found.language in _NATIVE and "-o" in build[:-1]:
        found = replace(found, run=(os.path.join(".", build[build.index("-o") + 1]),))
    renames = (step for step in found.build if found.language != "java" and step[0] in ("mv", "cp"))
    return replace(found, build=(_tidied(build), *renames))


def _package_main(sources: Sources) -> Source | None:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        main = sources[os.path.normpath(json.loads(sources["package.json"].text.encode("latin-1"))["main"])]
        return main if main.kind == "javascript" else None
    return None


def _as_told(folder: Path, sources: Sources, run: Command, built: bool) -> Recipe:
    """The recipe of a bot that says how it starts. `built` is whether it also says how it is built."""
    run = _tidied(tuple(_relocated(word, folder, sources, built) for word in run))
    program = sources.get(os.path.normpath(run[0]))
    if program and program.kind in COMPILED:
        found = starting_from(program, sources)
        return replace(found, run=(*found.run, *run[1:]))
    if program and program.kind not in (None, "class", "native"):
        run = (*launch(program), *run[1:])
    language = _TOOLS.get(run[0])
    if language and language != "java":
        return Recipe(language, (), run)
    with suppress(BotError):
        found = _worked_out(sources)
        # With no `build`, the usual one serves if it makes what `run` starts.
        if language == found.language or (not language and os.path.normpath(run[0]) == os.path.normpath(found.run[0])):
            ready = language and any(word.endswith((".jar", ".java")) for word in run[1:])
            return Recipe(found.language, () if ready else found.build, run if language else (*found.run, *run[1:]))
        if built and found.language in COMPILED:
            language = language or found.language
    if program and program.kind == "native":
        return Recipe(language or "native", (), (*([f"./{program.path}"] if built else launch(program)), *run[1:]))
    if not built and "/" in run[0] and not os.path.isabs(run[0]) and not os.path.exists(folder / run[0]):
        raise BotError(
            f"'run' starts {shown((run[0],))}, which is not among the bot's files. "
            "Correct it, or add to bot.yaml a 'build' command that makes it."
        )
    return Recipe(language or "other", (), run)


def _relocated(word: str, folder: Path, sources: Sources, built: bool) -> str:
    """A path that was typed with the wrapping folder, which the snapshot no longer has."""
    parts = word.removeprefix("./").split("/")
    if parts[0] and not os.path.lexists(folder / parts[0]):
        for start in range(1, len(parts)):
            source = sources.get("/".join(parts[start:]))
            if source and source.kind and not (built and source.kind in ("native", "jar")):
                return source.word
    return word


def _tidied(words: Command) -> Command:
    return (_ALIASES.get(words[0], words[0]), *words[1:])
