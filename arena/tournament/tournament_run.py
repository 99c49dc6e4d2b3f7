"""One tournament during a run: finding the games that it lacks, and storing them as they come."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from arena.model.bot import Bot
from arena.model.match import Batch
from arena.model.record import Record, streaks_after
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store
from arena.tournament.batches import UnfinishedMatch, batch_of, blocks, rotations
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.tournament.rulings import Rulings
from arena.tournament.startup_checks import StartupChecks


class TournamentRun:
    """Schedules as much of a tournament as its stored results decide, and hands out the matches that lack games.

    It writes nothing until `save`. Each bot is checked just before it first plays. One that cannot start is `held`:
    its games are left unplayed, since a forfeit would be permanent and the host may be to blame.
    """

    def __init__(
        self,
        store: Store,
        rulings: Rulings,
        tournament: Tournament,
        before: Tournament | None,
        file: str,
        checks: StartupChecks,
        warn: Callable[[str], object],
    ) -> None:
        self.tournament = tournament
        self.format = format_of(tournament)
        self.progress = StoredProgress(store, tournament)
        self.paces = self.progress.paces
        self.played = 0
        house = (participant.bot.name for participant in tournament.participants if participant.house)
        self.fixed_opponents = {*house, *tournament.settings.against}  # the bots that are no entrant's
        self._store = store
        self._rulings = rulings
        self._file = file
        self._checks = checks
        self._warn = warn
        self._unfinished: set[UnfinishedMatch] = set()
        self._new_matches: list[UnfinishedMatch] = []
        self._examined = 0  # how many matches of the schedule have had their stored games counted
        self._stored_before = 0  # the games that those matches had then
        self._has_news = False  # whether games were stored or a bot was held since the last `advance`

        tournament.schedule_key = self.format.schedule_key()
        self._saved_schedule = self._schedule_to_continue(before)
        tournament.schedule = list(self._saved_schedule)
        tournament.byes = []
        tournament.planned_matches = len(tournament.schedule)
        if before:
            self.paces.read_stored(store, before, tournament.bots.values())
        self.progress.count_stored(tournament.schedule)  # in one go, before the format asks match by match
        self._extend_schedule()

    def _schedule_to_continue(self, before: Tournament | None) -> list[ScheduledMatch]:
        """The stored schedule, if the format keeps one as a ladder does. Other formats schedule from the start."""
        key = self.tournament.schedule_key
        if not key:
            return []
        if before and before.schedule_key == key:
            return before.schedule
        return self._store.schedule(self.tournament)

    @property
    def missing(self) -> int:
        """How many games are still to be played, including those that are not yet scheduled."""
        return self._planned - self._stored_before - self.played

    @property
    def is_complete(self) -> bool:
        """Whether the tournament has a field that can play, and every game is stored."""
        return not self.missing and not self.format.shortfall()

    @property
    def has_failed(self) -> bool:
        """Whether too few bots work for the tournament to be completed. Ask only when nothing more can be played."""
        shortfall = self.format.shortfall()
        return shortfall.is_failure if shortfall else bool(self.missing)

    def save(self) -> None:
        """Store the tournament with its schedule so far. Raises OverruledError."""
        self.tournament.note_progress(is_complete=bool(self.tournament.schedule) and not self.missing)
        with self._rulings.transaction():
            self._store.save(self.tournament, self._file, self._saved_schedule)
        self._saved_schedule = list(self.tournament.schedule)

    @property
    def can_advance(self) -> bool:
        """Whether anything has happened that may let the format schedule more."""
        return self._has_news and self.format.is_adaptive and bool(self.missing)

    def advance(self) -> None:
        """Schedule more matches and save them, if every unfinished match has a slow or held bot in it."""
        if not self.can_advance:
            return
        self._has_news = False
        slow_or_held = self.progress.held.keys() | self.progress.slow_bots()
        must_wait = any(slow_or_held.isdisjoint(match.scheduled.bots) for match in self._unfinished)
        if not must_wait:
            self._extend_schedule()
            self.save()

    def take_new_matches(self) -> list[UnfinishedMatch]:
        """The matches that lack games and have not been taken before, in the order of the schedule."""
        taken = self._new_matches
        self._new_matches = []
        return taken

    def is_deciding(self, match: UnfinishedMatch) -> bool:
        """Whether a match's games are those that count after a deadline or a freeze."""
        tournament = self.tournament
        if not tournament.frozen:
            return False
        if not tournament.frozen.open_extensions:
            return True
        return not any(tournament.is_practice(name) for name in match.scheduled.names)

    def batch_seconds(self, match: UnfinishedMatch) -> float:
        """How long the slowest bot of a match should take for one batch."""
        return max(self.paces.seconds(bot, match.games_per_batch) for bot in match.scheduled.bots)

    def can_play(self, match: UnfinishedMatch) -> bool:
        """Whether a match's bots can start. Any that cannot is held, with a warning. Raises UncheckedError.

        A disqualified bot is not checked, so it cannot keep a match waiting.
        """
        tournament = self.tournament
        if self._has_held_bot(match):
            return False
        bots = [bot for bot in match.scheduled.bots if bot.name not in tournament.disqualified]
        failures = self._checks.failures(bots, tournament.settings)
        way_out = "go on without it by `arena disqualify`" if tournament.frozen else "take it out of the contest"
        for bot, reason in failures.items():
            first_line = reason.partition("\n")[0]
            self._warn(
                f"{bot.name} is in {tournament.name} but cannot start now, so the games that it lacks must wait. "
                f"Mend the cause, or {way_out}. {first_line}"
            )
            self.hold(bot, reason)
        for bot in bots:
            self.paces.note_startup(bot, self._checks.startup_seconds(bot, tournament.settings))
        return not failures

    def hold(self, bot: Bot, reason: str) -> None:
        """Leave a bot's games unplayed for the rest of this run."""
        self.progress.held[bot] = reason
        self._has_news = True

    def store_games(self, match: UnfinishedMatch, records: Sequence[Record]) -> None:
        """Store games that have been played. Raises OverruledError."""
        if not records or self._has_held_bot(match):  # a ladder may have stopped that match where it was
            return
        with self._store.transaction():
            if self._rulings.have_changed:
                return  # the jury may have closed the tournament. If not, the next plan has these games again.
            self._store.games.add(match.scheduled.id, records)
            self.played += len(records)
            self.paces.note_games(match.scheduled, records)
            match.stored += len(records)
            if match.stored >= match.scheduled.games:
                self._unfinished.discard(match)
            self._has_news = True
            if not self.missing:
                if self.format.eliminates:  # a tie in a knockout's last match must not pass for the end
                    self._extend_schedule()
                self.save()

    def _has_held_bot(self, match: UnfinishedMatch) -> bool:
        return not self.progress.held.keys().isdisjoint(match.scheduled.bots)

    def _extend_schedule(self) -> None:
        """Let the format add the matches that it can, and note which of the added ones lack games."""
        if not self.format.shortfall():
            self.format.extend(self.progress)
        added = self.tournament.schedule[self._examined :]
        self._examined += len(added)
        for match, stored in zip(added, self.progress.count_stored(added), strict=True):
            self._stored_before += stored
            if stored < match.planned_games:
                missing_batches = partial(self._missing_batches, match, has_games=stored > 0)
                unfinished = UnfinishedMatch(match, stored, missing_batches)
                self._unfinished.add(unfinished)
                self._new_matches.append(unfinished)
        self._planned = self.tournament.planned_games

    def _missing_batches(self, scheduled: ScheduledMatch, has_games: bool) -> Iterator[Batch]:
        """Yield a batch for each rotation of each block that lacks games."""
        settings = self.tournament.settings
        games = self._store.games
        match = self.format.factory.match(scheduled.bots, scheduled.meeting)
        for block in blocks(scheduled.games, settings.seats):
            stored = games.numbers(scheduled.id, block) if has_games else set()
            for rotation in rotations(block, settings.seats):
                missing = [number for number in rotation if number not in stored]
                if not missing:
                    continue
                # A batch that is resumed takes over the bots' streaks from its games before the first missing one.
                earlier_numbers = rotation[: rotation.index(missing[0])]
                earlier_records = games.records(scheduled.id, earlier_numbers) if stored else ()
                streaks = streaks_after((0,) * settings.seats, earlier_records)
                batch = batch_of(match, settings, missing, streaks)
                yield replace(batch, may_stop_early=self.format.may_split_batches)
