"""Playing the games that `arena review` looks at."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from arena.model.bot import Bot
from arena.model.match import Match, MatchFactory
from arena.model.record import Record, StoredGame
from arena.model.settings import Settings
from arena.practice.compare import share_out
from arena.practice.game_cache import keep
from arena.review.bot import BotReview, ReviewedGame
from arena.review.departures import MOST_ROUNDS
from arena.review.stored import ROUNDS
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats.gauntlet import gauntlet
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

_GAMES_TO_500 = 40  # the default number of games, if they are played to 500 points
_DEALS_PER_BATCH = 10


class ReviewGames:
    """A bot's games against some opponents, which it meets as in a gauntlet. `settings.games` is their total."""

    def __init__(self, bot: Bot, opponents: Sequence[Bot], settings: Settings, seed: str) -> None:
        by_name = {player.name: player for player in (bot, *opponents)}
        against = tuple(opponent.name for opponent in opponents)
        self._settings = settings.model_copy(update={"against": against})
        factory = MatchFactory(self._settings, seed)
        lineups = gauntlet([bot.name], against, settings.seats)
        self._matches = [factory.match(tuple(by_name[name] for name in lineup)) for lineup in lineups]
        self._records: dict[tuple[int, int], Record] = {}  # by the game's number, and the match's index

    def play(self, dispatcher: Dispatcher, progress: Callable[[int, int], object]) -> list[ReviewedGame]:
        """Play the games, and return them in an order that does not depend on the workers."""
        tasks = self._tasks()
        while dispatcher.step(lambda: next(tasks, None)):
            progress(len(self._records), self._settings.games)
        return [
            self._as_reviewed_game(self._matches[match_index], record)
            for (_, match_index), record in sorted(self._records.items())
        ]

    def cache_examples(self, review: BotReview, played: Sequence[ReviewedGame]) -> None:
        """Cache the games of a review's examples, and the first game with a fault, where `arena replay` finds them."""
        wanted = {example.game for kind in review.kinds for example in kind.examples}
        if with_faults := [game.id for game, _ in played if game.record.faults]:
            wanted.add(with_faults[0])
        matches = {match.id: match for match in self._matches}
        for game, _ in played:
            if game.id in wanted:
                keep(matches[game.match_id], self._settings, game.record)

    def _tasks(self) -> Iterator[Task]:
        settings = self._settings
        match_lengths = share_out(settings.games, len(self._matches))
        for match_index, match in enumerate(self._matches):
            for block in blocks(match_lengths[match_index], settings.seats, _DEALS_PER_BATCH):
                for numbers in rotations(block, settings.seats):
                    if numbers:
                        yield Task(batch_of(match, settings, numbers), partial(self._collect, match_index))

    def _collect(self, match_index: int, report: Report) -> None:
        for record in report.records:
            self._records[record.number, match_index] = record

    def _as_reviewed_game(self, match: Match, record: Record) -> ReviewedGame:
        seated = [match.bots[index] for index in record.seating]
        names = tuple(bot.name for bot in seated)
        hashes = tuple(bot.hash for bot in seated)
        settings = self._settings
        game = StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record)
        return ReviewedGame(game, record.seating.index(0))  # the reviewed bot is first in every match


def default_games(settings: Settings) -> int:
    """Enough games for the costliest kinds of mistake to stand out."""
    rules = settings.rules
    if rules.rounds:
        return math.ceil(ROUNDS / min(rules.rounds, MOST_ROUNDS))
    return min(ROUNDS, math.ceil(_GAMES_TO_500 * 500 / rules.target))
