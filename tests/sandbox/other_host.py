"""`python other_host.py CONDITIONS ARGUMENT...` runs `arena` as if on another host. Only its own processes change.

With `--sandbox SCRIPT MB` for arguments, it runs one Python script in the sandbox, and prints how that went as JSON.
"""

import builtins
import errno
import json
import os
import resource
import sys
import tempfile
from pathlib import Path

from arena.cli import main
from arena.sandbox.launcher import landlock, linux
from arena.sandbox.policy import Quota, SandboxConfig
from arena.sandbox.probe import strongest_policy
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox


def old_landlock(version):
    """The kernel enforces a ruleset as it did at the version that the ruleset was made for."""
    imitated = min(int(version), landlock.version())  # this kernel may be older still
    landlock.version = lambda: imitated


def unable_to_switch_user():
    """Root with no capabilities is confined as an ordinary user is, and can still read a checkout that it owns."""
    linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
    linux.keep_capabilities(0)


def listener_taken():
    """A container's manager holds the one seccomp listener. This filter holds `acct`, which nothing here calls."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.NOTIFY, "acct")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        linux.load_filter(file.read(), listener=True)


def hide(name):
    """Forbid one of the names under /proc."""

    def guarded(real):
        def call(path=".", *rest, **options):
            if str(path).startswith("/proc/") and str(path).endswith(f"/{name}"):
                raise PermissionError(errno.EACCES, "hidden")
            return real(path, *rest, **options)

        return call

    os.open, os.listdir, builtins.open = map(guarded, (os.open, os.listdir, open))


def ulimit(name, soft, hard=None):
    kind = getattr(resource, f"RLIMIT_{name}")
    resource.setrlimit(kind, (int(soft), int(hard) if hard else resource.getrlimit(kind)[1]))


def run_script(script, memory_mb):
    policy = strongest_policy(SandboxConfig(), sandboxed=True)
    with tempfile.TemporaryDirectory() as folder, Sandbox(policy) as sandbox:
        os.chmod(folder, 0o755)
        process = sandbox.start(("python3", "-c", script), Path(folder), Quota(int(memory_mb), 16))
        finished = run_to_end(process, seconds=60)
    print(json.dumps({"failure": finished.failure, "output": finished.output, "gaps": policy.gaps}))


if __name__ == "__main__":
    for condition in sys.argv.pop(1).split():
        name, *arguments = condition.split(":")
        globals()[name](*arguments)
    if sys.argv[1] == "--sandbox":
        run_script(*sys.argv[2:])
    else:
        main()
