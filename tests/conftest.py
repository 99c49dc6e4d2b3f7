import os

import pytest

from tests.harness import Folder

# Each test starts the command many times, and would otherwise compile it anew each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, before numpy is imported
for variable in ("ARENA_SANDBOX", "FORCE_COLOR", "NO_COLOR"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    Folder(".").arena("--version")  # starts the fork server, before any test counts processes


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def pytest_collection_modifyitems(items):
    """The quick files go last, so that both cores stay busy to the end."""
    quick = ("bots", "file", "formats", "rating", "uno", "protocol", "yamlfile")
    items.sort(key=lambda item: item.path.parent.name in quick)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every toolchain, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A test may not skip in CI: {report.longrepr[-1]}"
    return report
