"""The files in which a bot could start, in the order in which to try them."""

import re
from collections.abc import Callable, Iterator

from arena.bots.listing import quoted_path
from arena.bots.names import is_document_or_data, without_txt
from arena.errors import BotError
from arena.languages import UNSUPPORTED
from arena.languages.sources import COMPILED, LAST_RESORTS, Source, Sources
from arena.text import join_words

MAX_ENTRIES = 8
START_NAMES = ("main", "__main__", "bot", "run", "index")

_MAX_COMPARED = 200
_JAVA_PROJECTS = ("pom.xml", "build.gradle", "build.gradle.kts")
_BUILT_KINDS = ("native", "jar", "class")
_TOOL_SCRIPTS = re.compile(
    r"(setup|conftest|build|compile|install|configure|train\w*|gradlew|mvnw|__init__)", re.IGNORECASE
)
_READS_INPUT = re.compile(r"stdin|\binput\(|System\.in|\bcin\b|\bread\b|legal", re.IGNORECASE)
# The class that a Maven or Gradle file names as the main one, without its package.
_MAIN_CLASS = re.compile(r"(?i)main-?class\W{1,9}(?:set\W\W)?(?:\w+\.)*+(\w+)")

Rank = tuple[int, ...]
"""A sort key, lowest for the likeliest file: the number of its group of equally preferred files, then tie-breakers."""


def ranked_entries(sources: Sources, declared: Source | None) -> Iterator[tuple[Rank, Source]]:
    """Yield the files in which the bot is likeliest to start, in order of rank. Raises BotError if there is none.

    `declared` is the main file that the bot's project names, if any. It comes first.
    """
    entries = [source for source in sources.values() if source.can_start]
    if not entries:
        raise _no_start_error(sources)
    usual = [source for source in entries if source.kind not in LAST_RESORTS]
    last_resorts = [source for source in entries if source.kind in LAST_RESORTS]
    if usual:
        yield from _ranked(usual, sources, declared, first_group=0)
        last_resorts = [source for source in last_resorts if not source.is_test]
    if last_resorts:
        yield from _ranked(last_resorts, sources, None, first_group=MAX_ENTRIES)


def _ranked(
    candidates: list[Source], sources: Sources, declared: Source | None, first_group: int
) -> Iterator[tuple[Rank, Source]]:
    """Yield up to MAX_ENTRIES candidates with their ranks, in groups: the likeliest, then the likeliest of the rest."""
    group = [declared] if declared else _likeliest(candidates)
    # Neither an example nor an earlier build may stand in for a bot that is broken.
    remaining = [source for source in candidates if not source.is_test]
    if any(source.kind in COMPILED for source in candidates):
        remaining = [source for source in remaining if source.kind not in _BUILT_KINDS]
    java_project = " ".join(sources[name].text for name in _JAVA_PROJECTS if name in sources)
    main_classes = _MAIN_CLASS.findall(java_project)
    group_number = first_group
    room = MAX_ENTRIES
    while room > 0:
        ranks = {
            source: (group_number, source.path.stem not in main_classes, not source.is_like_a_bot) for source in group
        }
        in_order = sorted(group, key=ranks.__getitem__)
        for source in in_order[:room]:
            yield ranks[source], source
        group_number += 1
        room -= len(group)
        remaining = [source for source in remaining if source not in ranks]
        if not remaining:
            return
        like_bots = [source for source in remaining if source.is_like_a_bot]
        group = _likeliest(like_bots or remaining)


def _likeliest(candidates: list[Source]) -> list[Source]:
    """Return the candidates that best fit each preference in turn.

    Changing these preferences could change a stored bot's program.
    """
    best = _prefer(candidates, lambda source: not source.is_test and not _TOOL_SCRIPTS.fullmatch(source.path.stem))
    if any(source.kind in COMPILED for source in best):  # what is built already may be stale, or for another system
        best = _prefer(best, lambda source: source.kind not in _BUILT_KINDS)
    best = _prefer(best, lambda source: source.kind != "native" or source.is_for_this_machine)
    if len(best) <= _MAX_COMPARED:
        best = _prefer_unused_by_others(best)
    least_depth = min(len(source.path.parts) for source in best)
    best = _prefer(best, lambda source: len(source.path.parts) == least_depth or source.path.parts[:-1] == ("src",))
    best = _prefer(best, lambda source: source.path.stem.lower() in START_NAMES)
    return _prefer(best, lambda source: _READS_INPUT.search(source.text))


def _prefer(candidates: list[Source], is_wanted: Callable[[Source], object]) -> list[Source]:
    """Return the wanted candidates, or all the candidates if none is wanted."""
    if len(candidates) <= 1:
        return candidates
    wanted = [source for source in candidates if is_wanted(source)]
    return wanted or candidates


def _prefer_unused_by_others(candidates: list[Source]) -> list[Source]:
    """Prefer the candidates that no other candidate imports, or names in a shell script."""
    imported: set[str] = set()
    called: set[str] = set()
    for source in candidates:
        imported |= source.imports
        if source.kind == "shell":
            called |= _words_in_script(source)

    def is_unused(source: Source) -> bool:
        if source.kind in COMPILED and source.kind != "typescript":  # it has a main function
            return True
        return not _is_module(source, imported) and source.path.name not in called

    return _prefer(candidates, is_unused)


def is_imported(entry: Source, sources: Sources) -> bool:
    """Whether another of the bot's files imports a script, and the script has no main block of its own."""
    is_last_resort = entry.kind in LAST_RESORTS
    peers = [source for source in sources.values() if (source.kind in LAST_RESORTS) == is_last_resort]
    imported = {name for source in peers[:_MAX_COMPARED] for name in source.imports}
    return _is_module(entry, imported)


def _no_start_error(sources: Sources) -> BotError:
    for source in sources.values():
        if title := UNSUPPORTED.get(source.path.suffix.lower()):
            return BotError(
                f"{quoted_path(source.path.parts)} is in {title}, which the contest does not build or run. Hand in a "
                "Linux executable or a .jar that is made from it. If the contest has its tools, give `build` and `run` "
                "in a file named bot.yaml."
            )
    names = join_words((quoted_path((name,)) for name in sources), most=5)
    among = f" among {names}" if sources else ""
    return BotError(f"Found no script, executable or main function{among}. {_what_to_hand_in(sources)}")


def _what_to_hand_in(sources: Sources) -> str:
    """Return advice for the author of a bot in which no file can start a program."""
    if any(name.endswith(".ipynb") for name in sources):
        return "A notebook cannot play: export it as a .py file."
    if any(source.kind == "csharp" for source in sources.values()):
        return (
            "Put the code that starts it in a `static void Main`, since the contest's C# has no top-level statements."
        )
    if misnamed := [name for name in sources if without_txt(name) != name]:
        return f"Take the '.txt' off the name of {quoted_path((misnamed[0],))}."
    if sources and all(is_document_or_data(source.path.name) for source in sources.values()):
        return "This looks like the wrong file. Hand in the bot's source code."
    return (
        "Add a file named bot.yaml with the command that starts the bot after 'run: ', and any that compiles it after "
        "'build: '. If the contest lacks its language, hand in a Linux executable or a .jar."
    )


def _words_in_script(script: Source) -> set[str]:
    """Return the words of a shell script that may name files, except its own name and those on comment lines."""
    code = re.sub(r"(?m)^#.*", "", script.text)
    return set(re.findall(r"[\w.-]+", code)) - {script.path.name}


def _is_module(source: Source, imported: set[str]) -> bool:
    """Whether a script is among the `imported` names, and has no main block."""
    return source.path.stem in imported and not re.search(r"__main__|require\.main", source.text)
