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
from arena.sandbox.policy import Quota, SandboxConfig, SandboxPolicy, unconfined_policy
from arena.sandbox.process import run_to_end
from arena.sandbox.syscalls import compile_filter, compile_signal_filter

_TRIAL_SECONDS = 60
_TRIAL_SCRIPT = "import os; os.write(1, b' '); os.read(0, 1)"  # shows that it has started, and waits for stdin to close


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
    """Return the policy for a level, with its visible paths and system-call filter, but without trying it.

    `relay_signals` is whether a `SignalRelay` may be used, where nothing else keeps a program's signals inside.
    """
    python, installed = toolchains.all_toolchains(config.python)
    policy = unconfined_policy(python, installed)
    if level == "none":
        return policy
    setup = policy.setup
    setup["level"] = level
    setup["visible"], setup["links"] = _visible_paths(config, installed, Path(setup["temp"]))
    setup["uids"] = identity.spare_uids()
    setup["landlock"] = landlock.version()
    known_gaps = []
    if level == "confined" and setup["landlock"] < landlock.ALLOWS_MOVES:
        known_gaps.append(gaps.RENAMING)
    # Namespaces, or a user id of its own, keep a program from the organiser's files and processes.
    is_isolated = level == "full" or setup["uids"] is not None
    if not is_isolated and setup["landlock"] < landlock.SCOPES_SIGNALS:
        if relay_signals:
            setup["signal_filter"] = compile_signal_filter()
        else:
            known_gaps.append(gaps.SIGNALS)
    setup["filter"] = compile_filter(own_files_only=is_isolated, own_processes_only=gaps.SIGNALS not in known_gaps)
    path = os.pathsep.join([*toolchains.extra_path_folders(installed), *toolchains.SYSTEM_PATH])
    return replace(policy, path=path, gaps=tuple(known_gaps))


def _visible_paths(
    config: SandboxConfig, installed: list[toolchains.Toolchain], temp: Path
) -> tuple[list[str], dict[str, str]]:
    """Return the real paths that programs may read, and the symbolic links that lead to them."""
    toolchain_paths = [path for toolchain in installed for path in toolchain.needs]
    wanted = [*visible.SYSTEM, *toolchain_paths, *config.read]
    private = list(config.private)
    home = Path(os.path.expanduser("~")).absolute()
    if home != Path("/") and home not in config.read:
        private.append(home)
    # Launchers keep their folders in `temp`. The bare prefix keeps `temp` from being shown whole while there are none.
    private.append(temp / HOME_PREFIX)
    private.extend(temp.glob(HOME_PREFIX + "*"))
    return visible.resolve(wanted, private)


def _after_a_trial(policy: SandboxPolicy) -> SandboxPolicy:
    """Run Python under a policy, and return the policy with the gaps found in measuring it."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Launcher(policy)) as launcher:
        os.chmod(folder, 0o755)
        quota = Quota(memory_mb=256, processes=8)
        request = policy.request(("python3", "-c", _TRIAL_SCRIPT), Path(folder), quota, writable=False)
        with contextlib.closing(launcher.start(request)) as process:
            poller = select.poll()
            poller.register(process.stdout, select.POLLIN)
            started = any(events == select.POLLIN for _, events in poller.poll(_TRIAL_SECONDS * 1000))
            program_gaps = process.gaps() if started else []
            policy = replace(policy, gaps=(*policy.gaps, *program_gaps, *gaps.of_this_process()))
            process.policy = policy  # so that the trial is not failed for what this host cannot measure
            trial = run_to_end(process, _TRIAL_SECONDS)
    if trial.failure:
        raise HostError(f"Python {trial.failure} inside it: {trial.output.strip()[-300:]}")
    return policy
