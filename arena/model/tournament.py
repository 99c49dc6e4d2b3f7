"""A tournament as it is stored: its settings, its field, its schedule so far, and the acts of its jury."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

from arena.model.bot import Bot
from arena.model.settings import SandboxLevel, Settings
from arena.model.status import Event, Status, status_after

DISQUALIFIED = "It is disqualified."


@dataclass(frozen=True, slots=True)
class Participant:
    """A version of a bot that is entered in one tournament. If its files were refused, its hash is empty."""

    bot: Bot
    label: str
    submissions: int = 1  # how many versions of it have been handed in
    excluded: str | None = None  # why it cannot play
    author: str = ""
    description: str = ""
    version: int = 0  # its number; 0 if the entrant has none that could be entered
    house: bool = False  # it plays and is rated, but takes no rank
    qualified: int = 0  # its place among those that came from a qualifier, counted from 1


@dataclass(frozen=True, slots=True)
class Freeze:
    """What a frozen tournament keeps."""

    at: datetime  # a version received later does not play, unless its entrant has an extension
    field: tuple[Participant, ...]  # as it was before any disqualified qualifier was replaced
    open_extensions: tuple[str, ...] = ()  # the entrants whose extension had not ended at the latest run
    deal_set: str = ""  # the deal set of its deciding games; empty if it was frozen with the games that it had


@dataclass(frozen=True, slots=True)
class FreezeOrder:
    """The jury's order to freeze a tournament. The scheduler treats the order as a deadline at that moment."""

    at: datetime
    reason: str


class ScheduledMatch(NamedTuple):
    """A match in a tournament's schedule."""

    id: str
    bots: tuple[Bot, ...]
    games: int
    meeting: int = 0  # how often these bots have met before
    pairing_round: int | None = None  # the round of a Swiss or a knockout, counted from 1
    extra: bool = False  # it is played to settle a ladder's ranks, or a tie in a knockout
    stopped_after: int | None = None  # in a ladder, the games that it had when one of its bots left

    @property
    def planned_games(self) -> int:
        return self.games if self.stopped_after is None else self.stopped_after

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(bot.name for bot in self.bots)


@dataclass(slots=True)
class Tournament:
    """A tournament's settings, seed, field and schedule. It has no participants while it waits for a qualifier."""

    settings: Settings
    seed: str = field(repr=False)
    level: SandboxLevel
    participants: tuple[Participant, ...] = ()
    schedule: list[ScheduledMatch] = field(default_factory=list)
    byes: list[tuple[str, ...]] = field(default_factory=list)  # for each Swiss round paired so far
    planned_matches: int = 0
    schedule_key: str = ""  # names a schedule that is kept permanently, as a ladder's is
    status: Status = Status.OPEN  # change it only through `move`
    frozen: Freeze | None = None
    unfrozen: Freeze | None = None  # the freeze that the jury has undone, until there is another
    freeze_order: FreezeOrder | None = None
    last_hand_in: int = 0  # its field was chosen with the verdict of every hand-in up to this id
    # The store fills in the rest, and does not save it.
    closed: bool = False  # its seed is public
    in_file: bool = True
    disqualified: dict[str, str] = field(default_factory=dict)  # the reason, by entrant
    released_rounds: int | None = None  # under an embargo, how many of its rounds the public may see

    def has_frozen_with(self, name: str) -> bool:
        """Whether the tournament is frozen, and the named entrant was in its field then and not excluded."""
        if not self.frozen:
            return False
        return any(participant.bot.name == name and not participant.excluded for participant in self.frozen.field)

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def planned_games(self) -> int:
        """The games of the whole tournament, including those of matches that are not scheduled yet."""
        unscheduled = self.planned_matches - len(self.schedule)
        return sum(match.planned_games for match in self.schedule) + unscheduled * self.settings.games

    @property
    def is_fixed(self) -> bool:
        """Whether the tournament is frozen or closed, so that neither a new version nor its file changes it."""
        return self.status in (Status.DECIDING, Status.FINAL)

    @property
    def is_embargoed(self) -> bool:
        """Whether some of its results are for the organiser alone."""
        return self.released_rounds is not None

    @property
    def deal_set(self) -> str:
        """The deal set of its latest freeze."""
        latest = self.frozen or self.unfrozen
        return latest.deal_set if latest else ""

    @property
    def may_change_field(self) -> bool:
        """Whether the deadline or an extension has yet to end. Until then, no bots can qualify from this tournament."""
        if self.status is Status.PROVISIONAL:
            return True
        if not self.frozen or self.closed:
            return False
        return bool(self.frozen.open_extensions)

    def is_practice(self, entrant: str) -> bool:
        """Whether an entrant's games are to give way to deciding ones, once a deadline or an extension ends."""
        if not self.frozen or self.closed:
            return self.status is Status.PROVISIONAL
        if entrant not in self.frozen.open_extensions:
            return False
        return any(participant.bot.deal_set for participant in self.participants if participant.bot.name == entrant)

    @property
    def closes_at(self) -> datetime | None:
        """The last moment at which a version is in time, for an entrant that has no extension."""
        if self.frozen:
            return self.frozen.at
        ends = []
        if self.settings.deadline:
            ends.append(self.settings.deadline)
        if self.freeze_order:
            ends.append(self.freeze_order.at)
        return min(ends, default=None)

    @property
    def cutoffs(self) -> list[datetime]:
        """Every cutoff of the tournament: the common one, if there is one, and the end of each extension."""
        return [end for end in (self.closes_at, *self.settings.extensions.values()) if end]

    def cutoff_for(self, entrant: str) -> datetime | None:
        """The last moment at which an entrant's version is in time."""
        return self.settings.extensions.get(entrant, self.closes_at)

    def move(self, event: Event) -> None:
        """Change the status, as the table of transitions says."""
        self.status = status_after(self.status, event)

    def note_field_chosen(self) -> None:
        """Take the status of a tournament that has a field and is not frozen."""
        self.move(Event.FIELD_CHOSEN_FOR_NOW if self.settings.deadline else Event.FIELD_CHOSEN)

    def freeze(self, at: datetime, open_extensions: tuple[str, ...], deal_set: str) -> None:
        """Freeze the tournament, so that it keeps its present field."""
        self.move(Event.FROZEN)
        self.frozen = Freeze(at, self.participants, open_extensions, deal_set)
        self.unfrozen = None
        self.freeze_order = None

    def unfreeze(self) -> None:
        """Undo the freeze, so that the field is chosen again. `unfrozen` keeps the freeze, with the latest field."""
        self.move(Event.UNFROZEN)
        self.note_field_chosen()
        self.unfrozen = replace(self.frozen, field=self.participants) if self.frozen else None
        self.frozen = None

    def note_progress(self, is_complete: bool) -> None:
        """Make a frozen tournament final if nothing more can come, and deciding if something can."""
        if not self.frozen or self.closed:
            return
        is_over = is_complete and not self.frozen.open_extensions
        is_final = self.status is Status.FINAL
        if is_over and not is_final:
            self.move(Event.COMPLETED)
        elif is_final and not is_over:
            self.move(Event.REOPENED)

    @property
    def may_deal_again(self) -> bool:
        """Whether a later version may get the cards of its stored games, as in a gauntlet that is still open."""
        return self.settings.shares_deals and not self.is_fixed

    @property
    def archived(self) -> bool:
        """Whether the tournament is a past season: frozen or closed, and no longer in the tournament file."""
        return self.is_fixed and not self.in_file

    @property
    def bots(self) -> dict[str, Bot]:
        """The bots that play, in order of name."""
        playing = [participant.bot for participant in self.participants if not participant.excluded]
        playing.sort(key=lambda bot: bot.name)
        return {bot.name: bot for bot in playing}

    @property
    def current_matches(self) -> list[ScheduledMatch]:
        """The matches of the bots that play, without those between a ladder's earlier versions."""
        bots = set(self.bots.values())
        return [match for match in self.schedule if not bots.isdisjoint(match.bots)]

    @property
    def players(self) -> list[Bot]:
        """Every version that is rated: the bots that play, and then the earlier versions in a ladder's schedule."""
        scheduled = [bot for match in self.schedule for bot in match.bots]
        return list(dict.fromkeys([*self.bots.values(), *scheduled]))


Action = Literal["freeze", "unfreeze", "extension", "lengthen", "disqualify", "reinstate", "rejudge", "release"]


class JuryAct(NamedTuple):
    """One entry of the jury's log."""

    at: datetime
    action: Action
    tournament: str | None  # None: every tournament that is not `spared`, future ones too
    bot: str | None
    reason: str  # in the organiser's own words
    games: int = 0  # how many were played again
    spared: tuple[str, ...] = ()  # the tournaments that were archived at the time
