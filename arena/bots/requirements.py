"""The packages that a bot's project files ask for, and that neither it nor the contest has. Nothing is installed."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from arena.bots.explanations import BRING_PYTHON
from arena.bots.projects import lookup
from arena.languages.sources import Sources, sources_in
from arena.sandbox.toolchains import python_packages
from arena.text import clip, join_words, one_line

_MAX_REQUIREMENTS = 500
_MAX_LINE = 300
_installed = cache(python_packages)


def unmet_requirements(folder: Path, python: Path) -> list[str]:
    """Return a sentence for each project file that asks for what the bot will not find, with how to bring it."""
    sources = sources_in(folder)
    found = []
    listed = [name for name in sources if name.lower() in ("requirements.txt", "src/requirements.txt")]
    for file, lacking, advice in (
        *((name, _python(_lines(name, sources), sources, python), f"For each, {BRING_PYTHON}") for name in listed),
        ("pyproject.toml", _python(_pyproject(sources), sources, python), f"For each, {BRING_PYTHON}"),
        ("package.json", _npm(folder, sources), "Run `npm install`, and hand in `node_modules` too"),
        ("pom.xml", _maven(sources), "Put each .jar in the bot's folder"),
    ):
        if names := join_words(clip(one_line(name), 100) for name in lacking):
            found.append(f"{file} asks for what the contest lacks, and nothing is installed: {names}. {advice}.")
    return found


def _lines(name: str, sources: Sources) -> list[str]:
    """Return the requirements in a file and in those that it names with `-r`, without comments and options."""

    def text(file: str) -> str:
        data = sources[file].data if file in sources else b""
        # `pip freeze > requirements.txt` writes UTF-16 in PowerShell.
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")

    included = re.findall(r"(?m)^-r +(?:\./)?(\S+)", text(name))[:5]
    lines = "\n".join(map(text, [name, *included])).splitlines()
    return [wanted for line in lines if (wanted := re.split(r"#| --|\\", line)[0].strip())]


def _pyproject(sources: Sources) -> list[str]:
    listed = lookup(sources.get("pyproject.toml"), "project", "dependencies")
    return [line for line in listed if isinstance(line, str)] if isinstance(listed, list) else []


def _python(lines: list[str], sources: Sources, python: Path) -> Iterator[str]:
    if not lines:
        return
    from packaging.requirements import Requirement  # here, since few bots need it and every worker would import it
    from packaging.utils import canonicalize_name

    brought = re.findall(r"(?m)(?:^|/)([\w.]+)-([^/\n]+)\.dist-info/METADATA$", "\n".join(sources))
    versions = {canonicalize_name(name): version for name, version in [*_installed(python).items(), *brought]}
    modules = {canonicalize_name(name.partition("/")[0].removesuffix(".py")) for name in sources}
    for line in dict.fromkeys(lines[:_MAX_REQUIREMENTS]):
        try:
            wanted = Requirement(line[:_MAX_LINE])
            if wanted.marker and not wanted.marker.evaluate():
                continue
            if version := versions.get(name := canonicalize_name(wanted.name)):
                if not wanted.specifier.contains(version, prereleases=True):
                    yield f"{wanted.name}{wanted.specifier} (it has {version})"
            elif name not in modules:
                yield wanted.name
        except (ValueError, LookupError, RecursionError):  # an option, a path or an address
            continue


def _npm(folder: Path, sources: Sources) -> list[str]:
    listed = lookup(sources.get("package.json"), "dependencies")
    modules = folder / "node_modules"
    brought = {str(path.relative_to(modules)) for pattern in ("*", "@*/*") for path in modules.glob(pattern)}
    return [name for name in listed if name not in brought] if isinstance(listed, dict) else []


def _maven(sources: Sources) -> list[str]:
    jars = " ".join(source.path.name for source in sources.values() if source.kind == "jar")
    pom = sources["pom.xml"].text if "pom.xml" in sources else ""
    blocks = [part.partition("</dependency>")[0] for part in pom.split("<dependency>")[1:_MAX_REQUIREMENTS]]
    needed = " ".join(block for block in blocks if not re.search(r"<scope>(test|import|provided)", block))
    return [name for name in re.findall(r"<artifactId>([\w.-]+)<", needed) if name not in jars]
