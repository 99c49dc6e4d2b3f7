"""A table's process: `python -m arena.live.process`. Pickled messages come on stdin, and go on stdout.

It exits when stdin closes, whatever it is doing, and the sandbox then kills its bots.
"""

import contextlib
import os
import pickle
import queue
import sys
import threading
from pathlib import Path

from arena.bots.build import Builder
from arena.errors import ArenaError
from arena.live.game import play_games
from arena.live.plan import Command
from arena.referee.executor import BotExecutor
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox
from arena.system import lower_priority

_NICENESS = 10  # rated games come first


def main() -> None:
    """Read the plan and the seats' names from stdin, and play games until the process is ended."""
    lower_priority(_NICENESS)
    with contextlib.suppress(OSError):  # if memory runs out, Linux then kills a table's bots before any rated one
        Path("/proc/self/oom_score_adj").write_text("1000")
    plan, names = pickle.load(sys.stdin.buffer)
    commands: queue.Queue[Command] = queue.Queue()
    threading.Thread(target=_read_commands, args=[commands], daemon=True).start()
    bot_setup = plan.bot_setup
    bot_setup.folder.mkdir(parents=True, exist_ok=True)
    policy = choose_policy(bot_setup.sandbox, bot_setup.sandboxed)
    with Sandbox(policy) as sandbox:
        executor = BotExecutor(sandbox, Builder(bot_setup.folder))
        play_games(plan, names, executor, commands, _send)


def _send(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _read_commands(commands: "queue.Queue[Command]") -> None:
    """Queue each command that comes on stdin, and end the whole process when stdin closes."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            commands.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    try:
        with contextlib.suppress(EOFError, ConnectionError):
            main()
    except ArenaError as error:
        print(f"A table has closed: {error}", file=sys.stderr, flush=True)
    os._exit(1)  # an ordinary exit would wait for the thread that reads stdin
