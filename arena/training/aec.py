"""The PettingZoo environment."""

from collections.abc import Mapping
from random import Random
from typing import Any, SupportsIndex

from gymnasium import spaces
from pettingzoo import AECEnv

from arena.training.encoder import Observation
from arena.training.episode import Episode, action_space, checked_seats_and_rules, observation_space
from arena.uno.round import NOBODY
from arena.uno.rules import Rules


class UnoAECEnv(AECEnv):  # type: ignore[misc]
    """A game of UNO in which every seat is an agent. `reset(seed=7)` deals the cards of `Game(seed=7)`."""

    metadata = {"name": "uno_arena_v0", "render_modes": [], "is_parallelizable": False}
    render_mode = None

    def __init__(self, seats: SupportsIndex, rules: Rules | Mapping[str, Any] | None) -> None:
        super().__init__()
        self._seat_count, self._rules = checked_seats_and_rules(seats, rules)
        self._seat_of = {f"player_{seat}": seat for seat in range(self._seat_count)}
        self._rng = Random()
        self._episode: Episode | None = None
        self.possible_agents = list(self._seat_of)
        self.observation_spaces = {agent: observation_space() for agent in self._seat_of}
        self.action_spaces = {agent: action_space() for agent in self._seat_of}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a game. A seed also fixes the games of later resets that have none."""
        if seed is not None:
            self._rng.seed(str(seed))
        deal_seed = self._rng.getrandbits(64) if seed is None else seed
        episode = Episode(self._seat_count, self._rules, deal_seed)
        while episode.seat == NOBODY:  # with very few `max_turns`, a game can end before anyone has a choice
            episode = Episode(self._seat_count, self._rules, self._rng.getrandbits(64))
        self._episode = episode
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[episode.seat]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        """What an agent knows now. Unless it must choose, its mask is all zeros."""
        return self._current_episode().observe(self._seat_of[agent])

    def step(self, action: SupportsIndex | None) -> None:
        """Take the selected agent's action. Once the game is over, each agent takes None, and leaves."""
        episode = self._current_episode()
        if episode.seat == NOBODY:
            if not self.agents:
                raise RuntimeError("the game is over: call reset()")
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} must choose: None is only for an agent whose game is over")
        episode.act(action)
        if episode.seat == NOBODY:
            self._end_game(episode)
        else:
            self.agent_selection = self.possible_agents[episode.seat]

    def _end_game(self, episode: Episode) -> None:
        """Give every agent its reward and its `info`, and mark it as terminated."""
        self.rewards = dict(zip(self.agents, episode.rewards(), strict=True))
        self.terminations = dict.fromkeys(self.agents, True)
        self.infos = {agent: episode.outcome(seat) for agent, seat in self._seat_of.items()}
        self._accumulate_rewards()

    def _current_episode(self) -> Episode:
        if not self._episode:
            raise RuntimeError("there is no game yet: call reset()")
        return self._episode
