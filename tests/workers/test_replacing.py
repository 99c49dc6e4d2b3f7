import logging
import os
import signal
import threading
from functools import partial

import pytest

from arena.errors import HostError
from arena.sandbox.confinement import make_policy
from arena.sandbox.policy import SandboxConfig
from arena.workers.dispatch import Dispatcher
from arena.workers.local import LocalPool


def die_while_logging(mark, _executor):
    """Each record is larger than a pipe, so the kill nearly always cuts one short. The second try survives."""
    log = logging.getLogger("arena.test")
    if mark.exists():
        log.info("survived %s", mark.name)
        return mark.name
    mark.touch()
    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGKILL]).start()
    for _ in range(20):
        log.info("x" * 70_000)
    return signal.pause()


def test_a_worker_killed_while_it_logs_is_replaced(tmp_path):
    warnings, names = [], [f"call {number}" for number in range(6)]
    with Dispatcher(LocalPool(2, make_policy("none", SandboxConfig()), tmp_path), warnings.append) as dispatcher:
        outcomes = dict(dispatcher.run_calls({name: partial(die_while_logging, tmp_path / name) for name in names}))
    assert outcomes == {name: name for name in names}
    assert len(warnings) == 6 and all("killed by SIGKILL" in warning for warning in warnings)
    assert (tmp_path / "arena.log").read_text().count("survived") == 6


def own_pid(_executor):
    return os.getpid()


def test_a_worker_that_is_ended_between_two_jobs_is_replaced(tmp_path):
    with Dispatcher(LocalPool(1, make_policy("none", SandboxConfig()), tmp_path), print) as dispatcher:
        [(_, first)] = dispatcher.run_calls({"first": own_pid})
        os.kill(first, signal.SIGTERM)
        [(_, second)] = dispatcher.run_calls({"second": own_pid})
    assert second != first


def die(_executor):
    os._exit(9)


def test_one_bot_whose_work_is_always_lost_holds_up_no_other(tmp_path):
    outcomes = {}
    with Dispatcher(LocalPool(1, make_policy("none", SandboxConfig()), tmp_path), print) as dispatcher:
        with pytest.raises(HostError, match="The check of eve was lost 5 times"):
            outcomes.update(dispatcher.run_calls({"eve": die, "ada": own_pid}, bot_of=str))
        assert list(outcomes) == ["ada"]
        with pytest.raises(HostError, match="The check of bob was lost"):  # no one bot can explain that
            outcomes.update(dispatcher.run_calls({"eve": die, "bob": die, "cyd": own_pid}, bot_of=str))
        assert list(outcomes) == ["ada"]
