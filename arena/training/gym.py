"""The Gymnasium environment."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.training.encoder import Observation
from arena.training.episode import Episode, action_space, checked_seats_and_rules, observation_space
from arena.training.opponents import Opponents
from arena.uno.round import NOBODY
from arena.uno.rules import Rules

if TYPE_CHECKING:
    from arena.training import Opponent


class UnoEnv(gymnasium.Env[Observation, np.int64]):
    """A game of UNO from one seat. A step runs on, through the opponents' moves, to that seat's next choice."""

    def __init__(self, opponents: "Sequence[Opponent]", rules: Rules | Mapping[str, Any] | None, sandbox: bool) -> None:
        self._seats, self._rules = checked_seats_and_rules(len(opponents) + 1, rules)
        self._opponents = Opponents(opponents, self._rules, sandbox)
        self._episode: Episode | None = None
        self._seat = 0
        self.observation_space = observation_space()
        self.action_space = action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a game, and seat everyone at random. A game that ends before the learner's first choice is skipped."""
        super().reset(seed=seed)
        while True:
            deal_seed = int(self.np_random.integers(2**63))
            self._episode = None  # no game is left to step through if an opponent fails below
            self._seat, *opponent_seats = self.np_random.permutation(self._seats).tolist()
            self._opponents.begin_game(opponent_seats)
            episode = Episode(self._seats, self._rules, deal_seed, self._opponents.play)
            self._episode = episode
            if episode.seat != NOBODY:
                return episode.observe(self._seat), {"seat": self._seat}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take the learner's action. Raises RuntimeError if an opponent makes a fault.

        Returns Gymnasium's observation, reward, `terminated`, `truncated` and `info`. Only the last step is rewarded.
        """
        episode = self._episode
        seat = self._seat
        if not episode or episode.seat != seat:
            raise RuntimeError("no game is going on: call reset()")
        episode.act(action)
        if episode.seat == seat:
            return episode.observe(seat), 0.0, False, False, {"seat": seat}
        return episode.observe(seat), episode.rewards()[seat], True, False, episode.outcome(seat)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now. Maskable algorithms look for a method of this name."""
        if not self._episode:
            raise RuntimeError("there is no game yet: call reset()")
        return self._episode.observe(self._seat)["action_mask"].astype(bool)

    def close(self) -> None:
        """End the opponents' processes."""
        self._opponents.close()


gymnasium.register("UnoArena-v0", entry_point="arena.training:gym_env")
