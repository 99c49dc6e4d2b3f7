"""The files in which a bot could start, in the order in which to try them."""

import re
from collections.abc import Callable, Iterator

from arena.bots.listing import quoted_path
from arena.bots.names import is_document_or_data, without_txt
from arena.errors import BotError
from arena.languages import UNSUPPORTED
from arena.languages.sources import COMPILED, LAST_RESORTS, Source, Sources, built_for, runs_here
from arena.text import join_words

MAX_ENTRIES = 8
START_NAMES = ("main", "__main__", "bot", "run", "index")

_MAX_COMPARED = 200
_JAVA_PROJECTS = ("pom.xml", "build.gradle", "build.gradle.kts")
_BUILT = ("native", "jar", "class")
_TOOL_SCRIPTS = re.compile(
    r"(setup|conftest|build|compile|install|configure|train\w*|gradlew|mvnw|__init__)", re.IGNORECASE
)
_READS_INPUT = re.compile(r"stdin|\binput\(|System\.in|\bcin\b|\bread\b|legal", re.IGNORECASE)

Rank = tuple[int, ...]
"""A file's place by the preferences, then what orders the files that share that place."""


def ranked_entries(sources: Sources, declared: Source | None) -> Iterator[tuple[Rank, Source]]:
    """Yield the likeliest files, each with its rank, the lowest first. Raises BotError if there is none."""
    starts = [source for source in sources.values() if source.can_start]
    if not starts:
        raise _no_start(sources)
    usual = [source for source in starts if source.kind not in LAST_RESORTS]
    last_resorts = [source for source in starts if source.kind in LAST_RESORTS and not (usual and source.is_test)]
    if usual:
        yield from _ranked(usual, sources, declared, first_group=0)
    if last_resorts:
        yield from _ranked(last_resorts, sources, None, first_group=MAX_ENTRIES)


def _ranked(
    rest: list[Source], sources: Sources, declared: Source | None, first_group: int
) -> Iterator[tuple[Rank, Source]]:
    best = [declared] if declared else _likeliest(rest, sources)
    # Neither an example nor an earlier build may stand in for a bot that is broken.
    has_source = any(source.kind in COMPILED for source in rest)
    rest = [source for source in rest if not source.is_test and not (has_source and source.kind in _BUILT)]
    project = " ".join(sources[name].text for name in _JAVA_PROJECTS if name in sources)
    main_classes = re.findall(r"(?i)main-?class\W{1,9}(?:set\W\W)?(?:\w+\.)*+(\w+)", project)
    group = first_group
    room = MAX_ENTRIES
    while best and room > 0:
        ranks = {source: (group, source.path.stem not in main_classes, not source.is_like_a_bot) for source in best}
        yield from ((ranks[source], source) for source in sorted(best, key=ranks.__getitem__)[:room])
        group = group + 1
        room = room - len(best)
        rest = [source for source in rest if source not in ranks]
        best = rest and _likeliest([source for source in rest if source.is_like_a_bot] or rest, sources)


def _likeliest(candidates: list[Source], sources: Sources) -> list[Source]:
    """Return the best of these files. Changing these preferences could change a stored bot's program."""
    found = list(candidates)

    def prefer(wanted: Callable[[Source], object]) -> None:
        if len(found) > 1:
            found[:] = [source for source in found if wanted(source)] or found

    prefer(lambda source: not source.is_test and not _TOOL_SCRIPTS.fullmatch(source.path.stem))
    if any(source.kind in COMPILED for source in found):  # what is built already may be stale, or for another system
        prefer(lambda source: source.kind not in _BUILT)
    prefer(lambda source: source.kind != "native" or runs_here(built_for(source.head) or ""))
    if len(found) <= _MAX_COMPARED:
        used = {name for source in found for name in source.imports}
        called = {word for source in found if source.kind == "shell" for word in _calls(source)}
        prefer(
            lambda source: (
                source.kind in COMPILED - {"typescript"} or not (_is_module(source, used) or source.path.name in called)
            )
        )
    depth = min(len(source.path.parts) for source in found)
    prefer(lambda source: len(source.path.parts) == depth or source.path.parts[:-1] == ("src",))
    prefer(lambda source: source.path.stem.lower() in START_NAMES)
    prefer(lambda source: _READS_INPUT.search(source.text))
    return found


def is_imported(entry: Source, sources: Sources) -> bool:
    """Whether a script is a module of another, with no main block of its own."""
    alike = [each for each in sources.values() if (each.kind in LAST_RESORTS) == (entry.kind in LAST_RESORTS)]
    return _is_module(entry, {name for source in alike[:_MAX_COMPARED] for name in source.imports})


def _no_start(sources: Sources) -> BotError:
    for source in sources.values():
        if title := UNSUPPORTED.get(source.path.suffix.lower()):
            return BotError(
                f"{quoted_path(source.path.parts)} is in {title}, which the contest does not build or run. Hand in a "
                "Linux executable or a .jar that is made from it. If the contest has its tools, give `build` and `run` "
                "in a file named bot.yaml."
            )
    seen = f" among {join_words((quoted_path((name,)) for name in sources), most=5)}" if sources else ""
    return BotError(f"Found no script, executable or main function{seen}. {_what_to_hand_in(sources)}")


def _what_to_hand_in(sources: Sources) -> str:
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


def _calls(script: Source) -> set[str]:
    return set(re.findall(r"[\w.-]+", re.sub(r"(?m)^#.*", "", script.text))) - {script.path.name}


def _is_module(source: Source, imported: set[str]) -> bool:
    return source.path.stem in imported and not re.search(r"__main__|require\.main", source.text)
