"""Whether a cutoff may take effect. It may not while anything that came in time could still be left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from arena import times
from arena.bots.submissions import locked
from arena.model.entrant import HandIn, Span
from arena.store import Store
from arena.text import join_words
from arena.times import show_moment
from arena.tournament.clock_jumps import clock_jump, is_in_future, read_clock
from arena.tournament.file import Contest, Known


@dataclass(frozen=True)
class Evidence:
    """The state of the hand-ins at one moment. Gather it before the submissions folder is read.

    Whatever came by `as_of` is then either among the `waiting`, or in that folder.
    """

    as_of: datetime
    waiting: Sequence[HandIn]
    last_settled: int
    jump: Span | None

    @classmethod
    def gather(cls, store: Store, as_of: datetime | None = None) -> "Evidence":
        """The evidence as of a moment, which by default is now."""
        as_of = as_of or times.now()
        with locked(store.folder):  # `arena submit` holds it from taking the time until it has stored its bots
            last_settled = store.hand_ins.last_settled()
            return cls(as_of, store.hand_ins.waiting(), last_settled, clock_jump(store))

    def unchecked(self, cutoff: datetime, only: str | None = None) -> str | None:
        """A sentence on the hand-ins, or one entrant's, that came by a cutoff and have no verdict. None if all do."""
        names = {each.name for each in self.waiting if each.came_by(cutoff) and only in (None, each.name)}
        return f"What {join_words(sorted(names))} handed in on time has no verdict yet." if names else None

    def doubt(self, cutoff: datetime, versions: Mapping[str, Sequence[HandIn]]) -> str | None:
        """A sentence on why it is not known which of these entrants' versions came by a cutoff. None if it is."""
        if self.jump and self.jump.holds(cutoff):
            start, end = map(show_moment, self.jump)
            return f"The clock has jumped since the last run: the time may be {start} or {end}. Set it right."
        if names := [name for name, own in versions.items() if _is_in_doubt(own, cutoff)]:
            return (
                f"It is not known whether the files of {join_words(names)} came in time, since the folder was copied, "
                "its owner or permissions were changed, or the clock was wrong. If they did, say when with "
                "`arena run --received TIME` or `arena submit --received TIME`."
            )
        return None

    def trust_clock(self, store: Store, contest: Contest) -> None:
        """Go by the clock as it is from now on, unless it has jumped over one of the contest's deadlines."""
        if not (self.jump and any(self.jump.holds(end) for end in contest.deadlines)):
            store.facts.clock.set(read_clock())


def empty_folder(contest: Contest, known: Known) -> str | None:
    """A sentence on a submissions folder that has held bots and now holds nothing, as an unmounted disk's does."""
    folder = contest.submissions
    if folder and known.has_submissions and folder.is_dir() and not any(folder.iterdir()):
        return f"The submissions folder {folder} is empty. Mount or restore it."
    return None


def _is_in_doubt(versions: Sequence[HandIn], cutoff: datetime) -> bool:
    """Whether a version may be on either side of the cutoff, with none after it that surely came in time."""
    for version in reversed([each for each in versions if each.may_play]):
        if (version.doubt and version.doubt.holds(cutoff)) or (version.received and is_in_future(version.received)):
            return True
        if version.came_by(cutoff):
            return False
    return False
