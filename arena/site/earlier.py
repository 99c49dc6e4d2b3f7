"""What earlier publishings have shown, so that their links and aliases last even if the site's folder does not."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from arena.files import write_whole

PUBLISHED = "published.json"


class Earlier(BaseModel):
    """Each bot's alias, and the addresses of the replays in each site."""

    aliases: dict[str, str] = {}
    replays: dict[str, list[str]] = {}

    @classmethod
    def read(cls, results: Path) -> "Earlier":
        """What a results folder remembers. If its file is missing or damaged, that is nothing."""
        try:
            return cls.model_validate_json((results / PUBLISHED).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self, results: Path) -> None:
        """Remember this, unless the results can only be read."""
        with suppress(OSError):
            write_whole(results / PUBLISHED, self.model_dump_json(indent=1), 0o600)


def site_key(results: Path, site: Path) -> str:
    """A site's name among the replays. It stays the same when both folders move."""
    return Path(os.path.relpath(site, results)).as_posix()
