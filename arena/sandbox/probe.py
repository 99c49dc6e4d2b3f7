"""Choosing the sandbox level, by starting a real program at each level until one works."""

import contextlib
import os
import select
import sys
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from arena.errors import HostError, HostWarning, UsageError
from arena.model.sandbox_level import SandboxLevel
from arena.sandbox import gaps
from arena.sandbox.policy import Policy, Quota, SandboxConfig, make_policy
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox

LEVEL_VARIABLE = "ARENA_SANDBOX"

_TRIAL_S = 60
_WAITS = "import os; os.write(1, b' '); os.read(0, 1)"

ADVICE: dict[SandboxLevel, str] = {
    "full": "It needs Linux 5.12 or later, and either root or user namespaces. On Ubuntu 24.04, allow them with "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In Docker it needs `--privileged`, which "
    "weakens the container, so `confined` is the better choice there.",
    "confined": "It needs Linux 5.13 or later with Landlock switched on (`landlock` in /sys/kernel/security/lsm), "
    "and libseccomp. On macOS or Windows, run in a Linux virtual machine, WSL 2 or Docker.",
}


def try_level(level: SandboxLevel, config: SandboxConfig) -> Policy:
    """Return the policy for a level, after running Python under it. Raises HostError with the step that failed."""
    if level == "none":
        return _with_gaps(make_policy(level, config), gaps.of_this_process())
    if sys.platform != "linux":
        raise HostError(f"this is {sys.platform}, not Linux")
    policy = make_policy(level, config)
    try:
        return _after_a_trial(policy)
    except HostError:
        if not policy.setup["signal_filter"]:
            raise
    # A process can have only one seccomp listener, and a container's manager may hold it.
    return _after_a_trial(make_policy(level, config, relay_signals=False))


def _after_a_trial(policy: Policy) -> Policy:
    """Run Python under a policy, and return the policy with the gaps found in measuring it."""
    with tempfile.TemporaryDirectory() as folder, Sandbox(policy) as sandbox:
        os.chmod(folder, 0o755)
        with contextlib.closing(sandbox.start(("python3", "-c", _WAITS), Path(folder), Quota(256, 8))) as process:
            poller = select.poll()
            poller.register(process.stdout, select.POLLIN)
            started = any(events == select.POLLIN for _, events in poller.poll(_TRIAL_S * 1000))
            policy = _with_gaps(policy, [*(process.gaps() if started else ()), *gaps.of_this_process()])
            process.policy = policy
            trial = run_to_end(process, _TRIAL_S)
    if trial.failure:
        raise HostError(f"Python {trial.failure} inside it: {trial.output.strip()[-300:]}")
    return policy


def _with_gaps(policy: Policy, found: Iterable[str]) -> Policy:
    return replace(policy, gaps=(*policy.gaps, *found))


def choose_policy(config: SandboxConfig, sandboxed: bool = True) -> Policy:
    """Return `strongest_policy`, after a HostWarning for each of its gaps."""
    policy = strongest_policy(config, sandboxed)
    for gap in policy.gaps:
        warnings.warn(gap, HostWarning, stacklevel=1)
    return policy


def strongest_policy(config: SandboxConfig, sandboxed: bool) -> Policy:
    """Return the policy for ARENA_SANDBOX's level, or else the strongest that works. Never `none` if `sandboxed`."""
    gaps.allow_open_files()
    if not sandboxed:
        return try_level("none", config)
    wanted = os.environ.get(LEVEL_VARIABLE)
    levels = [level for level in ADVICE if not wanted or wanted == level]
    if not levels:
        raise UsageError(f"{LEVEL_VARIABLE} is '{wanted}'. Set it to full or confined, or unset it.")
    reasons = []
    for level in levels:
        try:
            return try_level(level, config)
        except HostError as error:
            reasons.append(f"  {level}: {error}. {ADVICE[level]}")
    raise HostError(
        "\n".join(["Bots cannot be sandboxed on this machine.", *reasons])
        + "\nIf you trust every bot as you would your own code, pass --no-sandbox."
    )


def describe_level(level: SandboxLevel) -> str:
    """Return the sentence that tells the user which sandbox level is in use."""
    return {
        "full": "Sandbox: full.",
        "confined": "Sandbox: confined (`arena doctor` says how to get `full`).",
        "none": "Sandbox: none. Bots can do anything that you can.",
    }[level]
