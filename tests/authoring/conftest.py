import pytest

from arena.bundles.build import Bundles
from arena.referee.venue import Venue
from arena.sandbox.policy import Offer
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox


@pytest.fixture(scope="module")
def venue(tmp_path_factory):
    with Sandbox(choose_policy(Offer())) as sandbox:
        yield Venue(sandbox, Bundles(tmp_path_factory.mktemp("bundles")))
