"""Default folders, and where the example bots are."""

from functools import cache
from pathlib import Path

DEFAULT_RESULTS = Path("results")
DEFAULT_SUBMISSIONS = Path("submissions")
DEFAULT_SITE = Path("site")
SERVER_DATABASE = "server.db"  # in the results folder
CHALLENGES = "challenges"  # in the results folder


def cache_folder() -> Path:
    """Return the folder for builds and games made outside a results folder. It can be deleted at any time."""
    from platformdirs import user_cache_path  # here, so that commands with no cache start sooner

    return user_cache_path("uno-arena").absolute()


def example_bots() -> Path:
    """Return the folder of example bots and starters: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    if (package / "_examples").is_dir():
        return package / "_examples" / "bots"
    return package.parent / "bots"


def example_tournaments() -> Path:
    """The tournament file that plays the example bots."""
    return example_bots().parent / "tournaments.yaml"


@cache
def example_sources() -> dict[str, Path]:
    """The folder of each example bot, by its name."""
    return {file.parent.name: file.parent for file in sorted(example_bots().glob("*/bot.yaml"))}
