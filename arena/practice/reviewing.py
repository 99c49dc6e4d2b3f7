"""Playing the games that `arena review` looks at."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from arena.model.bot import Bot
from arena.model.match import Match, MatchFactory
from arena.model.record import Record, StoredGame
from arena.model.settings import Settings
from arena.practice.game_cache import keep
from arena.review.bot import BotReview, ReviewedGame
from arena.review.departures import MOST_ROUNDS
from arena.review.stored import ROUNDS
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats.gauntlet import gauntlet
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

GAMES_TO_A_TARGET = 40

_DEALS_PER_BATCH = 10


class ReviewGames:
    """A bot's games against some opponents, which it meets as in a gauntlet. `settings` has the games in all."""

    def __init__(self, bot: Bot, opponents: Sequence[Bot], settings: Settings, seed: str) -> None:
        by_name = {each.name: each for each in (bot, *opponents)}
        against = tuple(each.name for each in opponents)
        self._settings = settings.model_copy(update={"against": against})
        factory = MatchFactory(self._settings, seed)
        lineups = gauntlet([bot.name], against, settings.seats)
        self._matches = [factory.match(tuple(by_name[name] for name in lineup)) for lineup in lineups]
        self._records: dict[tuple[int, int], Record] = {}  # by the game's number, and the match's place

    def play(self, dispatcher: Dispatcher, progress: Callable[[int, int], object]) -> list[ReviewedGame]:
        """Play the games, and return them in an order that does not depend on the workers."""
        settings = self._settings
        tasks = (
            Task(batch_of(match, settings, numbers), partial(self._keep, place))
            for place, match in enumerate(self._matches)
            for block in blocks(len(range(place, settings.games, len(self._matches))), settings.seats, _DEALS_PER_BATCH)
            for numbers in rotations(block, settings.seats)
            if numbers
        )
        while dispatcher.step(partial(next, tasks, None)):
            progress(len(self._records), settings.games)
        return [self._played(self._matches[place], record) for (_, place), record in sorted(self._records.items())]

    def cache_examples(self, review: BotReview, played: Sequence[ReviewedGame]) -> None:
        """Keep the games of a review's examples, and the first with a fault, where `arena replay` finds them."""
        wanted = {example.game for kind in review.kinds for example in kind.examples}
        wanted |= set([game.id for game, _ in played if game.record.faults][:1])
        matches = {match.id: match for match in self._matches}
        for game, _ in played:
            if game.id in wanted:
                keep(matches[game.match_id], self._settings, game.record)

    def _keep(self, place: int, report: Report) -> None:
        self._records |= {(record.number, place): record for record in report.records}

    def _played(self, match: Match, record: Record) -> ReviewedGame:
        seated = [match.bots[bot] for bot in record.seating]
        names = tuple(bot.name for bot in seated)
        hashes = tuple(bot.hash for bot in seated)
        settings = self._settings
        game = StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record)
        return ReviewedGame(game, record.seating.index(0))


def default_games(settings: Settings) -> int:
    """Enough games for the costliest kinds of mistake to stand out."""
    rules = settings.rules
    if rules.rounds:
        return math.ceil(ROUNDS / min(rules.rounds, MOST_ROUNDS))
    return min(ROUNDS, math.ceil(GAMES_TO_A_TARGET * 500 / rules.target))
