"""The pages and commands as requests: who may do what, and what bad input is told."""

import pytest

from arena.server.play.standalone import deal_key
from tests.server.play.visitor import FORM, Visitor

pytestmark = pytest.mark.slow


def test_only_a_seats_own_browser_can_see_it_or_move_for_it(served):
    served.deal(deal_key("a"))
    ada, bo, outsider = (Visitor(served.lobby) for _ in range(3))
    ada.open(people=2, bots=[])
    assert ada.join(ada.table).status == 200
    assert ada.view()["names"] == ["Player 1"]
    bo.join(ada.table)
    asked, before = ada.question(), ada.view()

    assert outsider.join(ada.table).status == 403
    assert outsider.answer(asked).status == 403
    assert outsider.view() == {"detail": "This browser has no seat at this table."}
    outsider.leave()
    assert bo.answer(asked, seat=0).status == 409
    assert bo.get(f"{bo.table}view?seat=0").json()["seat"] == 1
    assert ada.answer(asked, csrfmiddlewaretoken="").status == 403
    assert ada.answer(asked, headers={"Origin": "http://127.0.0.1:1"}).status == 403
    assert [ada.answer(asked, choice).status for choice in (-1, 99, "x")] == [409, 409, 400]
    assert [ada.get(ada.table + page).status for page in ("replay", "review")] == [404, 404]
    assert ada.view()["version"] == before["version"]

    assert [ada.answer(asked).status for _ in range(2)] == [200, 409]
    ada.leave()
    bo.leave()
    assert "has closed" in ada.view()["detail"]
    assert ada.get(ada.table).status == 404


@pytest.mark.parametrize(
    ("choices", "problem"),
    [
        ({"bots": []}, "You need someone to play against"),
        ({"people": 4, "bots": FORM["bots"] * 8}, "A table has 10 seats, and you chose 12. Remove 2 bots."),
        ({"bots": ["House bots/../greedy"]}, "no longer on offer"),
        ({"people": 5}, "Choose the number of people"),
        ({"length": "To 1"}, "Choose a length"),
        ({"uno_penalty": -1}, "from 0 to 108"),
        ({"name": "x" * 25}, "at most 24 characters"),
    ],
)
def test_a_bad_form_names_its_problem_and_keeps_the_rest(served, choices, problem):
    answer = Visitor(served.lobby).open(pace="Slow", **choices)
    assert (answer.status, answer.url) == (400, served.lobby)
    assert problem in answer.text
    assert 'value="Slow" checked' in answer.text


def test_tables_count_against_their_owner_and_anyone_may_join(served):
    stranger, entrant = (Visitor(served.lobby, {"X-Owner": name}) for name in ("a stranger", "an entrant"))
    *opened, refused = (entrant.open(people=3, name="Zoë\t\u202eK") for _ in range(4))
    assert ([each.status for each in opened], refused.status) == ([200] * 3, 409)
    assert "You already have 3 tables open" in refused.text
    assert refused.text.count(">Return<") == 3
    stranger.join(opened[0].url, "  Bo ")
    assert stranger.view()["names"] == ["Zoë \\u202eK", "Bo"]


def test_whoever_leaves_the_waiting_room_frees_their_seat_and_their_share_of_tables(served):
    host, *friends = (Visitor(served.lobby, {"X-Owner": name}) for name in ("host", "friend", "another friend"))
    for friend in friends * 2:
        assert host.open(people=3, name="Host").status == 200
        friend.join(host.table, "Friend")
        assert ">Leave<" not in host.leave().text
        assert (friend.view()["names"], friend.view()["seat"]) == (["Friend"], 0)
    host.join(host.table, "Host")
    assert (host.view()["names"], host.view()["left"]) == (["Friend", "Host"], [])


def test_two_browsers_cannot_take_tables_by_turns(served):
    first, second = (Visitor(served.lobby, {"X-Owner": name}) for name in ("first", "second"))
    for _ in range(6):
        assert first.open(people=3, bots=[]).status == 200
        second.join(first.table)
        first.leave()
    assert [each.open(people=3, bots=[]).status for each in (first, second)] == [409, 409]


def test_a_bots_label_stays_text(served):
    assert "&lt;b&gt;crashes&lt;/b&gt;" in Visitor(served.lobby).first_page.text
