"""The results, in SQLite. No other package has SQL, or knows how a column is packed."""

from arena.store.database import open_for_preview, open_for_reading, open_for_writing
from arena.store.store import Store

__all__ = ["Store", "open_for_preview", "open_for_reading", "open_for_writing"]
