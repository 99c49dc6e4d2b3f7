"""Who may make an account, and which entrant it joins. allauth does the rest, with a password or a provider."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest

from arena.server import accounts, teams
from arena.server.client_address import address_group
from arena.server.models import Account, Link
from arena.server.refusals import RefusalError
from arena.server.state import server

LINK_KEY = "link"  # in the session, where the link waits while its holder is away at a provider
JOINING_LINK_KINDS = (Link.Kind.INVITATION, Link.Kind.ORGANISER)


def link_in_session(request: HttpRequest) -> Link | None:
    """The invitation that this browser has opened, if it still works."""
    return accounts.usable_link(request.session.get(LINK_KEY, ""), *JOINING_LINK_KINDS)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    """The hooks by which allauth asks who may sign up, counts attempts to sign in, and saves a new account."""

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return server().contest.server.signup == "open" or link_in_session(request) is not None

    def get_client_ip(self, request: HttpRequest) -> str:
        """The address that allauth's limits count against."""
        return address_group(request.META["REMOTE_ADDR"])

    def pre_authenticate(self, request: HttpRequest, **credentials: str) -> None:
        """Count an attempt for its address and username together, so that a guesser cannot lock the owner out."""
        username = credentials.get("username", "")
        super().pre_authenticate(request, username=f"{self.get_client_ip(request)} {username}")

    def save_user(self, request: HttpRequest, user: Account, form: Form, commit: bool = True) -> Account:
        """Save a new account, as the first member of the bot that the form names, or else as its invitation says."""
        super().save_user(request, user, form, commit=False)  # hashing is slow, so it is done outside the lock
        with transaction.atomic():
            if Account.objects.filter(username=user.username).exists():
                raise RefusalError("That username was taken a moment ago. Go back, and choose another.", 409)
            if "bot" in form.cleaned_data and server().contest.server.signup == "open":
                with server().writing() as store:
                    user.entrant = accounts.new_entrant(store, server().contest, form.cleaned_data["bot"]).name
            elif link := link_in_session(request):
                teams.check_room(server().contest, link.entrant)
                accounts.use_up(link)
                user.entrant = link.entrant
                user.person = link.person
                user.is_organiser = link.kind == Link.Kind.ORGANISER
            else:
                raise RefusalError(accounts.DEAD_LINK, 410)
            user.save()
        return user


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Keeps nothing from a provider but its id for the person, and a username to suggest."""

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> Any:
        """Drop all of a provider's profile but the username.

        This is the last hook before allauth saves the profile of someone who has signed in before.
        """
        sociallogin.account.extra_data = {}
        sociallogin.email_addresses = []
        username = (data.get("username") or "").partition("@")[0]  # some providers give an address as the username
        return super().populate_user(request, sociallogin, {"username": username})

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Drop the provider's token. It could fetch the profile again, and would be kept in a newcomer's session."""
        sociallogin.token = None
