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
    waiting: Sequence[HandIn]  # the hand-ins that have no verdict yet
    last_settled: int  # every hand-in up to this id has its verdict
    jump: Span | None  # what the clock has jumped over since a run last trusted it

    @classmethod
    def gather(cls, store: Store, as_of: datetime | None = None) -> "Evidence":
        """The evidence as of a moment, which by default is now."""
        as_of = as_of or times.now()
        with locked(store.folder):  # `arena submit` holds it from taking the time until it has stored its bots
            last_settled = store.hand_ins.last_settled()
            return cls(as_of, store.hand_ins.waiting(), last_settled, clock_jump(store))

    def missing_verdicts(self, cutoff: datetime, only: str | None = None) -> str | None:
        """A sentence on who, or `only` one entrant, has a hand-in that came by a cutoff and has no verdict; or None."""
        names = {hand_in.name for hand_in in self.waiting if hand_in.came_by(cutoff)}
        if only is not None:
            names &= {only}
        if not names:
            return None
        return f"What {join_words(sorted(names))} handed in on time has no verdict yet."

    def doubt(self, cutoff: datetime, versions: Mapping[str, Sequence[HandIn]]) -> str | None:
        """A sentence on why it is not known which of these entrants' versions came by a cutoff, or else None."""
        if self.jump and self.jump.holds(cutoff):
            start, end = map(show_moment, self.jump)
            return f"The clock has jumped since the last run: the time may be {start} or {end}. Set it right."
        if names := [name for name in versions if _is_in_doubt(versions[name], cutoff)]:
            return (
                f"It is not known whether the files of {join_words(names)} came in time, since the folder was copied, "
                "its owner or permissions were changed, or the clock was wrong. If they did, say when with "
                "`arena run --received TIME` or `arena submit --received TIME`."
            )
        return None

    def trust_clock(self, store: Store, contest: Contest) -> None:
        """Go by the clock as it is from now on, unless it has jumped over one of the contest's deadlines."""
        has_jumped_over_deadline = self.jump and any(self.jump.holds(deadline) for deadline in contest.deadlines)
        if not has_jumped_over_deadline:
            store.facts.clock.set(read_clock())


def empty_folder_problem(contest: Contest, known: Known) -> str | None:
    """A sentence if the submissions folder has held bots and is now empty, as when its disk is not mounted."""
    folder = contest.submissions
    if folder and known.has_submissions and folder.is_dir() and not any(folder.iterdir()):
        return f"The submissions folder {folder} is empty. Mount or restore it."
    return None


def _is_in_doubt(versions: Sequence[HandIn], cutoff: datetime) -> bool:
    """Whether a version may be on either side of the cutoff, with none after it that surely came in time."""
    for version in reversed(versions):
        if not version.may_play:
            continue
        if version.doubt and version.doubt.holds(cutoff):
            return True
        if version.received and is_in_future(version.received):
            return True
        if version.came_by(cutoff):
            return False
    return False
