"""The process that works out one review for a server: `python -m arena.review.process`.

It reads a pickled job on stdin, and writes the review on stdout. It gets only the time that nothing else wants.
"""

import os
import pickle
import sys
import threading

from arena.system import lower_priority
from arena.workers.computing import Computer
from arena.workers.worker import exit_with_parent

_NICEST = 19


def main() -> None:
    """Run one job."""
    lower_priority(_NICEST)
    if sys.platform == "linux":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    threading.Thread(target=exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with Computer(workers=1) as computer:
        sys.stdout.buffer.write(pickle.load(sys.stdin.buffer).run(computer))


if __name__ == "__main__":
    main()
