"""Admitting bots: a snapshot of each, then an audition under the tournament's rules and limits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import methodcaller
from pathlib import Path

from arena.bundles import Shelf
from arena.bundles.history import earlier_versions
from arena.bundles.recipes import credits_of
from arena.config import Contest
from arena.errors import BotError
from arena.model.bot import Bot
from arena.model.limits import Limits
from arena.model.tournament import Entrant, Tournament
from arena.sandbox.policy import Offer
from arena.store import Store
from arena.uno.rules import Rules
from arena.workers.dispatch import Dispatcher


def offer_for(contest: Contest, *private: Path) -> Offer:
    """What a contest's bots may read, and what they must not: the contest's own files, and `private`."""
    folder = {contest.file.parent} - {*contest.read, Path("/")}
    sources = [bot.path for bot in contest.bots.values()]
    hidden = [contest.file, *folder, *sources, *filter(None, [contest.submissions]), *private]
    return Offer(contest.python, contest.read, tuple(hidden))


class Roll:
    """The contest's bots. Each is snapshotted once, when it is first wanted, so a run sees one version of it."""

    def __init__(self, contest: Contest, shelf: Shelf, store: Store) -> None:
        self._contest = contest
        self._shelf = shelf
        self._store = store
        self._entrants: dict[str, Entrant] = {}

    def entrants(self, names: Iterable[str]) -> tuple[Entrant, ...]:
        """These bots, in order of name. One whose files are refused is excluded."""
        wanted = sorted(set(names))
        for name in wanted:
            if name not in self._entrants:
                self._entrants[name] = self._enter(name)
        return tuple(self._entrants[name] for name in wanted)

    def _enter(self, name: str) -> Entrant:
        contest = self._contest
        label = contest.labels.get(name, name)
        if not (submission := contest.bots.get(name)):
            return Entrant(Bot(name, ""), label, excluded="It is no longer in the tournament file.")
        try:
            digest = self._shelf.add(submission.path, skip=(contest.file, self._store.folder))
        except BotError as error:
            return Entrant(Bot(name, ""), label, excluded=str(error))
        bot = Bot(name, digest, submission.run, submission.build)
        submitted = 1 + len(earlier_versions(submission.path.parent, name))
        versions = max(submitted, len(self._store.versions(name) | {digest}))
        return Entrant(bot, label, versions, None, *credits_of(self._shelf.folder(digest)))


def admit(dispatcher: Dispatcher, tournaments: Sequence[Tournament]) -> None:
    """Exclude from each tournament the bots that cannot build or answer `hello`."""

    def terms(tournament: Tournament, bot: Bot) -> tuple[Bot, Rules, Limits]:
        return replace(bot, name=""), tournament.settings.rules, tournament.settings.limits  # copies share an audition

    auditions = [terms(tournament, bot) for tournament in tournaments for bot in tournament.bots.values()]
    refusals = dict(dispatcher.errands({each: methodcaller("audition", *each) for each in auditions}))
    for tournament in tournaments:
        tournament.entrants = tuple(
            replace(entrant, excluded=entrant.excluded or refusals[terms(tournament, entrant.bot)])
            for entrant in tournament.entrants
        )


def readmit(tournament: Tournament, store: Store, warn: Callable[[str], object]) -> None:
    """Keep in the field a bot that has games in it. By failing to start once, it could otherwise withdraw them."""
    before = store.tournament(tournament.name)
    if not before or _conditions(before) != _conditions(tournament):
        return
    entrants = list(tournament.entrants)
    for place, entrant in enumerate(entrants):
        name = entrant.bot.name
        if entrant.excluded and before.bots.get(name) == entrant.bot:
            matches = (slot.match_id for slot in before.schedule if name in slot.table)
            if any(store.games.count(match, before.settings.games) for match in matches):
                reason = entrant.excluded.partition("\n")[0]
                warn(f"{name} has played in {tournament.name}, so it stays in, although it fails now. {reason}")
                entrants[place] = replace(entrant, excluded=None)
    tournament.entrants = tuple(entrants)


def _conditions(tournament: Tournament) -> object:
    return tournament.seed, tournament.level, tournament.settings.rules, tournament.settings.limits
