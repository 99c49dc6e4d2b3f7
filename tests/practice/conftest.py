import pytest

from arena.bots.build import Builder
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import SandboxConfig
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    with Sandbox(choose_policy(SandboxConfig())) as sandbox:
        yield BotExecutor(sandbox, Builder(tmp_path_factory.mktemp("bundles")))
