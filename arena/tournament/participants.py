"""Admitting bots: a snapshot of each, then a startup check under the tournament's rules and limits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import methodcaller
from pathlib import Path

from arena.bots import SnapshotStore
from arena.bots.recipes import credits_of
from arena.bots.submissions import earlier_versions
from arena.errors import BotError
from arena.model.bot import Bot
from arena.model.settings import Limits
from arena.model.tournament import Participant, Tournament
from arena.sandbox.policy import SandboxConfig
from arena.store import Store
from arena.tournament.file import Contest
from arena.uno.rules import Rules
from arena.workers.dispatch import Dispatcher


def sandbox_config(contest: Contest, *private: Path) -> SandboxConfig:
    """What a contest's bots may read, and what they must not: the contest's own files, and `private`."""
    folder = {contest.file.parent} - {*contest.read, Path("/")}
    sources = [bot.path for bot in contest.bots.values()]
    hidden = [contest.file, *folder, *sources, *filter(None, [contest.submissions]), *private]
    return SandboxConfig(contest.python, contest.read, tuple(hidden))


class Participants:
    """The contest's bots. Each is snapshotted once, when it is first wanted, so a run sees one version of it."""

    def __init__(self, contest: Contest, snapshots: SnapshotStore, store: Store) -> None:
        self._contest = contest
        self._shelf = snapshots
        self._store = store
        self._entrants: dict[str, Participant] = {}

    def participants(self, names: Iterable[str]) -> tuple[Participant, ...]:
        """These bots, in order of name. One whose files are refused is excluded."""
        wanted = sorted(set(names))
        for name in wanted:
            if name not in self._entrants:
                self._entrants[name] = self._enter(name)
        return tuple(self._entrants[name] for name in wanted)

    def _enter(self, name: str) -> Participant:
        contest = self._contest
        label = contest.labels.get(name, name)
        if not (submission := contest.bots.get(name)):
            return Participant(Bot(name, ""), label, excluded="It is no longer in the tournament file.")
        try:
            digest = self._shelf.add(submission.path, skip=(contest.file, self._store.folder))
        except BotError as error:
            return Participant(Bot(name, ""), label, excluded=str(error))
        bot = Bot(name, digest, submission.run, submission.build)
        submitted = 1 + len(earlier_versions(submission.path.parent, name))
        versions = max(submitted, len(self._store.versions(name) | {digest}))
        return Participant(bot, label, versions, None, *credits_of(self._shelf.folder(digest)))


def admit(dispatcher: Dispatcher, tournaments: Sequence[Tournament]) -> None:
    """Exclude from each tournament the bots that cannot build or answer `hello`."""

    def terms(tournament: Tournament, bot: Bot) -> tuple[Bot, Rules, Limits]:
        return replace(bot, name=""), tournament.settings.rules, tournament.settings.limits  # copies share a check

    startup_checks = [terms(tournament, bot) for tournament in tournaments for bot in tournament.bots.values()]
    refusals = dict(dispatcher.run_calls({each: methodcaller("startup_check", *each) for each in startup_checks}))
    for tournament in tournaments:
        tournament.participants = tuple(
            replace(participant, excluded=participant.excluded or refusals[terms(tournament, participant.bot)])
            for participant in tournament.participants
        )


def hold_over(tournament: Tournament, store: Store) -> dict[str, str]:
    """Keep in the field the bots that fail now but have games in it. Returns why each fails.

    Excluding one would let it withdraw its losses. Forfeits would be for good, though the host may be to blame.
    """
    held = {
        participant.bot.name: participant.excluded
        for participant in tournament.participants
        if participant.excluded and store.has_played(participant.bot, tournament.settings)
    }
    tournament.participants = tuple(
        replace(participant, excluded=None) if participant.bot.name in held else participant
        for participant in tournament.participants
    )
    return held
