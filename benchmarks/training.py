"""The training environments beside RLCard's, and the speed and memory of `arena dataset`.

Each environment is timed over its steps with their observations, deals included, and with the choosing left out.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np

from arena.training import Encoder, aec_env, gym_env
from benchmarks.runs import ARENA, copies, timed_run, write_contest

TURNS = 3
ONE_ROUND = {"rounds": 1}  # as in RLCard
DRAW = Encoder.ACTIONS.index("draw")


def pick(observation, chance):
    """A random action. It draws only when it must, like RLCard's game."""
    legal = np.flatnonzero(observation["action_mask"]).tolist()
    return chance.choice([action for action in legal if action != DRAW] or legal)


def steps_a_second(play, rounds):
    """`play(rounds, choose)` runs twice with the same seeds: to note the actions, and then timed, repeating them."""
    actions = []
    play(rounds, lambda decide: actions.append(decide()) or actions[-1])
    again, began = iter(actions), time.process_time()
    play(rounds, lambda _: next(again))
    return len(actions) / (time.process_time() - began)


def play_aec(rounds, choose):
    env, chance = aec_env(rules=ONE_ROUND), Random(1)
    for seed in range(rounds):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else choose(lambda seen=seen: pick(seen, chance)))


def play_gym(rounds, choose):
    """Only the learner's steps are counted, though each also holds the opponent's moves."""
    env, chance = gym_env([lambda message: message["legal"][0]], ONE_ROUND), Random(1)
    env.reset(seed=1)
    for _ in range(rounds):
        (seen, _), over = env.reset(), False
        while not over:
            seen, _, over, _, _ = env.step(choose(lambda seen=seen: pick(seen, chance)))


def play_rlcard(rounds, choose):
    import rlcard

    env, chance = rlcard.make("uno", config={"seed": 1}), Random(1)
    for _ in range(rounds):
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(choose(lambda state=state: chance.choice(list(state["legal_actions"]))))


def environments(rounds):
    rates = {play: [] for play in (play_rlcard, play_aec, play_gym)}
    for _ in range(TURNS):
        for play, found in rates.items():
            found.append(steps_a_second(play, rounds))
    for name, found in zip(("RLCard's env.step", "aec_env", "gym_env"), rates.values(), strict=True):
        ratio = statistics.median(ours / theirs for ours, theirs in zip(found, rates[play_rlcard], strict=True))
        print(f"{name}: {statistics.median(found):,.0f} steps/s, {ratio:.2f} times RLCard's")


def datasets(games):
    """Whole commands, start-up included, at two sizes to show that memory stays flat."""
    for size in (max(2, games // 10), games):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "contest")
            write_contest(folder, copies("c", 2), games=size)
            timed_run(folder, cores=1)
            for name in ("all.jsonl", "all.npz"):
                began = time.perf_counter()
                with subprocess.Popen([*ARENA, "dataset", name], cwd=folder, stderr=subprocess.PIPE) as command:
                    decisions = int(command.stderr.read().split()[1].replace(b",", b""))
                    usage = os.wait4(command.pid, 0)[2]
                seconds, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
                print(
                    f"dataset {name}, {decisions:,} decisions: {decisions / seconds:,.0f} a second "
                    f"({decisions / cpu:,.0f} a second of CPU), {usage.ru_maxrss / 1024:.0f} MB at most, "
                    f"{(folder / name).stat().st_size / decisions:.0f} bytes each"
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2000, help="rounds in each environment")
    parser.add_argument("--games", type=int, default=3000, help="games to 500 in the larger dataset")
    options = parser.parse_args()
    datasets(options.games)  # first, since a child's peak memory counts this process's at the fork
    environments(options.rounds)


if __name__ == "__main__":
    main()
