"""Keeping each account with the entrant that the roster gives its person."""

from django.db import transaction

from arena.server.models import Account, Link, Token
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person, folded


def key_of(person: Person) -> str:
    """What an account or an invitation records of the person that it is for."""
    return person.id or person.email or person.name


def follow_roster(contest: Contest) -> None:
    """Move whoever has changed teams, with their tokens and invitations. They no longer reach the old team's files."""
    people = {key: person for person in (contest.roster.people if contest.roster else ()) for key in person.keys}
    if contest.roster:  # an earlier roster may have had no ids
        people |= {
            folded(person.name): person
            for person in contest.roster.people
            if contest.roster.people_named(person.name) == [person]
        }
    for model in (Account, Link):
        for each in model.objects.exclude(person=""):
            person = people.get(folded(each.person))
            if person and (each.entrant, each.person) != (person.bot, key_of(person)):
                with transaction.atomic():
                    model.objects.filter(pk=each.pk).update(entrant=person.bot, person=key_of(person))
                    if isinstance(each, Account):
                        Token.objects.filter(account=each).update(entrant=person.bot)
