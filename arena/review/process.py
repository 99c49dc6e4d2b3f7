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

_LOWEST_PRIORITY = 19  # as a nice value


def main() -> None:
    """Run the job on stdin at the lowest priority, and write its review on stdout."""
    lower_priority(_LOWEST_PRIORITY)
    if sys.platform == "linux":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    threading.Thread(target=exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with Computer(workers=1) as computer:
        job = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(job.run(computer))


if __name__ == "__main__":
    main()
