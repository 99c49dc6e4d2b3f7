"""All the open tables of one web process, and the limits that share them out."""

import threading
from typing import NamedTuple

from arena.live.plan import MAX_PEOPLE, Plan
from arena.live.table import OpenTable, TableError
from arena.text import count

MAX_TABLES = 20
MAX_WATCHERS = MAX_TABLES * MAX_PEOPLE  # the most threads that can wait in `OpenTable.watch` at once

_TABLES_EACH = 3
_MAX_TABLES_OF_GUESTS = MAX_TABLES // 2
_SWEEP_S = 0.5


class Owner(NamedTuple):
    """Who a table is counted against: an account, or a guest's network address."""

    name: str
    is_guest: bool


class Tables:
    """Opens and finds tables, and closes the idle ones."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[OpenTable, Owner | None]] = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._sweep, daemon=True).start()

    def open(self, plan: Plan, owner: Owner | None) -> OpenTable:
        """Open a table, or raise TableError if a limit is reached. With no `owner`, only the total is limited."""
        with self._lock:
            owners = [each for table, each in self._open.values() if not table.closed]
            guests = [each for each in owners if each and each.is_guest]
            if owner and owners.count(owner) >= _TABLES_EACH:
                whose = "Your network already has" if owner.is_guest else "You already have"
                raise TableError(f"{whose} {count(_TABLES_EACH, 'table')} open. Leave one of them first.")
            if len(owners) >= MAX_TABLES:
                raise TableError(f"All {MAX_TABLES} tables are in use. Try again in a few minutes.")
            if owner and owner.is_guest and len(guests) >= _MAX_TABLES_OF_GUESTS:
                raise TableError("All the tables for guests are in use. Sign in, or try again in a few minutes.")
            table = OpenTable(plan)
            self._open[table.id] = table, owner
            return table

    def find(self, table_id: str) -> OpenTable | None:
        """The open table with this id, if there is one."""
        return next((table for table in self._tables() if table.id == table_id), None)

    def joined_by(self, browser: str) -> list[OpenTable]:
        """The open tables at which a browser has a seat."""
        return [table for table in self._tables() if table.seat_of(browser) is not None]

    def close(self) -> None:
        """Close every table."""
        self._stopped.set()
        for table in self._tables():
            table.close("This table has closed, because the server has stopped.")

    def _tables(self) -> list[OpenTable]:
        with self._lock:
            self._open = {key: entry for key, entry in self._open.items() if not entry[0].closed}
            return [table for table, _ in self._open.values()]

    def _sweep(self) -> None:
        while not self._stopped.wait(_SWEEP_S):
            for table in self._tables():
                table.close_if_idle()
