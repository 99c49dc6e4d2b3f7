"""An entrant's versions, as `arena history` shows them."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from arena.rating.model import Z95
from arena.render.tables import Cells
from arena.render.terminal import text_table
from arena.text import escape_controls
from arena.times import iso_time, show_moment
from arena.tournament.history import HistoryEntry


def history_json(history: Sequence[HistoryEntry]) -> list[dict[str, Any]]:
    """An object for each version. `rating` is the first of its `ratings`, which is a ladder's if it has one."""
    versions = []
    for version, by_tournament in history:
        ratings = [
            {"tournament": name} | {field: round(value, 6) for field, value in rating._asdict().items()}
            for name, rating in by_tournament.items()
        ]
        versions.append(
            {
                "version": version.number,
                "hash": version.bot.hash or None,
                "received": iso_time(version.received),
                "verdict": version.verdict,
                "detail": version.detail,
                "late": version.late,
                "rating": ratings[0] if ratings else None,
                "ratings": ratings,
            }
        )
    return versions


def history_text(label: str, history: Sequence[HistoryEntry], width: int) -> Iterator[RenderableType]:
    """A table of each version's ratings, and then the reason for each version that cannot play."""
    rows = []
    for entry in history:
        rows += _version_rows(entry)
    header = ["Version", "Hash", "Received", "Verdict", "Tournament", "Rating", "Games"]
    yield text_table(Cells(escape_controls(label), header, rows), width)
    for version, _ in history:
        if version.detail:
            reason = escape_controls(version.detail).replace("\n", "\n  ")
            yield Text.assemble((f"Version {version.number}: ", "red"), reason)


def _version_rows(entry: HistoryEntry) -> list[list[str]]:
    """A row for each of a version's ratings, or one row if it has none. Only the first row describes the version."""
    version, ratings = entry
    received = show_moment(version.received) if version.received else "-"
    version_cells = [str(version.number), version.bot.hash[:8] or "-", received, version.verdict]
    if not ratings:
        return [[*version_cells, "", "-", "0"]]
    rows = []
    for tournament, rating in ratings.items():
        rows.append([*version_cells, tournament, f"{rating.mu:.2f} ± {Z95 * rating.sigma:.2f}", f"{rating.games:,}"])
        version_cells = [""] * len(version_cells)
    return rows
