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
    return not deadline or bool(qualifier.closes_at and deadline <= qualifier.closes_at)


def closing_qualifier(store: Store, tournament: Tournament) -> Tournament | None:
    """A tournament's qualifier, if that is final and the tournament closes with it."""
    qualifier = qualifier_of(store, tournament)
    is_final = qualifier and qualifier.status is Status.FINAL
    return qualifier if qualifier and is_final and closes_with(tournament, qualifier) else None


def qualified_versions(store: Store, tournament: Tournament) -> dict[str, int]:
    """The number of the version that each entrant must play in a final, apart from any that may hand in again."""
    qualifier = closing_qualifier(store, tournament)
    free = {*tournament.settings.extensions, *tournament.settings.against}
    field = qualifier.participants if qualifier else ()
    return {each.bot.name: each.version for each in field if each.version and each.bot.name not in free}


def has_places_to_fill(store: Store, final: Tournament, qualifier: str) -> bool:
    """Whether a finalist has been disqualified from the qualifier, so that the next in line must move up."""
    return not store.jury.disqualified(qualifier).keys().isdisjoint(each.bot.name for each in final.participants)


def leaves_with_qualifier(store: Store, final: Tournament, staying: Collection[str]) -> bool:
    """Whether a final is only now leaving the file, behind a qualifier that is archived. It is then archived too."""
    qualifier = qualifier_of(store, final)
    if not final.in_file or not qualifier or qualifier.name in staying:
        return False
    return qualifier.is_fixed or leaves_with_qualifier(store, qualifier, staying)
