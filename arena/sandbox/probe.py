"""Choosing the sandbox level, by starting a real program at each level until one works."""

import os
import sys
import tempfile
from pathlib import Path

from arena.errors import HostError, UsageError
from arena.model.sandbox_level import SandboxLevel
from arena.sandbox.policy import Policy, Quota, SandboxConfig, make_policy
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox

LEVEL_VARIABLE = "ARENA_SANDBOX"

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
        return make_policy(level, config)
    if sys.platform != "linux":
        raise HostError(f"this is {sys.platform}, not Linux")
    policy = make_policy(level, config)
    with tempfile.TemporaryDirectory() as folder, Sandbox(policy) as sandbox:
        os.chmod(folder, 0o755)
        trial = run_to_end(sandbox.start(("python3", "-c", ""), Path(folder), Quota(256, 8)), seconds=60)
    if trial.failure:
        raise HostError(f"Python {trial.failure} inside it: {trial.output.strip()[-300:]}")
    return policy


def choose_policy(config: SandboxConfig, sandboxed: bool = True) -> Policy:
    """Return the policy for ARENA_SANDBOX's level, or else the strongest that works. Never `none` if `sandboxed`."""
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
