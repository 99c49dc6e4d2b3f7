"""Where a tournament stands, and the one table of how that can change. docs/architecture.md shows the same table."""

from enum import Enum, StrEnum
from typing import NamedTuple


class Status(StrEnum):
    """Where a tournament stands."""

    WAITING = "waiting"  # its field is not known yet
    OPEN = "open"  # it has no deadline and is not frozen, so a change of bots changes it
    PROVISIONAL = "provisional"  # it has a deadline, and is not frozen yet
    DECIDING = "deciding"  # it is frozen, and has games left to play or an extension that has not ended
    FINAL = "final"  # it is frozen and complete, or closed


class Event(Enum):
    """What can happen to a tournament."""

    FIELD_CHOSEN = "A run chooses its field, and it has no deadline."
    FIELD_CHOSEN_FOR_NOW = "A run chooses its field, and it has a deadline."
    FIELD_LOST = "Its qualifier has games to play, or still takes versions."
    FROZEN = "Its deadline passes, its qualifier becomes final, or the jury freezes it."
    COMPLETED = "Its last game is stored, and its last extension has ended."
    REOPENED = "The jury grants an extension, adds games, or changes who qualified or went through."
    UNFROZEN = "The jury undoes its freeze, or that of the qualifier which froze it."
    REVEALED = "The jury reveals its seed."


class Transition(NamedTuple):
    """The statuses in which an event can happen, and the one that it leads to."""

    sources: tuple[Status, ...]
    target: Status


_NOT_FROZEN = (Status.WAITING, Status.OPEN, Status.PROVISIONAL)

TRANSITIONS = {
    Event.FIELD_CHOSEN: Transition(_NOT_FROZEN, Status.OPEN),
    Event.FIELD_CHOSEN_FOR_NOW: Transition(_NOT_FROZEN, Status.PROVISIONAL),
    Event.FIELD_LOST: Transition(_NOT_FROZEN, Status.WAITING),
    Event.FROZEN: Transition((Status.OPEN, Status.PROVISIONAL), Status.DECIDING),
    Event.COMPLETED: Transition((Status.DECIDING,), Status.FINAL),
    Event.REOPENED: Transition((Status.FINAL,), Status.DECIDING),
    Event.UNFROZEN: Transition((Status.DECIDING, Status.FINAL), Status.OPEN),
    Event.REVEALED: Transition(tuple(Status), Status.FINAL),
}


def status_after(status: Status, event: Event) -> Status:
    """The status that an event leads to. Raises ValueError if the table does not allow it, which is a bug."""
    transition = TRANSITIONS[event]
    if status not in transition.sources:
        raise ValueError(f"{event.name} cannot happen to a tournament that is {status}")
    return transition.target
