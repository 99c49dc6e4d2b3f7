"""Stored results are found by these ids and keys, so they must never change."""

from dataclasses import replace

import pytest

from arena.model.bot import Bot
from arena.model.match import MatchFactory, deal_id, seed_hash
from arena.model.settings import Limits, Settings
from arena.uno import Rules

A, B = Bot("a", "11" * 32), Bot("b é", "22" * 32, ("python3", "b.py"))


def match(bots=(A, B), seed="seed", meeting=0, **settings):
    return MatchFactory(Settings(**{"name": "cup", **settings}), seed).match(bots, meeting)


def test_pinned():
    assert (match().id, match().deal_key(7).hex(), deal_id(match().deal_key(7))) == (
        "5775b2b54eceb84d",
        "9a00768f4c3e330bf290ce24ecdc4414",
        "9d85b7b7b78ff38e",
    )
    varied = match(meeting=1, format="gauntlet", against=("b é",), rules=Rules(target=200), limits=Limits(move_ms=5))
    assert (varied.id, varied.deal_key(0).hex()) == ("541c7039105a7e76", "0d593dc1101aaf3ce57469a00a87b27a")
    assert seed_hash("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


@pytest.mark.parametrize(
    "change",
    [
        {"seed": "other"},
        {"name": "other"},
        {"meeting": 1},
        {"rules": Rules(stacking=True)},
        {"limits": Limits(bank_ms=1)},
        *(
            {"bots": (replace(A, **part), B)}
            for part in ({"name": "c"}, {"hash": "3"}, {"run": ("x",)}, {"build": ("x",)})
        ),
    ],
    ids=str,
)
def test_whatever_could_change_a_game_changes_its_id_and_its_cards(change):
    assert match(**change).id != match().id and match(**change).deal_key(0) != match().deal_key(0)


def test_nothing_else_does():
    assert match(games=2, format="swiss", rank_by="points", rules=Rules(target=500)) == match()
