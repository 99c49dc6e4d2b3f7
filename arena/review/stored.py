"""Reviews of stored games: choosing a bot's games, and keeping what has been worked out."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from arena.model.bot import Bot
from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.model.tournament import ScheduledMatch, Tournament
from arena.review.bot import BotReview, ReviewedGame, review_bot, rounds_played
from arena.review.game import GameReview, review_game
from arena.store import Store
from arena.store.caches import cache_review, cached_review
from arena.workers.computing import Computer

VERSION = 1
"""Raise it whenever a review would come out otherwise, so that cached ones are dropped."""

ROUNDS = 600
"""How many rounds a review takes by default: about 40 games to 500 at two seats."""
ROUNDS_FOR_A_PAGE = 300

_GAME = TypeAdapter(GameReview)
_BOT = TypeAdapter(BotReview)
_Review = TypeVar("_Review")


class Job(NamedTuple):
    """A review to work out, and the key under which it is cached."""

    key: str
    subject: StoredGame | list[ReviewedGame]

    def run(self, computer: Computer) -> bytes:
        """The review, as it is cached."""
        if isinstance(self.subject, StoredGame):
            return _GAME.dump_json(review_game(self.subject, computer))
        return _BOT.dump_json(review_bot(self.subject, computer))

    def run_and_cache(self, results: Path, computer: Computer) -> bytes:
        """The review, which is also cached in a results folder if that can be done."""
        cache_review(results, self.key, data := self.run(computer))
        return data


def game_job(game: StoredGame) -> Job:
    """The job that reviews a game. Its key comes from the cards and the moves, so a rejudged game has another."""
    record = game.record
    content = repr((VERSION, game.rules, len(game.bots), record.absent, record.key, record.moves))
    return Job(hashlib.sha256(content.encode()).hexdigest(), game)


def game_review(results: Path, game: StoredGame, computer: Computer | None = None) -> GameReview | None:
    """A game's review from the cache. With a `computer`, one that is not there is worked out."""
    job = game_job(game)
    cached = read_game_review(cached_review(results, job.key))
    return read_game_review(job.run_and_cache(results, computer)) if computer and not cached else cached


def read_game_review(data: bytes | None) -> GameReview | None:
    """What a game's job gave. None if that is missing or damaged."""
    return _read(_GAME, data)


class BotMatches(NamedTuple):
    """A bot's current version in one tournament, with its matches there."""

    bot: Bot
    matches: list[ScheduledMatch]

    @classmethod
    def by_name(cls, tournament: Tournament) -> dict[str, "BotMatches"]:
        """Those of every bot that plays in a tournament."""
        found = {bot: cls(bot, []) for bot in tournament.bots.values()}
        for match in tournament.current_matches:
            for bot in found.keys() & match.bots:
                found[bot].matches.append(match)
        return {bot.name: each for bot, each in found.items()}

    def games(self, store: Store, games: int | None = None, rounds: int = ROUNDS) -> list[ReviewedGame]:
        """So many stored `games`, or else enough for so many `rounds`, from all the matches alike."""
        chosen: list[ReviewedGame] = []
        so_far = 0
        for played in self._deal_by_deal(store):
            if len(chosen) == games or (not games and so_far >= rounds):
                break
            if own := rounds_played(played):
                chosen.append(played)
                so_far += own
        return chosen

    def review(self, store: Store, computer: Computer | None = None) -> BotReview | None:
        """The review for its page, from the cache. With a `computer`, it is worked out if that could say more."""
        if computer and (job := self.job(store)):
            return _read(_BOT, job.run_and_cache(store.folder, computer))
        review = _read(_BOT, cached_review(store.folder, self._key))
        # Some of its games may be under embargo, or may no longer count.
        return review if review and {match.id for match in self.matches}.issuperset(review.matches) else None

    def job(self, store: Store) -> Job | None:
        """The job that reviews it for its page. None unless that could say more than the cached review."""
        review = self.review(store)
        if review and review.rounds >= ROUNDS_FOR_A_PAGE:
            return None
        played = self.games(store, rounds=ROUNDS_FOR_A_PAGE)
        rounds = sum(map(rounds_played, played))
        has_more = rounds >= min(2 * review.rounds, ROUNDS_FOR_A_PAGE) if review else rounds
        return Job(self._key, played) if has_more else None

    @property
    def _key(self) -> str:
        """A version is known by its first match, which is the same under a masked name."""
        return f"{VERSION} {self.matches[0].id} {self.matches[0].bots.index(self.bot)}" if self.matches else ""

    def _deal_by_deal(self, store: Store) -> Iterator[ReviewedGame]:
        """In a ladder, the latest opponents are the nearest in strength, so they come first."""
        stored = cache(lambda match: sorted(store.games.numbers(match.id, range(match.games))))
        matches = self.matches[::-1]
        deal = 0
        while matches:
            for match in matches:
                seats = len(match.bots)
                for number in stored(match)[deal * seats : (deal + 1) * seats]:
                    game = store.games.find(game_id(match.id, number))
                    yield ReviewedGame(game, game.record.seating.index(match.bots.index(self.bot)))
            deal += 1
            matches = [match for match in matches if len(stored(match)) > deal * len(match.bots)]


def _read(kind: TypeAdapter[_Review], data: bytes | None) -> _Review | None:
    try:
        return kind.validate_json(data or b"")
    except ValidationError:
        return None
