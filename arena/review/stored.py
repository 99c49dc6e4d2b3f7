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
from arena.review.bot import BotReview, ReviewedGame, review_bot, rounds_to_review
from arena.review.game import GameReview, review_game
from arena.store import Store
from arena.store.caches import cache_review, cached_review
from arena.workers.computing import Computer

VERSION = 1
"""Raise this number whenever a change makes reviews come out differently, so that cached reviews are dropped."""

ROUNDS = 600
"""How many rounds a review takes by default: about 40 games to 500 at two seats."""
ROUNDS_FOR_A_PAGE = 300

_GAME_REVIEW = TypeAdapter(GameReview)
_BOT_REVIEW = TypeAdapter(BotReview)
_Review = TypeVar("_Review")


class Job(NamedTuple):
    """A review to work out, and the key under which it is cached."""

    key: str
    subject: StoredGame | list[ReviewedGame]

    def run(self, computer: Computer) -> bytes:
        """Work the review out, and return it as the JSON that is cached."""
        if isinstance(self.subject, StoredGame):
            return _GAME_REVIEW.dump_json(review_game(self.subject, computer))
        return _BOT_REVIEW.dump_json(review_bot(self.subject, computer))

    def run_and_cache(self, results: Path, computer: Computer) -> bytes:
        """Work the review out, cache it in a results folder if possible, and return its JSON."""
        data = self.run(computer)
        cache_review(results, self.key, data)
        return data


def game_job(game: StoredGame) -> Job:
    """The job that reviews a game. Its key comes from the cards and the moves, so a rejudged game has another."""
    record = game.record
    content = repr((VERSION, game.rules, len(game.bots), record.absent, record.key, record.moves))
    return Job(hashlib.sha256(content.encode()).hexdigest(), game)


def game_review(results: Path, game: StoredGame, computer: Computer | None = None) -> GameReview | None:
    """A game's review from the cache. With a `computer`, a review that is not cached is worked out."""
    job = game_job(game)
    cached = read_game_review(cached_review(results, job.key))
    if computer and not cached:
        return read_game_review(job.run_and_cache(results, computer))
    return cached


def read_game_review(data: bytes | None) -> GameReview | None:
    """Parse the JSON of a game's review. None if it is missing or damaged."""
    return _parse(_GAME_REVIEW, data)


class BotMatches(NamedTuple):
    """A bot's current version in one tournament, with its matches there."""

    bot: Bot
    matches: list[ScheduledMatch]

    @classmethod
    def by_name(cls, tournament: Tournament) -> dict[str, "BotMatches"]:
        """The matches of every bot that plays in a tournament, by the bot's name."""
        by_bot = {bot: cls(bot, []) for bot in tournament.bots.values()}
        for match in tournament.current_matches:
            for bot in by_bot.keys() & match.bots:
                by_bot[bot].matches.append(match)
        return {bot.name: bot_matches for bot, bot_matches in by_bot.items()}

    def games(self, store: Store, games: int | None = None, rounds: int = ROUNDS) -> list[ReviewedGame]:
        """Choose stored games to review, evenly from all the matches. Games in which the bot never moved are skipped.

        `games` says how many to choose. Without it, enough are chosen to make up `rounds` rounds.
        """
        chosen: list[ReviewedGame] = []
        rounds_so_far = 0
        for played in self._games_deal_by_deal(store):
            has_enough_rounds = not games and rounds_so_far >= rounds
            if len(chosen) == games or has_enough_rounds:
                break
            if rounds_in_game := rounds_to_review(played):
                chosen.append(played)
                rounds_so_far += rounds_in_game
        return chosen

    def review(self, store: Store, computer: Computer | None = None) -> BotReview | None:
        """The review for the bot's page, from the cache. With a `computer`, any `job` that is due is run instead."""
        if computer and (job := self.job(store)):
            return _parse(_BOT_REVIEW, job.run_and_cache(store.folder, computer))
        cached = _parse(_BOT_REVIEW, cached_review(store.folder, self._cache_key))
        # Some of the cached review's games may be under embargo, or may no longer count.
        match_ids = {match.id for match in self.matches}
        if cached and match_ids.issuperset(cached.matches):
            return cached
        return None

    def job(self, store: Store) -> Job | None:
        """The job that reviews the bot for its page. None unless there are enough rounds to improve on the cache."""
        cached = self.review(store)
        if cached and cached.rounds >= ROUNDS_FOR_A_PAGE:
            return None
        played = self.games(store, rounds=ROUNDS_FOR_A_PAGE)
        rounds = sum(map(rounds_to_review, played))
        rounds_needed = min(2 * cached.rounds, ROUNDS_FOR_A_PAGE) if cached else 1
        if rounds < rounds_needed:
            return None
        return Job(self._cache_key, played)

    @property
    def _cache_key(self) -> str:
        """The key of the bot's review. It comes from the first match, which is the same under a masked name."""
        if not self.matches:
            return ""
        first_match = self.matches[0]
        return f"{VERSION} {first_match.id} {first_match.bots.index(self.bot)}"

    def _games_deal_by_deal(self, store: Store) -> Iterator[ReviewedGame]:
        """Yield the games of every match's first deal, then of every match's second deal, and so on."""

        @cache
        def stored_numbers(match: ScheduledMatch) -> list[int]:
            return sorted(store.games.numbers(match.id, range(match.games)))

        # In a ladder, the latest opponents are the nearest in strength, so they come first.
        matches = self.matches[::-1]
        deal = 0
        while matches:
            for match in matches:
                seats = len(match.bots)
                for number in stored_numbers(match)[deal * seats : (deal + 1) * seats]:
                    game = store.games.find(game_id(match.id, number))
                    seat = game.record.seating.index(match.bots.index(self.bot))
                    yield ReviewedGame(game, seat)
            deal += 1
            matches = [match for match in matches if len(stored_numbers(match)) > deal * len(match.bots)]


def _parse(adapter: TypeAdapter[_Review], data: bytes | None) -> _Review | None:
    try:
        return adapter.validate_json(data or b"")
    except ValidationError:
        return None
