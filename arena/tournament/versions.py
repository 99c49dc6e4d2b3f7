"""Each entrant's versions during a run, and which of them may play under a cutoff."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from arena.bots import SnapshotStore
from arena.bots.blame import blaming_the_files
from arena.bots.bot_file import credits_of
from arena.bots.build import Builder
from arena.bots.shared_files import bytes_held
from arena.bots.submissions import replaced_files
from arena.errors import BotError
from arena.model.bot import Bot
from arena.model.entrant import HandIn
from arena.model.tournament import Participant
from arena.store import Store
from arena.tournament.file import Contest


def candidates(hand_ins: Sequence[HandIn], cutoff: datetime | None) -> list[HandIn]:
    """The versions that could play, best first: the latest received by the cutoff, then those known to work."""
    in_time = [hand_in for hand_in in hand_ins if hand_in.may_play and hand_in.came_by(cutoff)]
    if not in_time:
        return []
    if cutoff:  # go by the time of receipt, with any versions that have no time first
        in_time.sort(key=lambda version: (bool(version.received), version.received or cutoff))
    *earlier, latest = in_time
    fallbacks = [version for version in reversed(earlier) if version.verdict == "accepted"]
    return [latest, *fallbacks]


def note_disk_use(store: Store, hand_in: HandIn) -> None:
    """Store how much of the disk a hand-in takes: as it came, unpacked and built."""
    builder = Builder(store.folder)
    digest = hand_in.bot.hash
    folders = set()
    if hand_in.via == "uploaded":
        folders.add(store.folder / hand_in.folder)
    # A snapshot and its builds are charged only to the entrant's first hand-in that has those files.
    with_same_files = [other for other in store.hand_ins.of(hand_in.name) if other.bot.hash == digest]
    if digest and with_same_files[0].id == hand_in.id:
        folders.add(builder.snapshots.folder(digest))
        folders.update(builder.builds.glob(f"{digest}-*"))
    store.hand_ins.update(hand_in, disk_bytes=sum(bytes_held(folder) for folder in folders))


class EntrantVersions:
    """The stored versions of a contest's bots. Each entrant's are read once, so they do not change during a run."""

    def __init__(self, contest: Contest, store: Store, snapshots: SnapshotStore | None) -> None:
        self._contest = contest
        self._store = store
        self._snapshots = snapshots
        self._versions: dict[str, list[HandIn]] = {}
        self._labels = store.entrants.labels()
        self.retired = {name for name, entrant in store.entrants.all().items() if entrant.is_retired}

    def of(self, name: str) -> list[HandIn]:
        """An entrant's versions, oldest first."""
        if name not in self._versions:
            self._versions[name] = self._store.hand_ins.versions(name)
        return self._versions[name]

    def latest(self, name: str) -> Bot | None:
        """An entrant's latest version that was not refused."""
        versions = candidates(self.of(name), cutoff=None)
        return versions[0].bot if versions else None

    def repeats_earlier(self, version: HandIn) -> bool:
        """Whether a version has the files and commands of an earlier one."""
        earlier = (other for other in self.of(version.name) if other.may_play and other.id < version.id)
        return any(other.bot == version.bot for other in earlier)

    def participant(self, name: str, version: HandIn | None, before: Participant | None) -> Participant:
        """An entrant as entered with one version. `before` is how it was entered in the same tournament."""
        bot = version.bot if version else Bot(name, "")
        author, description = self._credits(bot, before)
        source = self._contest.bots.get(name)
        hashes = {stored.bot.hash for stored in self.of(name) if stored.bot.hash and stored.may_play}
        replaced = replaced_files(source.path, name) if source else ()  # in the submissions folder's history
        return Participant(
            bot,
            self._labels.get(name, name),
            submissions=max(len(hashes), 1 + len(replaced)),
            author=author,
            description=description,
            version=version.number if version else 0,
            house=name in self._contest.house,
        )

    def record_check(self, version: HandIn, failure: str | None) -> None:
        """Store the result of a startup check. A version that has passed once stays accepted."""
        versions = self.of(version.name)
        place = [stored.id for stored in versions].index(version.id)
        verdict = "failed" if failure else "accepted"
        if versions[place].verdict != "accepted":
            versions[place] = self._store.hand_ins.update(version, verdict=verdict, detail=failure or "")

    def restore_snapshot(self, bot: Bot) -> bool:
        """See that a bot's snapshot is intact, or write it again from its source. Returns whether it is intact now."""
        snapshots = self._snapshots
        if not snapshots or snapshots.is_intact(bot.hash):
            return True
        for path in self._possible_sources(bot):
            with suppress(BotError):
                if snapshots.restore(bot.hash, path, skip=(self._contest.file, self._store.folder)):
                    return True
        return False

    def _possible_sources(self, bot: Bot) -> list[Path]:
        """Where a bot's files may still be: in place, in the submissions folder's history, or among the uploads."""
        paths = []
        if source := self._contest.bots.get(bot.name):
            paths.append(source.path)
            paths.extend(reversed(replaced_files(source.path, bot.name)))
        for version in self.of(bot.name):
            if version.via == "uploaded" and version.bot.hash == bot.hash:
                paths.append(self._store.folder / version.folder)
        return paths

    def _credits(self, bot: Bot, before: Participant | None) -> tuple[str, str]:
        """A bot's author and description. They are read from its snapshot, unless `before` has the same version."""
        if before and before.bot.as_handed_in == bot:
            return before.author, before.description
        if self._snapshots and bot.hash and self._snapshots.has(bot.hash):
            with suppress(BotError), blaming_the_files():  # its startup check will say what is wrong
                return credits_of(self._snapshots.folder(bot.hash))
        return "", ""
