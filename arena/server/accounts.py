"""Entrants, links and tokens: what the organiser's pages, `arena invite` and `arena token` do to them."""

import hashlib
import secrets
import unicodedata
from datetime import timedelta

from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from arena.errors import BotError
from arena.intake.folder import check_name
from arena.model.entrant import Entrant
from arena.paths import example_sources
from arena.render.exports import csv_text
from arena.server.models import Account, Link, Token
from arena.server.refusals import RefusalError
from arena.server.roster_accounts import key_of
from arena.store import Store
from arena.text import one_line, suggestion
from arena.tournament.entries import register
from arena.tournament.file import Contest, Known
from arena.tournament.file.names import match_entrant
from arena.tournament.file.schema import MAX_BOTS

MAX_TOKENS = 20
LIFETIMES = {
    Link.Kind.ORGANISER: timedelta(days=1),
    Link.Kind.INVITATION: timedelta(days=14),
    Link.Kind.RESET: timedelta(days=1),
}
DEAD_LINK = "This link has been used, has expired, or was not copied whole. Ask the organiser for a new one."

_TOKEN_PREFIX = "uno_"


def digest_of(secret: str) -> str:
    """The hash that is stored in place of a secret. A secret is long and random, so a quick hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


# Entrants


def entrant_for(store: Store, contest: Contest, typed: str) -> Entrant:
    """The entrant that the organiser means by a name, a label or a roster id, ready for someone to be given access.

    A new name makes a new entrant.
    """
    name = tidy_name(typed)
    with store.transaction():
        register(store, contest)
        try:
            name = contest.roster.bot_of(name) if contest.roster else match_entrant(name, contest.all_labels)
        except ValueError as error:
            if contest.roster:  # without a roster, a name that matches nobody is a new entrant's
                raise RefusalError(str(error)) from None
        known = Known.of(store)
        entrant = known.entrants.get(name) or known.by_folded_name.get(name.casefold())
        if entrant:
            _check_access_may_be_given(store, contest, entrant)
            return _add_numbered_entrant(store, entrant.name)
        _check_new_name(name, contest, known)
        return _add_numbered_entrant(store, name)


def check_name_is_free(store: Store, contest: Contest, typed: str) -> str:
    """Return the name that someone chooses on signing up, tidied. Refuse it if any bot has or has had that name."""
    name = tidy_name(typed)
    known = Known.of(store)
    taken = [*contest.bots, *contest.labels.values()]
    for entrant in known.entrants.values():
        taken += [entrant.name, entrant.label, entrant.folder or ""]
    if name.casefold() in map(str.casefold, taken):
        raise RefusalError(f"The name '{name}' is taken. Choose another or, to join that team, ask it for a link.")
    _check_new_name(name, contest, known)
    return name


def new_entrant(store: Store, contest: Contest, typed: str) -> Entrant:
    """Make the entrant of someone who signs up, under a name of their choosing."""
    with store.transaction():
        return _add_numbered_entrant(store, check_name_is_free(store, contest, typed))


def _add_numbered_entrant(store: Store, name: str) -> Entrant:
    """Return the entrant with this name, after storing it and giving it a number if it lacks either."""
    store.entrants.add(name)
    store.entrants.give_number(name)
    entrant = store.entrants.named(name)
    assert entrant
    return entrant


def _check_access_may_be_given(store: Store, contest: Contest, entrant: Entrant) -> None:
    """Refuse access to one of the organiser's bots, or to a bot that has left the contest.

    Access to an entrant is access to its files, so a name that is merely no longer in use is not handed on.
    """
    if entrant.name in contest.listed:
        raise RefusalError(f"'{entrant.name}' is the name of one of the organiser's bots. Choose another.")
    is_in_contest = entrant.number or contest.roster or entrant.name in contest.bots
    if is_in_contest:
        return
    had_a_bot = entrant.listed or any(hand_in.may_play for hand_in in store.hand_ins.of(entrant.name))
    if had_a_bot:
        raise RefusalError(
            f"'{entrant.name}' is the name of a bot that has left the contest, and stays that bot's. "
            "Choose another name or, to invite its author, put the bot back in the submissions folder first."
        )


def tidy_name(typed: str) -> str:
    """A typed name with single spaces, and with its accents composed."""
    return unicodedata.normalize("NFC", " ".join(typed.split()))


def reserved_names(contest: Contest) -> list[str]:
    """The names of the organiser's bots, and of the example bots, which the organiser may add later."""
    return [*contest.listed, *example_sources()]


def _check_new_name(name: str, contest: Contest, known: Known) -> None:
    """Refuse a name that is reserved or cannot name a bot, and any new name once the contest is full."""
    if name.casefold() in map(str.casefold, reserved_names(contest)):
        raise RefusalError(f"'{name}' is the name of one of the organiser's bots. Choose another.")
    try:
        check_name(name)
        is_usable = name.isprintable() and "_assignsubmission_" not in name
    except BotError:
        is_usable = False
    if not is_usable:
        raise RefusalError(
            f"'{name}' cannot name a bot. Use at most 100 characters, start with a letter, and leave out '/'."
        )
    numbered_names = [entrant.name for entrant in known.entrants.values() if entrant.number]
    bot_count = len({*numbered_names, *contest.bots}) + len(example_sources())
    if bot_count >= MAX_BOTS:
        raise RefusalError(f"This contest is full: it has room for {MAX_BOTS:,} bots.")


def account_named(username: str) -> Account:
    """The account with this username."""
    account = Account.objects.filter(username=username.strip().lower()).first()
    if not account:
        advice = suggestion(username, Account.objects.values_list("username", flat=True))
        raise RefusalError(f"No account has the username '{username}'. {advice}", 404)
    return account


# Links


def make_link(kind: Link.Kind, url: str, **fields: object) -> str:
    """Store a `Link` with these `fields`, and return its address under the server's `url`.

    Only the hash of its secret is stored, so the address cannot be shown again.
    """
    secret = secrets.token_urlsafe(24)
    Link.objects.create(digest=digest_of(secret), kind=kind, expires=timezone.now() + LIFETIMES[kind], **fields)
    return url + reverse("reset" if kind == Link.Kind.RESET else "join", args=[secret])


def reset_link(account: Account, url: str, made_by: Account | None = None) -> str:
    """Make a link that sets an account's password. The account's earlier reset links stop working."""
    Link.objects.filter(kind=Link.Kind.RESET, account=account).delete()
    return make_link(Link.Kind.RESET, url, account=account, made_by=made_by)


def first_organiser_link(url: str) -> str | None:
    """Make a link that creates an organiser's account, or return None if there is an organiser already.

    Earlier links of this kind stop working.
    """
    if Account.objects.filter(is_organiser=True).exists():
        return None
    Link.objects.filter(kind=Link.Kind.ORGANISER).delete()
    return make_link(Link.Kind.ORGANISER, url)


def invitation(store: Store, contest: Contest, typed: str, url: str, made_by: Account | None = None) -> str:
    """Make a link with which one person joins the entrant that `typed` names."""
    entrant = entrant_for(store, contest, typed)
    people = contest.roster.people_named(tidy_name(typed)) if contest.roster else []
    person_key = key_of(people[0]) if len(people) == 1 else ""
    return make_link(Link.Kind.INVITATION, url, entrant=entrant.name, person=person_key, made_by=made_by)


def roster_invitations(store: Store, contest: Contest, url: str, made_by: Account | None = None) -> str:
    """Invite each person on the roster who has not joined, and return the links as CSV. Earlier links stop working."""
    if not contest.roster:
        raise RefusalError(f"There is no roster. Name one in {contest.file.name}, as in 'roster: class.csv'.")
    with store.transaction():
        register(store, contest)
        for person in contest.roster.people:
            if person.bot in contest.listed:
                raise RefusalError(
                    f"{person.name} is on the roster as the owner of '{person.bot}', which is listed under `bots` and "
                    "so takes no uploads. Move it to the submissions folder."
                )
            store.entrants.give_number(person.bot)
    columns = ["name", "id", "email", "team"]
    rows = []
    with transaction.atomic():
        joined = set(Account.objects.values_list("person", flat=True))
        for person in contest.roster.people:
            key = key_of(person)
            if key in joined:
                continue
            Link.objects.filter(person=key).delete()
            link = make_link(Link.Kind.INVITATION, url, entrant=person.bot, person=key, made_by=made_by)
            row = {column: getattr(person, column) for column in columns}
            row["link"] = link
            rows.append(row)
    return csv_text([*columns, "link"], rows)


def usable_link(digest: str, *kinds: Link.Kind) -> Link | None:
    """The link with this hash, if it is of one of these kinds and still works."""
    return Link.objects.filter(digest=digest, kind__in=kinds, expires__gt=timezone.now()).first()


def use_up(link: Link) -> None:
    """Delete a link that is being used. If two requests use it at once, the second is refused."""
    deleted_count, _ = Link.objects.filter(pk=link.pk).delete()
    if not deleted_count:
        raise RefusalError(DEAD_LINK, 410)


# Tokens


def make_token(entrant: str, account: Account | None, label: str) -> str:
    """Make a token, and return its secret. Only the hash is stored, so the secret cannot be shown again."""
    if account and Token.objects.filter(entrant=entrant).count() >= MAX_TOKENS:
        raise RefusalError(f"{entrant} has {MAX_TOKENS} tokens already. Revoke one first.")
    secret = _TOKEN_PREFIX + secrets.token_urlsafe(30)
    Token.objects.create(digest=digest_of(secret), entrant=entrant, account=account, label=one_line(label))
    return secret


def entrant_with_token(secret: str) -> str:
    """The name of the entrant that a token belongs to. A token is refused if all who hold it are suspended."""
    token = Token.objects.filter(digest=digest_of(secret)).select_related("account").first()
    if not token:
        message = (
            "The token is missing, wrong or revoked. Make one on your page, and send `Authorization: Bearer TOKEN`."
        )
        raise RefusalError(message, 401, {"WWW-Authenticate": "Bearer"})
    holders = [token.account] if token.account else list(Account.objects.filter(entrant=token.entrant))
    if holders and not any(account.is_active for account in holders):
        raise RefusalError("Your account is suspended. Ask the organiser why.", 403)
    return token.entrant


# Taking access away


@transaction.atomic
def set_suspended(account: Account, suspended: bool) -> None:
    """Suspend an account, so that it cannot sign in or use its tokens, or restore it. Its sessions and links end."""
    Account.objects.filter(pk=account.pk).update(is_active=not suspended, suspensions=F("suspensions") + 1)
    _delete_links_of(account)


@transaction.atomic
def finish_reset(link: Link, account: Account) -> None:
    """Save an account's new password, and delete its tokens, providers and links. Django ends its sessions."""
    use_up(link)
    account.save(update_fields=["password"])
    account.token_set.all().delete()
    SocialAccount.objects.filter(user=account).delete()
    if account.is_organiser:  # the people whom they invited have done nothing wrong, and are waiting to join
        Link.objects.filter(kind=Link.Kind.INVITATION, made_by=account).update(made_by=None)
    _delete_links_of(account)


def _delete_links_of(account: Account) -> None:
    """Delete the links that reset an account's password, and the links that the account made."""
    Link.objects.filter(Q(account=account) | Q(made_by=account)).delete()
