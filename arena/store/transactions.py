"""Transactions. Each must be short, since any number of commands may write to the store in turn."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def transaction(sql: sqlite3.Connection) -> Iterator[None]:
    """Make a block's changes all or none. Inside another transaction, the block is a part of that one."""
    if sql.in_transaction:
        yield
        return
    sql.execute("BEGIN IMMEDIATE")
    with sql:
        yield
