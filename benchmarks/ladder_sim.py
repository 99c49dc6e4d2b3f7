"""A ladder between bots of known strength: the real format and ratings, with simulated games."""

import numpy as np

from arena.model.bot import Bot
from arena.model.settings import Settings
from arena.model.tournament import Participant, Tournament
from arena.rating import rate
from arena.tournament.formats import format_of
from arena.tournament.formats.ladder import default_match_games
from benchmarks.ratings_sim import as_results, play

LUCK = 0.7  # the share of a game's noise that belongs to its deal


class SimulatedLadder:
    def __init__(self, games_per_bot, seats, rng):
        games = default_match_games(games_per_bot)
        settings = Settings(
            name="ladder", format="ladder", seats=seats, games=games + -games % seats, games_per_bot=games_per_bot
        )
        self.tournament = Tournament(settings, str(rng.random()), "none")
        self._format = format_of(self.tournament)
        self.held = {}
        self.skills = {}  # by version, in order of arrival
        self._rng = rng
        self._games = []
        self._played = 0

    @property
    def games(self):
        return self._played * self.tournament.settings.games

    def enter(self, name, skill):
        """A new entrant, or a new version of one."""
        bot = Bot(name, str(len(self.skills)))
        self.skills[bot] = skill
        others = (each for each in self.tournament.participants if each.bot.name != name)
        self.tournament.participants = (*others, Participant(bot, name))

    def run(self):
        settings, number = self.tournament.settings, {bot: number for number, bot in enumerate(self.skills)}
        while True:
            self._format.extend(self)
            if not (matches := self.tournament.schedule[self._played :]):
                return
            lineups = [[number[bot] for bot in match.bots] for match in matches]
            skills = np.array(list(self.skills.values()))
            self._games.append(play(skills, lineups, settings.games // settings.seats, LUCK, self._rng))
            self._played += len(matches)

    def stored(self, match):
        return match.games

    def slow_bots(self):
        return set()

    def ratings(self, matches=None):
        """By some matches, or by all."""
        schedule = self.tournament.schedule[: self._played]
        wanted = set(schedule if matches is None else matches)
        chosen = np.array([match in wanted for match in schedule])
        players = [
            *self.tournament.bots.values(),
            *(bot for match in schedule if match in wanted for bot in match.bots),
        ]
        place = {bot: number for number, bot in enumerate(dict.fromkeys(players))}
        seated, ranks = (np.concatenate(parts)[chosen] for parts in zip(*self._games, strict=True))
        return rate(as_results(len(place), np.array([place.get(bot, 0) for bot in self.skills])[seated], ranks))
