"""Finding the packages that a bot's project files ask for, but that neither it nor the contest has.

Nothing is ever installed for a bot, so its author is told how to bring each package.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from arena.bots.explanations import BRING_PYTHON
from arena.bots.projects import lookup
from arena.languages.sources import Sources, sources_in
from arena.sandbox.toolchains import python_packages
from arena.text import clip, join_words, one_line

_MAX_REQUIREMENTS = 500
_MAX_LINE = 300
_MAX_INCLUDED_FILES = 5
_installed_packages = cache(python_packages)


def unmet_requirements(folder: Path, python: Path) -> list[str]:
    """Return a warning for each project file that asks for missing packages. It names them, and how to bring them."""
    sources = sources_in(folder)
    warnings: list[str] = []

    def warn(file: str, missing: Iterable[str], advice: str) -> None:
        if names := join_words(clip(one_line(name), 100) for name in missing):
            warnings.append(f"{file} asks for what the contest lacks, and nothing is installed: {names}. {advice}.")

    python_advice = f"For each, {BRING_PYTHON}"
    for file in sources:
        if file.lower() in ("requirements.txt", "src/requirements.txt"):
            warn(file, _missing_python_packages(_requirements_in(file, sources), sources, python), python_advice)
    warn("pyproject.toml", _missing_python_packages(_pyproject_requirements(sources), sources, python), python_advice)
    warn("package.json", _missing_npm_packages(folder, sources), "Run `npm install`, and hand in `node_modules` too")
    warn("pom.xml", _missing_maven_artifacts(sources), "Put each .jar in the bot's folder")
    return warnings


def _requirements_in(file: str, sources: Sources) -> list[str]:
    """Return the requirements in a file and in the files that it names with `-r`, without comments and options."""
    included = re.findall(r"(?m)^-r +(?:\./)?(\S+)", _text_of(file, sources))[:_MAX_INCLUDED_FILES]
    text = "\n".join(_text_of(name, sources) for name in [file, *included])
    requirements = [re.split(r"#| --|\\", line)[0].strip() for line in text.splitlines()]
    return [requirement for requirement in requirements if requirement]


def _text_of(file: str, sources: Sources) -> str:
    """Return the text of a requirements file, which is empty if the bot has no such file."""
    data = sources[file].data if file in sources else b""
    # `pip freeze > requirements.txt` writes UTF-16 in PowerShell.
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def _pyproject_requirements(sources: Sources) -> list[str]:
    dependencies = lookup(sources.get("pyproject.toml"), "project", "dependencies")
    if not isinstance(dependencies, list):
        return []
    return [line for line in dependencies if isinstance(line, str)]


def _missing_python_packages(requirements: list[str], sources: Sources, python: Path) -> Iterator[str]:
    """Yield each required package that neither the contest nor the bot has, or that is there in the wrong version."""
    if not requirements:
        return
    from packaging.requirements import Requirement  # here, since few bots need it and every worker would import it
    from packaging.utils import canonicalize_name

    brought = re.findall(r"(?m)(?:^|/)([\w.]+)-([^/\n]+)\.dist-info/METADATA$", "\n".join(sources))
    available = [*_installed_packages(python).items(), *brought]
    versions = {canonicalize_name(name): version for name, version in available}
    bots_modules = {canonicalize_name(path.partition("/")[0].removesuffix(".py")) for path in sources}
    for line in dict.fromkeys(requirements[:_MAX_REQUIREMENTS]):
        try:
            wanted = Requirement(line[:_MAX_LINE])
            if wanted.marker and not wanted.marker.evaluate():
                continue
            name = canonicalize_name(wanted.name)
            if version := versions.get(name):
                if not wanted.specifier.contains(version, prereleases=True):
                    yield f"{wanted.name}{wanted.specifier} (it has {version})"
            elif name not in bots_modules:
                yield wanted.name
        except (ValueError, LookupError, RecursionError):  # the line is an option, a path or an address
            continue


def _missing_npm_packages(folder: Path, sources: Sources) -> list[str]:
    """Return the dependencies in package.json that are not in the bot's node_modules."""
    dependencies = lookup(sources.get("package.json"), "dependencies")
    if not isinstance(dependencies, dict):
        return []
    modules = folder / "node_modules"
    packages = [*modules.glob("*"), *modules.glob("@*/*")]
    brought = {str(path.relative_to(modules)) for path in packages}
    return [name for name in dependencies if name not in brought]


def _missing_maven_artifacts(sources: Sources) -> list[str]:
    """Return the artifacts that pom.xml needs at run time, and that are not named in any of the bot's jars' names."""
    jar_names = " ".join(source.path.name for source in sources.values() if source.kind == "jar")
    pom = sources["pom.xml"].text if "pom.xml" in sources else ""
    dependencies = [part.partition("</dependency>")[0] for part in pom.split("<dependency>")[1:_MAX_REQUIREMENTS]]
    needed = [xml for xml in dependencies if not re.search(r"<scope>(test|import|provided)", xml)]
    artifacts = re.findall(r"<artifactId>([\w.-]+)<", " ".join(needed))
    return [artifact for artifact in artifacts if artifact not in jar_names]
