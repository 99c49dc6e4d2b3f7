import gc
import os

import pytest

from arena.bots.build import Builder
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import SandboxConfig
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox
from tests.harness import Folder

# Each test starts the command many times, and would otherwise compile it anew each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, before numpy is imported
gc.set_threshold(50_000)  # as the command sets it
# No test may depend on the settings of whoever runs it.
os.umask(0o022)
os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
for variable in ("ARENA_SANDBOX", "FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "COLUMNS", "LINES"):
    os.environ.pop(variable, None)

# A test is slow if it starts the command, a sandbox, a browser or a cluster: if it uses one of these fixtures, even
# through another, or if its file imports one of these names. Mark any other slow test with `pytest.mark.slow`.
SLOW_FIXTURES = {"folder", "sandbox", "arena", "open_arena", "executor", "results", "site", "browser"}
SLOW_IMPORTS = {"Folder", "Sandbox", "LocalPool", "Cluster", "serving", "Application"}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    Folder(".").arena("--version")  # starts the fork server, before any test counts processes


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    with Sandbox(choose_policy(SandboxConfig())) as sandbox:
        yield BotExecutor(sandbox, Builder(tmp_path_factory.mktemp("builds")))


@pytest.hookimpl(tryfirst=True)  # before `-m` selects by the marks
def pytest_collection_modifyitems(items):
    """Mark the slow tests, and put their files first, so that both cores stay busy to the end."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames) or SLOW_IMPORTS.intersection(vars(item.module)):
            item.add_marker(pytest.mark.slow)
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)
    gc.freeze()  # or every collection would go through all the tests and their modules


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every toolchain, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A test may not skip in CI: {report.longrepr[-1]}"
    return report
