"""All the open tables of one web process, and the limits that share them out."""

import math
import threading

from arena.live.plan import MAX_PEOPLE, Plan
from arena.live.table import OpenTable, Owner, TableError
from arena.text import count

MAX_TABLES = 20
MAX_BOTS = 60  # at all tables together, since each holds its memory while people think
MAX_WATCHERS = MAX_TABLES * MAX_PEOPLE  # the most threads that can wait in `OpenTable.watch` at once

_TABLES_EACH = 3
_SHARE_OF_GUESTS = 0.5
_SWEEP_SECONDS = 0.5


class Tables:
    """Opens and finds tables, and closes the idle ones. Their bots may hold at most `memory_mb` in all."""

    def __init__(self, memory_mb: float = math.inf) -> None:
        self._memory_mb = memory_mb
        self._open: dict[str, tuple[OpenTable, Owner | None]] = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._sweeper = threading.Thread(target=self._sweep, daemon=True)

    def open(self, plan: Plan, owner: Owner | None) -> OpenTable:
        """Open a table, or raise TableError if a limit is reached. With no `owner`, only the total is limited."""
        with self._lock:
            tables = [(table.plan, each) for table, each in self._open.values() if not table.closed]
            plans = [plan, *(other for other, _ in tables)]
            owners = [each for _, each in tables]
            of_guests = [plan, *(other for other, each in tables if each and each.is_guest)]
            if owner and owners.count(owner) >= _TABLES_EACH:
                whose = "Your network already has" if owner.is_guest else "You already have"
                raise TableError(f"{whose} {count(_TABLES_EACH, 'table')} open. Leave one of them first.")
            if plan.memory_mb > self._memory_mb * (_SHARE_OF_GUESTS if owner and owner.is_guest else 1):
                raise TableError("The server has too little memory for these bots. Choose fewer, or house bots.")
            if not self._fit(plans, share=1):
                raise TableError("All the tables or all the bots are in use. Try again in a few minutes.")
            if owner and owner.is_guest and not self._fit(of_guests, _SHARE_OF_GUESTS):
                raise TableError("All the tables or bots for guests are in use. Sign in, or try again later.")
            if self._sweeper.ident is None:  # started only now, so that importing a server's routes starts no thread
                self._sweeper.start()
            table = OpenTable(plan)
            self._open[table.id] = table, owner
            return table

    def find(self, table_id: str) -> OpenTable | None:
        """The open table with this id, if there is one."""
        return next((table for table in self._tables() if table.id == table_id), None)

    def leave(self, table: OpenTable, browser: str) -> None:
        """Take a browser from its seat. If it was the owner's, the table passes to someone who is still there."""
        table.leave(browser)
        with self._lock:
            if table.id not in self._open or self._open[table.id][1] in table.owners:
                return
            owners = [owner for each, owner in self._open.values() if not each.closed]
            # Or else two browsers could take any number of tables, by turns.
            if heirs := [each for each in table.owners if owners.count(each) < _TABLES_EACH]:
                self._open[table.id] = table, heirs[0]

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
        while not self._stopped.wait(_SWEEP_SECONDS):
            for table in self._tables():
                table.close_if_due()

    def _fit(self, plans: list[Plan], share: float) -> bool:
        """Whether these tables are within a share of the limits."""
        bots = sum(len(plan.opponents) for plan in plans)
        memory_mb = sum(plan.memory_mb for plan in plans)
        return len(plans) <= share * MAX_TABLES and bots <= share * MAX_BOTS and memory_mb <= share * self._memory_mb
