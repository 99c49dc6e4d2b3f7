"""Counting and deleting the stored games that no longer count."""

import orjson

from arena.store.store import IS_FIXED, Store

# Each stored game that is in no schedule. A ladder's earlier schedules count too: its games are kept permanently.
_UNSCHEDULED = """SELECT games.rowid AS game, tournament FROM matches JOIN games ON match = id
    WHERE games.rowid NOT IN (
    SELECT games.rowid FROM tournaments JOIN schedule ON tournament = name JOIN games USING (match)
    WHERE number < coalesce(schedule.games, json_extract(settings, '$.games')))"""
# In the rest, ?1 is the only tournament to prune, or null for all.
# The tournaments that lose their unscheduled games. A tournament with no field loses none, since any may yet count.
_PRUNABLE = f"""SELECT name FROM tournaments WHERE NOT {IS_FIXED} AND (?1 IS NULL OR name = ?1)
    AND position IS NOT NULL AND participants != '[]'"""
# The tournament that loses all its games, because it has left its file and is asked for by name.
_REMOVED = f"SELECT name FROM tournaments WHERE NOT {IS_FIXED} AND position IS NULL AND name = ?1"
_TO_DELETE = f"""SELECT * FROM ({_UNSCHEDULED}) WHERE tournament IN ({_PRUNABLE})
    UNION SELECT games.rowid, tournament FROM matches JOIN games ON match = id WHERE tournament IN ({_REMOVED})"""


def count_superseded(store: Store, only: str | None) -> int:
    """Return how many stored games are in no schedule, in one tournament or in all."""
    query = f"SELECT count(*) FROM ({_UNSCHEDULED}) WHERE ?1 IS NULL OR tournament = ?1"
    return int(store.sql.execute(query, (only,)).fetchone()[0])


def prunable(store: Store, only: str | None) -> dict[str, int]:
    """Return how many games `prune` would delete, by tournament."""
    return dict(store.sql.execute(f"SELECT tournament, count(*) FROM ({_TO_DELETE}) GROUP BY tournament", (only,)))


def hashes_in_use(store: Store) -> set[str]:
    """Return the hashes of the bots in every match that has a game which `prune` would leave."""
    query = f"""SELECT bots FROM matches
        WHERE id IN (SELECT match FROM games WHERE rowid NOT IN (SELECT game FROM ({_TO_DELETE})))"""
    hashes: set[str] = set()
    for (lineup,) in store.sql.execute(query, (None,)):
        hashes.update(bot[1] for bot in orjson.loads(lineup))  # each bot is [name, hash, ...]
    return hashes


def prune(store: Store, only: str | None) -> None:
    """Delete the superseded games of open tournaments.

    A tournament that was taken out of its file is deleted only if it is the `only` one, and is not frozen or closed.
    """
    sql = store.sql
    with store.transaction():
        sql.execute(f"DELETE FROM games WHERE rowid IN (SELECT game FROM ({_TO_DELETE}))", (only,))
        sql.execute(f"DELETE FROM finished WHERE name IN ({_PRUNABLE} UNION {_REMOVED})", (only,))
        sql.execute(f"DELETE FROM tournaments WHERE name IN ({_REMOVED})", (only,))
        sql.execute("DELETE FROM schedule WHERE tournament NOT IN (SELECT name FROM tournaments)")
        sql.execute("DELETE FROM matches WHERE id NOT IN (SELECT match FROM schedule UNION SELECT match FROM games)")
        sql.execute("DELETE FROM rejudged_games WHERE match NOT IN (SELECT id FROM matches)")
        store.facts.rulings.add_one()  # a scheduler may have counted on some of those games


def shrink(store: Store) -> None:
    """Give the space of deleted games back to the disk. Other writers must wait until it is done."""
    store.sql.execute("VACUUM")
