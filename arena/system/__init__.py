"""What differs between Windows and other systems. Each of the two modules has every one of these names."""

import sys

if sys.platform == "win32":
    from arena.system import windows as _this
else:
    from arena.system import posix as _this

IS_LINUX = sys.platform == "linux"

APART = _this.APART
"""The options of Popen that keep Ctrl-C from a child."""
PLAIN_READ = _this.PLAIN_READ
"""The flags of os.open that read a file's bytes, without following a link or waiting for a pipe."""
START_METHOD = _this.START_METHOD
"""How multiprocessing starts a worker."""

ProcessTree = _this.ProcessTree
as_typed = _this.as_typed
await_exit_of = _this.await_exit_of
find_program = _this.find_program
locked_folder = _this.locked_folder
lower_priority = _this.lower_priority
starting_workers = _this.starting_workers
sync = _this.sync
try_lock = _this.try_lock
try_lock_byte = _this.try_lock_byte
unlock_byte = _this.unlock_byte
wait_for_pipes = _this.wait_for_pipes
