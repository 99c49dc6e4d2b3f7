"""Choosing the sandbox level, by starting a real program at each level until one works."""

import os
import platform
import sys
import warnings

from arena.errors import HostError, HostWarning, UsageError
from arena.model.settings import SandboxLevel
from arena.sandbox.policy import SandboxConfig, SandboxPolicy, unconfined_policy
from arena.sandbox.toolchains import all_toolchains
from arena.system import IS_LINUX

LEVEL_VARIABLE = "ARENA_SANDBOX"

_ONLY_ON_LINUX = (
    "There is no sandbox on {}, so a bot could do anything that you can. To run your own bots like that from now on, "
    "run `arena trust`. To do so once, pass --no-sandbox. Run other people's bots on Linux, in WSL 2 or in a container."
)

ADVICE: dict[SandboxLevel, str] = {
    "full": "It needs Linux 5.12 or later, and either root or user namespaces. On Ubuntu 24.04, allow them with "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In Docker it needs `--privileged`, which "
    "weakens the container, so `confined` is the better choice there.",
    "confined": "It needs Linux 5.13 or later with Landlock switched on (`landlock` in /sys/kernel/security/lsm), "
    "and libseccomp.",
}


def try_level(level: SandboxLevel, config: SandboxConfig) -> SandboxPolicy:
    """Return the policy for a level, after running Python under it. Raises HostError with the step that failed."""
    if IS_LINUX:
        from arena.sandbox.confinement import tried_policy

        return tried_policy(level, config)
    if level != "none":
        raise HostError("this is not Linux")
    return unconfined_policy(*all_toolchains(config.python))


def choose_policy(config: SandboxConfig, sandboxed: bool = True) -> SandboxPolicy:
    """Return `strongest_policy`, after a HostWarning for each of its gaps."""
    policy = strongest_policy(config, sandboxed)
    for gap in policy.gaps:
        warnings.warn(gap, HostWarning, stacklevel=1)
    return policy


def strongest_policy(config: SandboxConfig, sandboxed: bool) -> SandboxPolicy:
    """Return the policy for the level that ARENA_SANDBOX names, or else for the strongest level that works.

    The level is `none` only if `sandboxed` is false. Raises HostError if no sandbox works.
    """
    if IS_LINUX:
        from arena.sandbox.gaps import allow_open_files

        allow_open_files()
    if not sandboxed:
        return try_level("none", config)
    if not IS_LINUX:
        system = "macOS" if sys.platform == "darwin" else platform.system()
        raise HostError(_ONLY_ON_LINUX.format(system))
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
    lines = [
        "Bots cannot be sandboxed on this machine.",
        *reasons,
        "If you trust every bot as you would your own code, pass --no-sandbox.",
    ]
    raise HostError("\n".join(lines))


def describe_level(level: SandboxLevel) -> str:
    """Return the sentence that tells the user which sandbox level is in use."""
    return {
        "full": "Sandbox: full.",
        "confined": "Sandbox: confined (`arena doctor` says how to get `full`).",
        "none": "Sandbox: none. Bots can do anything that you can.",
    }[level]
