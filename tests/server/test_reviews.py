"""Reviews on a server: made on request, kept, bounded for each visitor, and never of what is not public."""

import os
import signal

import pytest

from arena import scaffold
from arena.review.kinds import KINDS
from arena.server.review_queue import MOST_PER_OWNER
from tests.harness import wait_until
from tests.processes import descendants
from tests.server.served import serving, text_of

pytestmark = pytest.mark.slow

BOT_PAGE = "/tournaments/cup/bots/forgetful.html"
# The reference player, but for its calls. With only one kind of mistake, its review is quick.
FORGETFUL = """
import json, sys
from random import Random
from uno import Knowledge, reference

for message in map(json.loads, sys.stdin):
    if message["type"] == "hello":
        known = Knowledge(message)
    known.see(message)
    if message["type"] == "turn":
        world = known.position(Random(0))
        print(json.dumps(message["legal"][world.moves().index(reference(world))] | {"uno": False}), flush=True)
    elif "legal" in message:
        print(json.dumps(message["legal"][0]), flush=True)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("contest")
    scaffold.new(path / "submissions/forgetful", "python", "search")[0].write_text(FORGETFUL)
    cup = {"name": "cup", "games": 20, "rules": {"rounds": 2}, "seed": "the deals of this test"}
    unseen = cup | {"name": "unseen", "embargo": True}
    with serving(path, tournaments=[cup, unseen], bots={}, house=["greedy"]) as it:
        wait_until(lambda: it.folder.stored() == 40, pause=0.1)
        it.wait_for(lambda found: found["complete"], "cup")
        yield it


def game_pages(server, tournament):
    return [f"/games/{game['id']}.html" for game in server.folder.games("--tournament", tournament)]


def reviewed(visitor, page):
    def arrived():
        answer = visitor.get("/review" + page)
        assert answer.status_code in (200, 202), text_of(answer)
        return answer.status_code == 200 and answer

    return wait_until(arrived, seconds=240, pause=0.3)


def reviewers(server):
    return [pid for pid, command in descendants(server.process.pid).items() if "arena.review.process" in command]


def test_a_bot_is_reviewed_on_request_and_its_examples_lead_to_their_moves(server):
    visitor = server.visitor()
    assert "Review its games" in visitor.get(BOT_PAGE).text
    page = reviewed(visitor, BOT_PAGE)
    assert page.url.endswith(BOT_PAGE + "#review") and "In 20 games (40 rounds), forgetful gives up" in text_of(page)
    assert KINDS["no_uno_call"].description in text_of(page) and "#at=" in page.text
    assert "Review its games" not in page.text
    assert server.visitor().get("/review" + BOT_PAGE).status_code == 200


def test_nothing_under_embargo_can_be_reviewed(server):
    for page in (game_pages(server, "unseen")[0], "/games/none.html"):
        assert server.visitor().get("/review" + page).status_code == 404
    server.folder.arena("publish", "--review", "--tournament", "unseen")
    bot_page = server.visitor().get("/review/tournaments/unseen/bots/forgetful.html")
    assert bot_page.status_code == 200 and "gives up" not in text_of(bot_page)


def test_reviews_take_only_idle_time_and_one_visitor_cannot_fill_the_queue(server):
    visitor = server.visitor()
    *pages, refused = game_pages(server, "cup")[: MOST_PER_OWNER + 1]
    assert "Mark the mistakes" in visitor.get(pages[0]).text
    assert visitor.get("/review" + pages[0]).status_code == 202
    [reviewer] = wait_until(lambda: reviewers(server))
    wait_until(lambda: os.sched_getscheduler(reviewer) == os.SCHED_IDLE)
    os.kill(reviewer, signal.SIGSTOP)
    try:
        assert [visitor.get("/review" + page).status_code for page in pages] == [202] * MOST_PER_OWNER
        answer = visitor.get("/review" + refused)
        assert answer.status_code == 429 and "waiting already" in text_of(answer)
        assert reviewers(server) == [reviewer]
    finally:
        os.kill(reviewer, signal.SIGKILL)

    wait_until(lambda: visitor.get("/review" + pages[0]).status_code == 503, pause=0.1)
    for page in pages:
        assert "the cards" in text_of(reviewed(visitor, page))
