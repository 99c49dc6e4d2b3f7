"""All the open tables of one web process, and the limits that share them out."""

import math
import threading
from typing import NamedTuple

from arena.live.plan import MAX_PEOPLE, Plan
from arena.live.table import OpenTable, Owner, TableError
from arena.text import count

MAX_TABLES = 20
MAX_BOTS = 60  # at all tables together, since each bot holds its memory while people think
MAX_WATCHERS = MAX_TABLES * MAX_PEOPLE  # the most threads that can wait in `OpenTable.watch` at once

_TABLES_PER_OWNER = 3
_SHARE_OF_GUESTS = 0.5  # of the tables, the bots and the memory, for all guests together
_SWEEP_SECONDS = 0.5


class _OwnedTable(NamedTuple):
    """A table, and whom it is counted against."""

    table: OpenTable
    owner: Owner | None


class Tables:
    """Opens and finds tables, and closes the idle ones. Their bots may hold at most `memory_mb` in all."""

    def __init__(self, memory_mb: float = math.inf) -> None:
        self._memory_mb = memory_mb
        self._open: dict[str, _OwnedTable] = {}  # by the table's id
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._sweeper = threading.Thread(target=self._sweep, daemon=True)

    def open(self, plan: Plan, owner: Owner | None) -> OpenTable:
        """Open a table, or raise TableError if a limit is reached. With no `owner`, only the total is limited."""
        with self._lock:
            self._check_limits(plan, owner)
            if self._sweeper.ident is None:  # started only now, so that importing a server's routes starts no thread
                self._sweeper.start()
            table = OpenTable(plan)
            self._open[table.id] = _OwnedTable(table, owner)
            return table

    def find(self, table_id: str) -> OpenTable | None:
        """Return the open table with this id, if there is one."""
        return next((table for table in self._open_tables() if table.id == table_id), None)

    def leave(self, table: OpenTable, browser: str) -> None:
        """Take a browser from its seat. If the table's owner has now gone, pass it to someone who is still there."""
        table.leave(browser)
        with self._lock:
            entry = self._open.get(table.id)
            if entry is None or entry.owner in table.owners:
                return
            owners = [other.owner for other in self._open.values() if not other.table.closed]
            # The new owner must be under the limit, or two browsers could take any number of tables by turns.
            heirs = [owner for owner in table.owners if owners.count(owner) < _TABLES_PER_OWNER]
            if heirs:
                self._open[table.id] = _OwnedTable(table, heirs[0])

    def joined_by(self, browser: str) -> list[OpenTable]:
        """Return the open tables at which a browser has a seat."""
        return [table for table in self._open_tables() if table.seat_of(browser) is not None]

    def close(self) -> None:
        """Close every table."""
        self._stopped.set()
        for table in self._open_tables():
            table.close("This table has closed, because the server has stopped.")

    def _open_tables(self) -> list[OpenTable]:
        """Forget the tables that have closed, and return the others."""
        with self._lock:
            self._open = {table_id: entry for table_id, entry in self._open.items() if not entry.table.closed}
            return [entry.table for entry in self._open.values()]

    def _sweep(self) -> None:
        """Close the tables that are idle or too old, until `close` is called."""
        while not self._stopped.wait(_SWEEP_SECONDS):
            for table in self._open_tables():
                table.close_if_due()

    def _check_limits(self, plan: Plan, owner: Owner | None) -> None:
        """Raise TableError if one more table, with this plan and owner, would pass a limit. Call it under the lock."""
        others = [entry for entry in self._open.values() if not entry.table.closed]
        is_guest = owner is not None and owner.is_guest

        owners = [entry.owner for entry in others]
        if owner and owners.count(owner) >= _TABLES_PER_OWNER:
            whose = "Your network already has" if is_guest else "You already have"
            raise TableError(f"{whose} {count(_TABLES_PER_OWNER, 'table')} open. Leave one of them first.")

        share = _SHARE_OF_GUESTS if is_guest else 1
        if plan.memory_mb > self._memory_mb * share:
            raise TableError("The server has too little memory for these bots. Choose fewer, or house bots.")

        other_plans = [entry.table.plan for entry in others]
        if not self._are_within_limits([plan, *other_plans], share=1):
            raise TableError("All the tables or all the bots are in use. Try again in a few minutes.")

        guests_plans = [entry.table.plan for entry in others if entry.owner and entry.owner.is_guest]
        if is_guest and not self._are_within_limits([plan, *guests_plans], _SHARE_OF_GUESTS):
            raise TableError("All the tables or bots for guests are in use. Sign in, or try again later.")

    def _are_within_limits(self, plans: list[Plan], share: float) -> bool:
        """Whether tables with these plans keep within a share of the limits on tables, bots and memory."""
        bots = sum(len(plan.opponents) for plan in plans)
        memory_mb = sum(plan.memory_mb for plan in plans)
        return len(plans) <= share * MAX_TABLES and bots <= share * MAX_BOTS and memory_mb <= share * self._memory_mb
