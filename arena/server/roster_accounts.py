"""Keeping each account with the entrant that the roster gives its person."""

from django.db import transaction

from arena.server.models import Account, Link, Token
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person, folded


def key_of(person: Person) -> str:
    """The text by which an account or an invitation records which person on the roster it is for."""
    return person.id or person.email or person.name


def follow_roster(contest: Contest) -> None:
    """Move whoever has changed teams, with their tokens and invitations. They no longer reach the old team's files."""
    people = _people_by_key(contest)
    for model in (Account, Link):
        for row in model.objects.exclude(person=""):
            person = people.get(folded(row.person))
            if not person:
                continue
            if row.entrant == person.bot and row.person == key_of(person):
                continue
            with transaction.atomic():
                model.objects.filter(pk=row.pk).update(entrant=person.bot, person=key_of(person))
                if isinstance(row, Account):
                    Token.objects.filter(account=row).update(entrant=person.bot)


def _people_by_key(contest: Contest) -> dict[str, Person]:
    """The people on the roster, under each folded key that an account or an invitation may have recorded."""
    roster = contest.roster
    if not roster:
        return {}
    people = {}
    for person in roster.people:
        for key in person.keys:
            people[key] = person
    for person in roster.people:  # an earlier roster may have had no ids, so a name that is unique is a key too
        if roster.people_named(person.name) == [person]:
            people[folded(person.name)] = person
    return people
