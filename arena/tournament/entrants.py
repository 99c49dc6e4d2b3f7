"""Finding each entrant's versions: those that are stored, those handed in since, and the files as they are now."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from arena import times
from arena.bots import SnapshotStore
from arena.bots.history import arrival_time, receipts, replaced_files
from arena.bots.lock import locked
from arena.bots.recipes import credits_of
from arena.bots.snapshots import hash_of
from arena.errors import BotError
from arena.model.bot import Bot
from arena.model.tournament import Participant
from arena.model.version import Version
from arena.store import Store
from arena.tournament.file import Contest

_LONG_AGO = datetime.fromtimestamp(0, UTC)


class EntrantVersions:
    """The versions of a contest's bots. An entrant's files are read once, so a run sees one state of them.

    Nothing is stored until `save`. Without `snapshots`, as in a dry run, nothing is written at all.
    """

    def __init__(self, contest: Contest, store: Store, snapshots: SnapshotStore | None) -> None:
        self._contest = contest
        self._store = store
        self._snapshots = snapshots
        self._versions: dict[str, list[Version]] = {}
        self._unsaved: set[tuple[str, int]] = set()
        self._labels = store.entrants.labels()

    def versions(self, name: str) -> list[Version]:
        """An entrant's versions, oldest first."""
        if name not in self._versions:
            self._versions[name] = self._store.entrants.versions(name)
            if name in self._contest.bots:
                with locked(self._contest.submissions):
                    self._add_new_versions(name)
        return self._versions[name]

    def candidates(self, name: str, cutoff: datetime | None) -> list[Version]:
        """The versions that could play, best first: the latest received by the cutoff, then those known to work."""
        versions = [version for version in self.versions(name) if version.verdict != "refused"]
        if cutoff:
            timed = [version for version in versions if version.received and version.received <= cutoff]
            untimed = [version for version in versions if not version.received]
            versions = untimed + sorted(timed, key=lambda version: version.received or cutoff)
        return versions[-1:] + [version for version in reversed(versions[:-1]) if version.verdict == "accepted"]

    def participant(self, name: str, version: Version | None, before: Participant | None) -> Participant:
        """An entrant as entered with one version. `before` is how it was entered in the same tournament."""
        bot, source = version.bot if version else Bot(name, ""), self._contest.bots.get(name)
        credits = "", ""
        if before and before.bot == bot:
            credits = before.author, before.description
        elif self._snapshots and bot.hash and self._snapshots.has(bot.hash):
            credits = credits_of(self._snapshots.folder(bot.hash))
        hashes = {each.bot.hash for each in self.versions(name) if each.bot.hash and each.verdict != "refused"}
        submitted = max(len(hashes), 1 + len(replaced_files(source.path, name) if source else ()))
        number, house = version.number if version else 0, name in self._contest.house
        return Participant(bot, self._label(name), submitted, None, *credits, number, house)

    def record_check(self, version: Version, failure: str | None) -> None:
        """Note the result of a startup check. A version that has passed once stays accepted."""
        checked = replace(version, verdict="failed" if failure else "accepted", detail=failure or "")
        if version.verdict != "accepted" and checked != version:
            self._versions[version.bot.name][version.number - 1] = checked
            self._unsaved.add((version.bot.name, version.number))

    def restore_snapshot(self, bot: Bot) -> bool:
        """See that a bot's snapshot is intact, or write it again from its source. Says whether it now is."""
        snapshots, source = self._snapshots, self._contest.bots.get(bot.name)
        if not snapshots or snapshots.is_intact(bot.hash):
            return True
        for path in (source.path, *reversed(replaced_files(source.path, bot.name))) if source else ():
            with suppress(BotError):
                if snapshots.restore(bot.hash, path, skip=(self._contest.file, self._store.folder)):
                    return True
        return False

    def save(self) -> None:
        """Store every entrant of the contest, with their new versions and verdicts."""
        for name in self._contest.bots:
            changed = [version for version in self.versions(name) if (name, version.number) in self._unsaved]
            if changed or self._labels.get(name) != self._label(name):
                self._store.entrants.save(name, self._label(name), changed)
                self._labels[name] = self._label(name)
        self._unsaved.clear()

    def _label(self, name: str) -> str:
        return self._contest.labels.get(name, name) if name in self._contest.bots else self._labels.get(name, name)

    def _add_new_versions(self, name: str) -> None:
        source, versions = self._contest.bots[name], self._versions[name]
        stored = len(versions)
        versions += unstored_versions(source.path, Bot(name, "", source.run, source.build), versions)
        try:
            skip = self._contest.file, self._store.folder
            digest = self._snapshots.add(source.path, skip) if self._snapshots else hash_of(source.path, skip)
            failure = ""
        except BotError as error:
            digest, failure = "", str(error)
        bot = Bot(name, digest, source.run, source.build)
        latest = next((version for version in reversed(versions) if version.verdict != "refused"), None)
        if not latest or latest.bot != bot or (failure and failure != latest.detail):
            # A change that leaves no later time on the files, such as a new command, is received now.
            arrived = min(arrival_time(source.path), times.now())
            is_later = not latest or (latest.bot.hash != digest and arrived > (latest.received or _LONG_AGO))
            received = arrived if is_later else times.now()
            versions.append(Version(bot, len(versions) + 1, received, "failed" if failure else "unchecked", failure))
        self._unsaved.update((name, version.number) for version in versions[stored:])


def unstored_versions(path: Path, bot: Bot, stored: list[Version]) -> list[Version]:
    """The versions that `arena submit` has taken in for the bot at `path` since these were stored."""
    known = {(version.received, version.bot.hash) for version in stored}
    new = [receipt for receipt in receipts(path, bot.name) if (receipt.received, receipt.hash) not in known]
    return [
        Version(
            replace(bot, hash=receipt.hash), number, receipt.received, receipt.verdict, receipt.detail, receipt.late
        )
        for number, receipt in enumerate(new, start=len(stored) + 1)
    ]
