"""What earlier publishings have shown, so that their links and aliases last even if the site's folder does not."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from arena.files import write_whole

PUBLISHED = "published.json"


class PublishingHistory(BaseModel):
    """Each bot's alias, and the addresses of the replays in each site."""

    aliases: dict[str, str] = {}
    replays: dict[str, list[str]] = {}

    @classmethod
    def read(cls, results: Path) -> "PublishingHistory":
        """Read the history in a results folder. A missing or damaged file gives an empty history."""
        try:
            return cls.model_validate_json((results / PUBLISHED).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self, results: Path) -> None:
        """Write the history to a results folder. Do nothing if the folder cannot be written to."""
        with suppress(OSError):
            write_whole(results / PUBLISHED, self.model_dump_json(indent=1), 0o600)


def site_key(results: Path, site: Path) -> str:
    """A site's key in `PublishingHistory.replays`: its path from the results, which survives moving both folders."""
    return Path(os.path.relpath(site, results)).as_posix()
