import subprocess
import sys
from collections import Counter
from copy import deepcopy
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from arena.training import Encoder, aec_env, gym_env
from arena.training.observer import Observer
from arena.uno import Game, Rules
from arena.uno.cards import CARDS
from tests.harness import example

# PettingZoo warns of any dict as an observation, but for its own environments, which it knows by name.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ONE_ROUND = {"rounds": 1}
DRAW = Encoder.ACTIONS.index("draw")


def any_action(observation, chance):
    legal = np.flatnonzero(observation["action_mask"]).tolist()
    return chance.choice([action for action in legal if action != DRAW or chance.random() < 0.3] or legal)


def same(one, other):
    return all(np.array_equal(one[key], other[key]) and one[key].dtype == other[key].dtype for key in one | other)


def field(observation, name):
    return observation["observation"][Encoder.FIELDS[name]].tolist()


def cards(observation, name):
    return +Counter(dict(zip(Encoder.CARDS, field(observation, name), strict=True)))


def positions(seed):
    """An environment at each move of a random game under random rules, beside the same game as bots are sent it."""
    chance = Random(seed)
    switches = ("stacking", "stacking_draw_four", "draw_until_playable", "must_play", "opening_action")
    rules = {name: chance.random() < 0.5 for name in switches}
    rules |= {"rounds": 2, "max_turns": 150, "wild_draw_four": chance.choice(["challenge", "honest", "free"])}
    env, game = aec_env(2 + seed % 9, rules), Game(2 + seed % 9, seed, rules)
    env.reset(seed=seed)
    encoders = [Encoder() for _ in env.agents]
    while not game.over:
        encoded = encoders[game.seat].observe(game.view())
        yield env, game, encoded
        action = any_action(encoded, chance)
        game.step(encoders[game.seat].reply(action))
        env.step(action)
    assert all(env.terminations.values()) and env.infos["player_0"]["scores"] == game.scores
    assert [reward > 0 for reward in env.rewards.values()] == [rank == 1 for rank in game.ranks]
    assert sum(env.rewards.values()) == pytest.approx(0)


@pytest.mark.parametrize("seats", [2, 4, 10])
def test_pettingzoos_own_tests_pass(seats):
    api_test(aec_env(seats, ONE_ROUND), num_cycles=300)
    seed_test(lambda: aec_env(seats, Rules(rounds=1)), num_cycles=100)


@pytest.mark.parametrize("opponents", [["tactician"], ["random", "counter", "counter"]])
def test_gymnasiums_own_check_passes(opponents):
    check_env(gym_env(opponents))


@pytest.mark.parametrize("seed", range(18))
def test_an_environment_and_a_bots_encoder_agree_at_every_move(seed):
    for env, game, encoded in positions(seed):
        assert env.agent_selection == f"player_{game.seat}" and same(env.last()[0], encoded)
        assert encoded["action_mask"].sum() == len(game.view()["legal"])


@pytest.mark.parametrize("seed", range(9))
def test_every_seat_sees_the_true_table_whether_or_not_it_must_choose(seed):
    for env, game, _ in positions(seed):
        table, seats = env._episode.engine.round, env.num_agents
        for seat, agent in enumerate(env.agents):
            seen = env.observe(agent)
            order = [(seat + step * table.direction) % seats for step in range(seats)]
            assert cards(seen, "hand") == Counter(table.hands[seat]) and list(cards(seen, "top")) == [table.top]
            assert cards(seen, "discards") == Counter([*table.discards, table.top])
            assert field(seen, "counts") == [len(table.hands[other]) for other in order] + [0] * (10 - seats)
            assert field(seen, "scores")[:seats] == [game.scores[other] // 10 for other in order]
            assert field(seen, "color") == [color == table.color for color in "RYGB"]
            assert field(seen, "draw_pile") + field(seen, "pending") == [len(table.pile), table.pending]
            assert any(field(seen, "phase")) == seen["action_mask"].any() == (seat == game.seat)
        assert env.observation_space(agent).contains(seen)


@pytest.mark.parametrize("seed", range(9))
def test_an_observation_never_depends_on_hidden_cards(seed):
    chance = Random(seed)
    for env, _, _ in positions(seed):
        episode, seat = env._episode, chance.randrange(env.num_agents)
        other = episode.engine.copy()
        table = other.round
        places = [table.pile, *(hand for owner, hand in enumerate(table.hands) if owner != seat)]
        hidden = [card for place in places for card in place]
        chance.shuffle(hidden)
        for place in places:
            place[:] = [hidden.pop() for _ in place]
        for owner in set(range(other.seats)) - {seat}:
            other.inboxes[owner].clear()  # with the cards that the others were told of
        observer = Observer(other)
        observer._memories[seat] = deepcopy(episode._observer._memories[seat])
        if seat == other.seat:
            other.inboxes[seat].clear()  # its memory has these events already
            row = observer.asked()
        else:
            table.phase, table.legal = "drawn", {}  # another seat's question tells of its cards too
            row = observer.waiting(seat)
        assert row == b"".join(array.tobytes() for array in env.observe(env.agents[seat]).values())


def test_the_layout_that_trained_policies_depend_on():
    assert Encoder.CARDS == CARDS and (Encoder.SIZE, len(Encoder.ACTIONS)) == (238, 69)
    events = [
        {"event": "round_start", "top": "G2"},
        {"event": "draw", "seat": 0, "count": 1, "reason": "turn"},
        {"event": "applause"},
        {"event": "play", "seat": 2, "card": "W+4", "color": "B"},
    ]
    message = {"type": "turn", "phase": "penalty", "seat": 1, "hand": ["R0", "W+4"], "top": "W+4", "color": "B"}
    message |= {"previous_color": "G", "direction": -1, "counts": [8, 2, 6], "scores": [9000, 0, 57], "pending": 4}
    legal = [{"action": "play", "card": "W+4", "color": "Y", "uno": True}, {"action": "challenge"}]
    encoder = Encoder()
    seen = encoder.observe(message | {"draw_pile": 90, "events": events, "legal": legal})
    assert {at: value for at, value in enumerate(seen["observation"].tolist()) if value} == {
        **dict.fromkeys([0, 53, 107, 136, 161, 165, 168, 172, 201], 1),
        175: 2,
        176: 8,
        177: 6,
        186: 255,
        187: 5,
        235: 3,
        236: 90,
        237: 4,
    }
    assert np.flatnonzero(seen["action_mask"]).tolist() == [57, 63] and encoder.reply(np.int64(57)) == legal[0]
    with pytest.raises(ValueError, match=r"choose from \[57, 63\]"):
        encoder.reply(0)
    with pytest.raises(ValueError, match="only a `turn`"):
        encoder.observe({"type": "end", "events": []})


def test_an_illegal_action_ends_the_episode_and_a_wrong_call_is_named():
    env = aec_env(3)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.reset(seed=1)
    with pytest.raises(ValueError, match="0 to 68"):
        env.step(69)
    agent, before = env.agent_selection, env.last()[0]
    env.step(Encoder.ACTIONS.index("catch"))
    seen, reward, over, _, info = env.last()
    assert (reward, over, info["illegal"], sum(env.rewards.values())) == (-1, True, True, -1)
    assert env.agent_selection == agent and field(seen, "discards") == field(before, "discards")
    for make, advice in (
        (lambda: aec_env(11), "2 to 10 seats"),
        (lambda: gym_env([]), "2 to 10 seats"),
        (lambda: aec_env(rules={"round": 1}), "round"),
        (lambda: gym_env("tactican"), "tactician"),
    ):
        with pytest.raises(ValueError, match=advice):
            make()


def episodes(env, how_many, abandon_after=10**6):
    chance, story = Random(1), []
    for seed in range(how_many):
        seen, info = env.reset(seed=seed)
        for _ in range(abandon_after if seed % 2 else 10**6):
            assert np.array_equal(env.action_masks(), seen["action_mask"])
            seen, reward, over, _, info = env.step(any_action(seen, chance))
            story.append((seen["observation"].tobytes(), reward, info))
            if over:
                break
    return story


def test_the_learner_takes_every_seat_and_is_rewarded_for_its_own_wins():
    ends = [step[1:] for step in episodes(gym_env(["greedy", "random"], ONE_ROUND), 120) if step[1]]
    assert len(ends) == 120 and {info["seat"] for _, info in ends} == {0, 1, 2}
    assert all((reward == 1) == (info["scores"][info["seat"]] > 0) for reward, info in ends if any(info["scores"]))
    assert {reward for reward, _ in ends} == {1, -0.5}


@pytest.mark.slow
def test_a_bots_folder_plays_as_it_does_in_process():
    with gym_env([example("counter"), "random"], ONE_ROUND) as env:
        assert episodes(env, 5, abandon_after=3) == episodes(gym_env(["counter", "random"], ONE_ROUND), 5, 3)
        [process] = env._opponents._processes
        assert process.running
    assert not process.running


@pytest.mark.slow
def test_an_opponents_fault_is_raised_and_not_learnt_from(tmp_path):
    (tmp_path / "bot.py").write_text("""input(); print('{"action":"ready"}', flush=True); input(); 1 / 0""")
    with gym_env(tmp_path) as env, pytest.raises(RuntimeError, match=r"(?s)crash.*ZeroDivisionError"):
        episodes(env, 1)
    with pytest.raises(RuntimeError, match="illegal"):
        episodes(gym_env(lambda _: {"action": "catch"}), 1)


@pytest.mark.slow
def test_only_the_environments_need_the_extra_and_a_copied_encoder_needs_no_arena(tmp_path):
    Encoder.copy_to(tmp_path / "bot")
    script = """
import sys
sys.modules.update(arena=None, orjson=None, gymnasium=None, pettingzoo=None)
import encoder
del sys.modules["arena"], sys.modules["orjson"]
import arena.training.dataset
arena.training.gym_env()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "bot", capture_output=True, text=True)
    assert "The environments need gymnasium" in done.stderr and "pip install '.[training]'" in done.stderr


def test_the_environment_is_registered():
    program = """
import gymnasium
env = gymnasium.make("arena.training:UnoArena-v0", opponents=["greedy"], rules={"rounds": 1})
seen, _ = env.reset(seed=1)
print(type(env.unwrapped).__name__, env.step(seen["action_mask"].argmax())[1])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "UnoEnv 0.0\n"
