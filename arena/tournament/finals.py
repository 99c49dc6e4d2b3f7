"""What a final takes from its qualifier, once that is final: its versions, and the moment at which it closed."""

from collections.abc import Collection

from arena.model.settings import Qualifiers
from arena.model.status import Status
from arena.model.tournament import Tournament
from arena.store import Store


def qualifier_of(store: Store, tournament: Tournament) -> Tournament | None:
    """The stored tournament, without its schedule, from which this one takes its field."""
    field = tournament.settings.bots
    return store.outline(field.source) if isinstance(field, Qualifiers) else None


def closes_with(final: Tournament, qualifier: Tournament) -> bool:
    """Whether a final takes no later versions than its qualifier does."""
    deadline = final.closes_at if final.frozen else final.settings.deadline
    if not deadline:
        return True
    return bool(qualifier.closes_at and deadline <= qualifier.closes_at)


def closing_qualifier(store: Store, tournament: Tournament) -> Tournament | None:
    """A tournament's qualifier, if that is final and the tournament closes with it."""
    qualifier = qualifier_of(store, tournament)
    if qualifier and qualifier.status is Status.FINAL and closes_with(tournament, qualifier):
        return qualifier
    return None


def qualified_versions(store: Store, tournament: Tournament) -> dict[str, int]:
    """The number of the version that each entrant must play in a final, apart from any that may hand in again."""
    qualifier = closing_qualifier(store, tournament)
    if not qualifier:
        return {}
    may_hand_in = {*tournament.settings.extensions, *tournament.settings.against}
    return {
        participant.bot.name: participant.version
        for participant in qualifier.participants
        if participant.version and participant.bot.name not in may_hand_in
    }


def has_places_to_fill(store: Store, final: Tournament, qualifier: str) -> bool:
    """Whether a finalist has been disqualified from the qualifier, so that the next in line must move up."""
    disqualified = store.jury.disqualified(qualifier)
    return any(finalist.bot.name in disqualified for finalist in final.participants)


def leaves_with_qualifier(store: Store, final: Tournament, staying: Collection[str]) -> bool:
    """Whether a final is only now leaving the file, behind a qualifier that is archived. It is then archived too.

    `staying` names the tournaments that the file still has.
    """
    qualifier = qualifier_of(store, final)
    if not final.in_file or not qualifier or qualifier.name in staying:
        return False
    return qualifier.is_fixed or leaves_with_qualifier(store, qualifier, staying)
