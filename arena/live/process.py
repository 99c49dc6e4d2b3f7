"""A table's process: `python -m arena.live.process DESCRIPTOR`, where the descriptor is a connection to its parent.

It exits when that connection closes, whatever it is doing, and the sandbox then kills its bots.
"""

import contextlib
import os
import queue
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path

from arena.bots.build import Builder
from arena.errors import ArenaError
from arena.live.game import play_games
from arena.live.plan import Command
from arena.referee.executor import BotExecutor
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox

_NICENESS = 10  # rated games come first


def main(parent: Connection) -> None:
    """Read the plan and the seats' names, and play."""
    os.nice(_NICENESS)
    with contextlib.suppress(OSError):  # if memory runs out, Linux then kills a table's bots before any rated one
        Path("/proc/self/oom_score_adj").write_text("1000")
    plan, names = parent.recv()
    commands: queue.Queue[Command] = queue.Queue()
    threading.Thread(target=_read_commands, args=(parent, commands), daemon=True).start()
    bot_setup = plan.bot_setup
    bot_setup.folder.mkdir(parents=True, exist_ok=True)
    policy = choose_policy(bot_setup.sandbox, bot_setup.sandboxed)
    with Sandbox(policy) as sandbox:
        play_games(plan, names, BotExecutor(sandbox, Builder(bot_setup.folder)), commands, parent.send)


def _read_commands(parent: Connection, commands: "queue.Queue[Command]") -> None:
    with contextlib.suppress(EOFError, OSError):
        while True:
            commands.put(parent.recv())
    os._exit(0)


if __name__ == "__main__":
    try:
        with contextlib.suppress(EOFError, ConnectionError):
            main(Connection(int(sys.argv[1])))
    except ArenaError as error:
        sys.exit(f"A table has closed: {error}")
