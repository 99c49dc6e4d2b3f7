"""The policy of a level that confines programs on Linux, and a trial of it with a real program."""

import contextlib
import os
import select
import tempfile
from dataclasses import replace
from pathlib import Path

from arena.errors import HostError
from arena.model.settings import SandboxLevel
from arena.sandbox import gaps, toolchains, visible
from arena.sandbox.launcher import identity, landlock
from arena.sandbox.launcher.requests import HOME_PREFIX
from arena.sandbox.launching import Launcher
from arena.sandbox.policy import Quota, SandboxConfig, SandboxPolicy, open_policy
from arena.sandbox.process import run_to_end
from arena.sandbox.syscalls import compile_filter, compile_signal_filter

_TRIAL_SECONDS = 60
_WAITS = "import os; os.write(1, b' '); os.read(0, 1)"


def tried_policy(level: SandboxLevel, config: SandboxConfig) -> SandboxPolicy:
    """Return the policy for a level, after running Python under it. Raises HostError with the step that failed."""
    policy = make_policy(level, config)
    if level == "none":
        return replace(policy, gaps=tuple(gaps.of_this_process()))
    try:
        return _after_a_trial(policy)
    except HostError:
        if not policy.setup["signal_filter"]:
            raise
    # A process can have only one seccomp listener, and a container's manager may hold it.
    return _after_a_trial(make_policy(level, config, relay_signals=False))


def make_policy(level: SandboxLevel, config: SandboxConfig, relay_signals: bool = True) -> SandboxPolicy:
    """Find the visible paths and the system-call filter for a level."""
    python, found = toolchains.all_toolchains(config.python)
    policy = open_policy(python, found)
    if level == "none":
        return policy
    setup = policy.setup
    setup["level"] = level
    temp = setup["temp"]
    wanted = [*visible.SYSTEM, *(need for toolchain in found for need in toolchain.needs), *config.read]
    home = {Path(os.path.expanduser("~")).absolute()} - {Path("/"), *config.read}
    private = [*config.private, *home, Path(temp, HOME_PREFIX), *Path(temp).glob(HOME_PREFIX + "*")]
    setup["visible"], setup["links"] = visible.resolve(wanted, private)
    setup["uids"] = identity.spare_uids()
    isolated = level == "full" or setup["uids"] is not None
    setup["landlock"] = landlock.version()
    missing = [gaps.RENAMING] if level == "confined" and setup["landlock"] < landlock.ALLOWS_MOVES else []
    if not isolated and setup["landlock"] < landlock.SCOPES_SIGNALS:
        if relay_signals:
            setup["signal_filter"] = compile_signal_filter()
        else:
            missing.append(gaps.SIGNALS)
    setup["filter"] = compile_filter(isolated, own_processes_only=gaps.SIGNALS not in missing)
    path = os.pathsep.join([*toolchains.own_folders(found), *toolchains.SYSTEM_PATH])
    return replace(policy, path=path, gaps=tuple(missing))


def _after_a_trial(policy: SandboxPolicy) -> SandboxPolicy:
    """Run Python under a policy, and return the policy with the gaps found in measuring it."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Launcher(policy)) as launcher:
        os.chmod(folder, 0o755)
        request = policy.request(("python3", "-c", _WAITS), Path(folder), Quota(256, 8), writable=False)
        with contextlib.closing(launcher.start(request)) as process:
            poller = select.poll()
            poller.register(process.stdout, select.POLLIN)
            started = any(events == select.POLLIN for _, events in poller.poll(_TRIAL_SECONDS * 1000))
            found = [*(process.gaps() if started else ()), *gaps.of_this_process()]
            policy = process.policy = replace(policy, gaps=(*policy.gaps, *found))
            trial = run_to_end(process, _TRIAL_SECONDS)
    if trial.failure:
        raise HostError(f"Python {trial.failure} inside it: {trial.output.strip()[-300:]}")
    return policy
