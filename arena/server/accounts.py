"""Entrants, links and tokens: what the organiser's pages, `arena invite` and `arena token` do to them."""

import hashlib
import secrets
import unicodedata
from datetime import timedelta

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from arena.bots.history import submitted_names
from arena.errors import BotError
from arena.intake.submit import check_name
from arena.paths import example_sources
from arena.render.exports import csv_text
from arena.server.models import Account, Entrant, Link, Token
from arena.server.refusals import RefusalError
from arena.text import one_line, suggestion
from arena.tournament.file import Contest
from arena.tournament.file.names import match_entrant
from arena.tournament.file.roster import Person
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
    """The form in which a secret is stored. A secret is long and random, so a quick hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


# Entrants


def entrant_for(typed: str, contest: Contest) -> Entrant:
    """The entrant that the organiser means by a name, a label or a roster id. A new name makes a new entrant."""
    name = _tidy(typed)
    try:
        name = contest.roster.bot_of(name) if contest.roster else match_entrant(name, contest.all_labels)
    except ValueError as error:
        if contest.roster:
            raise RefusalError(str(error)) from None
    return _entrant_named(name, contest)


def free_name(typed: str, contest: Contest) -> str:
    """A name that someone chooses on signing up, if no bot has or had it."""
    name = _tidy(typed)
    past = submitted_names(contest.submissions) if contest.submissions else []
    taken = {each.casefold() for each in (*contest.bots, *contest.labels.values(), *past)}
    if name.casefold() in taken or Entrant.objects.filter(folded_name=name.casefold()).exists():
        raise RefusalError(f"The name '{name}' is taken. Choose another or, to join that team, ask it for a link.")
    _check_new_name(name, contest)
    return name


def _entrant_named(name: str, contest: Contest) -> Entrant:
    if not (entrant := Entrant.objects.filter(folded_name=name.casefold()).first()):
        _check_new_name(name, contest)
        entrant, _ = Entrant.objects.get_or_create(folded_name=name.casefold(), defaults={"name": name})
    return entrant


def _tidy(typed: str) -> str:
    return unicodedata.normalize("NFC", " ".join(typed.split()))


def _check_new_name(name: str, contest: Contest) -> None:
    if name.casefold() in map(str.casefold, (*contest.listed, *example_sources())):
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
    if len({*Entrant.objects.values_list("name", flat=True), *contest.bots}) + len(example_sources()) >= MAX_BOTS:
        raise RefusalError(f"This contest is full: it has room for {MAX_BOTS:,} bots.")


def account_named(username: str) -> Account:
    """The account with this username."""
    if not (account := Account.objects.filter(username=username.strip().lower()).first()):
        advice = suggestion(username, Account.objects.values_list("username", flat=True))
        raise RefusalError(f"No account has the username '{username}'. {advice}", 404)
    return account


# Links


def make_link(kind: Link.Kind, url: str, **about: object) -> str:
    """Make a link, and return its address under the server's `url`. It cannot be shown again."""
    secret = secrets.token_urlsafe(24)
    Link.objects.create(digest=digest_of(secret), kind=kind, expires=timezone.now() + LIFETIMES[kind], **about)
    return url + reverse("reset" if kind == Link.Kind.RESET else "join", args=[secret])


def reset_link(account: Account, url: str, made_by: Account | None = None) -> str:
    """A link that sets an account's password. Earlier ones stop working."""
    Link.objects.filter(kind=Link.Kind.RESET, account=account).delete()
    return make_link(Link.Kind.RESET, url, account=account, made_by=made_by)


def first_organiser_link(url: str) -> str | None:
    """A link that makes the organiser's account, unless there is one. Earlier such links stop working."""
    if Account.objects.filter(is_organiser=True).exists():
        return None
    Link.objects.filter(kind=Link.Kind.ORGANISER).delete()
    return make_link(Link.Kind.ORGANISER, url)


def invitation(typed: str, contest: Contest, url: str, made_by: Account | None = None) -> str:
    """A link with which one person joins an entrant."""
    entrant = entrant_for(typed, contest)
    people = [each for each in (contest.roster.people if contest.roster else ()) if each.bot == entrant.name]
    meant = [each for each in people if len(people) == 1 or typed.strip() in (each.id, each.email, each.name)]
    person = _key_of(meant[0]) if meant else ""
    return make_link(Link.Kind.INVITATION, url, entrant=entrant, person=person, made_by=made_by)


@transaction.atomic
def roster_invitations(contest: Contest, url: str, made_by: Account | None = None) -> str:
    """CSV with an invitation for each person on the roster who has not joined. Their earlier links stop working."""
    if not contest.roster:
        raise RefusalError(f"There is no roster. Name one in {contest.file.name}, as in 'roster: class.csv'.")
    joined, rows = set(Account.objects.values_list("person", flat=True)), []
    columns = ["name", "id", "email", "team"]
    for person in contest.roster.people:
        if person.bot in contest.listed:
            raise RefusalError(
                f"{person.name} is on the roster as the owner of '{person.bot}', which is listed under `bots` and so "
                "takes no uploads. Move it to the submissions folder, or give it another name."
            )
        if (key := _key_of(person)) not in joined:
            Link.objects.filter(person=key).delete()
            entrant = _entrant_named(person.bot, contest)
            link = make_link(Link.Kind.INVITATION, url, entrant=entrant, person=key, made_by=made_by)
            rows.append({column: getattr(person, column) for column in columns} | {"link": link})
    return csv_text([*columns, "link"], rows)


def _key_of(person: Person) -> str:
    return person.id or person.email or person.name


def live_link(digest: str, *kinds: Link.Kind) -> Link | None:
    """The link with this hash, if it is of one of these kinds and still works."""
    return Link.objects.filter(digest=digest, kind__in=kinds, expires__gt=timezone.now()).first()


def use_up(link: Link) -> None:
    """End a link. Of two requests that use it at once, one is refused."""
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise RefusalError(DEAD_LINK, 410)


# Tokens


def make_token(entrant: Entrant, account: Account | None, label: str) -> str:
    """Make a token, and return it. It cannot be shown again."""
    if account and entrant.tokens.count() >= MAX_TOKENS:
        raise RefusalError(f"{entrant.name} has {MAX_TOKENS} tokens already. Revoke one first.")
    secret = _TOKEN_PREFIX + secrets.token_urlsafe(30)
    Token.objects.create(digest=digest_of(secret), entrant=entrant, account=account, label=one_line(label))
    return secret


def entrant_with_token(secret: str) -> Entrant:
    """The entrant that a token belongs to."""
    if not (token := Token.objects.filter(digest=digest_of(secret)).select_related("entrant", "account").first()):
        message = (
            "The token is missing, wrong or revoked. Make one on your page, and send `Authorization: Bearer TOKEN`."
        )
        raise RefusalError(message, 401, {"WWW-Authenticate": "Bearer"})
    holders = [token.account] if token.account else list(token.entrant.members.all())
    if holders and not any(account.is_active for account in holders):
        raise RefusalError("Your account is suspended. Ask the organiser why.", 403)
    return token.entrant


# Taking access away


@transaction.atomic
def set_suspended(account: Account, suspended: bool) -> None:
    """Stop an account from signing in and from using its tokens, or let it again. Its sessions and links end."""
    account.is_active = not suspended
    account.save(update_fields=["is_active"])
    _end_links(account)
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(account.pk):
            session.delete()


@transaction.atomic
def finish_reset(link: Link, account: Account) -> None:
    """Save an account's new password, and end every other way into it. Django ends its sessions."""
    use_up(link)
    account.save(update_fields=["password"])
    account.token_set.all().delete()
    SocialAccount.objects.filter(user=account).delete()
    _end_links(account)


def _end_links(account: Account) -> None:
    Link.objects.filter(Q(account=account) | Q(made_by=account)).delete()
