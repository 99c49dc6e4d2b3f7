"""Changes to a team and its bot: joining, leaving, moving, relabelling, retiring, and deleting an account."""

from django.db import connection, transaction

from arena.bots.names import MAX_NAME
from arena.server import accounts, challenges
from arena.server.models import Account, Challenge, Link, Token
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.store import Store
from arena.text import count
from arena.tournament.entries import register
from arena.tournament.file import Contest
from arena.tournament.placement import Placements

_BY_THE_ROSTER = "In this contest the roster says who is in which team. The organiser can edit it."


def check_room(contest: Contest, entrant: str) -> None:
    """Refuse one more member for a team that is full."""
    limit = contest.server.max_team_size
    if not entrant or not limit:
        return
    if Account.objects.filter(entrant=entrant).count() >= limit:
        label = contest.labels.get(entrant, entrant)
        raise RefusalError(f"{label} is full: a team may have {count(limit, 'member')}. Someone must leave first.", 409)


def check_may_move(contest: Contest, account: Account) -> None:
    """Refuse to change the team of an organiser, or of someone whom the roster places."""
    if account.is_organiser:
        raise RefusalError("An organiser is in no team. To enter a bot, make another account.", 409)
    if contest.roster:
        raise RefusalError(_BY_THE_ROSTER, 409)


@transaction.atomic
def move(contest: Contest, account: Account, entrant: str) -> None:
    """Put an account in another team, or in none. Its tokens and invitations were for the old one, so they end."""
    check_may_move(contest, account)
    if entrant == account.entrant:
        return
    check_room(contest, entrant)
    Account.objects.filter(pk=account.pk).update(entrant=entrant)
    Token.objects.filter(account=account).delete()
    Link.objects.filter(kind=Link.Kind.INVITATION, made_by=account).delete()


def relabel(name: str, typed: str) -> None:
    """Give an entrant the label that it has chosen. An empty label brings back the entrant's default label."""
    label = accounts.tidy_name(typed)
    contest = server().contest
    if name in contest.labelled_by_organiser:
        raise RefusalError(f"The organiser has set this label, under `names` in {contest.file.name}.", 409)
    if not label.isprintable() or len(label) > MAX_NAME:
        raise RefusalError(f"A label is one line of at most {MAX_NAME} characters.")
    with server().writing() as store, store.transaction():
        if label and _is_label_taken(store, contest, label, name):
            raise RefusalError(f"Another bot is called '{label}'. Choose another label.", 409)
        store.entrants.set_own_label(name, label)
    server().file.reload()
    with server().writing() as store, store.transaction():
        register(store, server().contest)
        _ask_for_a_run(store)


def _is_label_taken(store: Store, contest: Contest, label: str, entrant: str) -> bool:
    """Whether a label that an entrant wants is reserved, or already names another entrant or one of its members."""
    if contest.roster and any(person.bot != entrant for person in contest.roster.people_named(label)):
        return True
    taken = accounts.reserved_names(contest)
    for other in store.entrants.all().values():
        if other.name != entrant:
            taken += [other.name, other.label, other.own_label]
    return label.casefold() in map(str.casefold, taken)


def set_retired(name: str, is_retired: bool) -> None:
    """Take an entrant's bot out of every tournament that is not frozen, or bring it back."""
    with server().writing() as store, store.transaction():
        for place in Placements(store, server().contest).places(name):
            if not (place.takes_new_versions or place.is_frozen):
                raise RefusalError(f"The deadline of {place.tournament} has passed. Try again once it has frozen.", 409)
        store.entrants.set_retired(name, is_retired)
        _ask_for_a_run(store)


def delete_account(account: Account) -> None:
    """Delete all that is kept of a person. If they were a team's last member, its bot plays on under a number."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA secure_delete = ON")  # or else the file's free space would keep the rows
    with transaction.atomic():
        others = Account.objects.exclude(pk=account.pk)
        if account.is_organiser and not others.filter(is_organiser=True, is_active=True).exists():
            raise RefusalError("This is the only organiser's account. Run `arena invite --organiser` first.", 409)
        is_last_member = account.entrant and not others.filter(entrant=account.entrant).exists()
        if is_last_member:
            with server().writing() as store, store.transaction():
                store.entrants.make_anonymous(account.entrant)
                _ask_for_a_run(store)
            Token.objects.filter(entrant=account.entrant).delete()
            challenges.forget(Challenge.objects.filter(entrant=account.entrant))
        if account.is_organiser:  # those whom they invited still want to join
            Link.objects.filter(kind=Link.Kind.INVITATION, made_by=account).update(made_by=None)
        account.delete()
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    server().file.reload()


def _ask_for_a_run(store: Store) -> None:
    store.facts.requests.add_one()
    store.facts.saves.add_one()  # so that the site is made again, even if no tournament changes
