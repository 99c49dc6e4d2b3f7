"""Each entrant's versions during a run, and which of them may play under a cutoff."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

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
    versions = [each for each in hand_ins if each.may_play and each.came_by(cutoff)]
    if cutoff:
        versions.sort(key=lambda version: (bool(version.received), version.received or cutoff))
    return versions[-1:] + [version for version in reversed(versions[:-1]) if version.verdict == "accepted"]


def note_disk_use(store: Store, hand_in: HandIn) -> None:
    """Store how much of the disk a hand-in takes: as it came, unpacked and built."""
    builder = Builder(store.folder)
    folders = {store.folder / hand_in.folder} if hand_in.via == "uploaded" else set()
    same = [each for each in store.hand_ins.of(hand_in.name) if each.bot.hash == hand_in.bot.hash]
    if hand_in.bot.hash and same[0].id == hand_in.id:
        folders |= {builder.snapshots.folder(hand_in.bot.hash), *builder.builds.glob(f"{hand_in.bot.hash}-*")}
    store.hand_ins.update(hand_in, disk_bytes=sum(map(bytes_held, folders)))


class EntrantVersions:
    """The stored versions of a contest's bots. An entrant's are read once, so a run sees one state of them."""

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
        return next((version.bot for version in candidates(self.of(name), None)), None)

    def is_return(self, version: HandIn) -> bool:
        """Whether a version has the files and commands of an earlier one."""
        return any(each.may_play and each.id < version.id and each.bot == version.bot for each in self.of(version.name))

    def participant(self, name: str, version: HandIn | None, before: Participant | None) -> Participant:
        """An entrant as entered with one version. `before` is how it was entered in the same tournament."""
        bot = version.bot if version else Bot(name, "")
        author, description = self._credits(bot, before)
        source = self._contest.bots.get(name)
        hashes = {each.bot.hash for each in self.of(name) if each.bot.hash and each.may_play}
        return Participant(
            bot,
            self._labels.get(name, name),
            submissions=max(len(hashes), 1 + len(replaced_files(source.path, name) if source else ())),
            author=author,
            description=description,
            version=version.number if version else 0,
            house=name in self._contest.house,
        )

    def record_check(self, version: HandIn, failure: str | None) -> None:
        """Store the result of a startup check. A version that has passed once stays accepted."""
        versions = self.of(version.name)
        place = [each.id for each in versions].index(version.id)
        verdict = "failed" if failure else "accepted"
        if versions[place].verdict != "accepted":
            versions[place] = self._store.hand_ins.update(version, verdict=verdict, detail=failure or "")

    def restore_snapshot(self, bot: Bot) -> bool:
        """See that a bot's snapshot is intact, or write it again from its source. Says whether it now is."""
        snapshots = self._snapshots
        if not snapshots or snapshots.is_intact(bot.hash):
            return True
        source = self._contest.bots.get(bot.name)
        submitted = (source.path, *reversed(replaced_files(source.path, bot.name))) if source else ()
        same = (each for each in self.of(bot.name) if each.bot.hash == bot.hash and each.via == "uploaded")
        for path in (*submitted, *(self._store.folder / each.folder for each in same)):
            with suppress(BotError):
                if snapshots.restore(bot.hash, path, skip=(self._contest.file, self._store.folder)):
                    return True
        return False

    def _credits(self, bot: Bot, before: Participant | None) -> tuple[str, str]:
        if before and before.bot.as_handed_in == bot:
            return before.author, before.description
        if self._snapshots and bot.hash and self._snapshots.has(bot.hash):
            with suppress(BotError), blaming_the_files():  # its startup check will say what is wrong
                return credits_of(self._snapshots.folder(bot.hash))
        return "", ""
