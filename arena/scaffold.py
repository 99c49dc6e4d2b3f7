"""`arena init` and `arena new`: writing a starter contest or bot. Neither overwrites a file."""

import json
import os
from pathlib import Path

from arena.errors import UsageError
from arena.languages import LANGUAGES
from arena.paths import DEFAULT_SUBMISSIONS, example_bots, example_tournaments
from arena.text import join_words, suggestion

_LANGUAGE_ALIASES = {alias: name for name, language in LANGUAGES.items() for alias in language.aliases}
_PYTHON_SIMULATOR = ("cards.py", "moves.py", "policy.py", "position.py", "tracker.py", "unseen.py")
_SUBMISSIONS_NOTE = "Each folder, source file or archive in here plays as a bot. `arena submit` checks one first.\n"


def init(folder: Path) -> None:
    """Write an example contest that is ready to run."""
    from arena.tournament.file import json_schema

    template = example_tournaments().read_text("utf-8")
    template = template.replace("docs/", "")  # the schema is written beside the tournament file
    template = template.replace("# submissions:", "submissions:  ")
    files = {
        Path("tournaments.yaml"): template.encode(),
        Path("tournaments.schema.json"): json.dumps(json_schema(), indent=1).encode(),
        DEFAULT_SUBMISSIONS / "README.md": _SUBMISSIONS_NOTE.encode(),
    }
    for script in example_bots().glob("*/bot.py"):  # only the Python bots, since the others would need a compiler
        for name, data in _files_in(script.parent).items():
            files[Path("bots", script.parent.name, name)] = data
    if not os.path.lexists(folder / ".gitignore"):
        files[Path(".gitignore")] = b"# The results hold the secret seeds.\n/results/\n/site/\n"
    _write_new_files(folder, files)


def new(folder: Path, language: str, template: str = "starter") -> list[Path]:
    """Write a bot from a template, and return the paths written. The file to edit comes first."""
    starters = {path.name: path for path in sorted((example_bots() / "starters").iterdir())}
    wanted = _LANGUAGE_ALIASES.get(language.lower(), language.lower())
    if wanted not in starters:
        raise UsageError(f"There is no starter for '{language}'. {suggestion(language, starters)}")
    if template.lower() not in ("starter", "search"):
        raise UsageError(f"There is no template '{template}'. {suggestion(template, ['starter', 'search'])}")
    files = _files_in(starters[wanted])
    if template.lower() == "search":
        files = {Path("bot.yaml"): files[Path("bot.yaml")]} | _search_template_files(wanted)
    _write_new_files(folder, files)
    written = [folder / name for name in files]
    return sorted(written, key=lambda path: (path.stem.lower() != "bot", path.suffix == ".yaml"))


def _search_template_files(language: str) -> dict[Path, bytes]:
    """Return the files of the search template, with a copy of the simulator that it uses."""
    templates = example_bots() / "search-templates"
    if language == "c":
        return _files_in(templates / "c") | {Path("uno.h"): (example_bots() / "searcher" / "uno.h").read_bytes()}
    if language != "python":
        raise UsageError("The search template is for --lang python or --lang c.")
    uno_package = Path(__file__).parent / "uno"
    simulator = {Path("uno", module): (uno_package / module).read_bytes() for module in _PYTHON_SIMULATOR}
    simulator[Path("uno", "weights.h")] = (example_bots() / "searcher" / "weights.h").read_bytes()
    files = _files_in(templates / "python")
    for name, data in _files_in(templates / "python" / "uno").items():
        files["uno" / name] = data
    return files | simulator


def _files_in(folder: Path) -> dict[Path, bytes]:
    return {Path(path.name): path.read_bytes() for path in folder.iterdir() if path.is_file()}


def _write_new_files(folder: Path, files: dict[Path, bytes]) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder, or one that does not exist yet.")
    if taken := [str(name) for name in files if os.path.lexists(folder / name)]:
        raise UsageError(
            f"{folder} already has {join_words(taken, most=3)}. Nothing was written: choose another folder."
        )
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
