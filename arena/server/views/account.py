"""A person's account: joining, leaving, deleting it, resetting a password, and signing in through a provider."""

from functools import wraps
from typing import Any

from allauth.account.views import signup
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from requests import RequestException

from arena.server import accounts, teams
from arena.server.forms import DeleteForm, NewBotForm
from arena.server.models import Account, Link
from arena.server.refusals import RefusalError
from arena.server.signup import JOINING_LINK_KINDS, LINK_KEY
from arena.server.state import server
from arena.server.viewers import signed_in
from arena.server.views.access import View, account_of


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """Redirect to the account's first page: the organiser's page, its entrant's page, or else the account page."""
    account = account_of(request)
    if account.is_organiser:
        return redirect("organiser")
    if not account.entrant:
        return redirect("account")
    with server().writing() as store:
        store.entrants.give_number(account.entrant)  # the roster may have moved the account to a new entrant
        entrant = store.entrants.named(account.entrant)
    if not entrant:
        raise RefusalError("The contest's results no longer have your bot. Tell the organiser.", 404)
    return redirect("entrant", entrant.number)


@require_http_methods(["GET", "HEAD", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    """Show the page for signing out, changing a password, and leaving. Someone in no team may start a bot here."""
    own_account = account_of(request)
    contest = server().contest
    may_start = not (own_account.entrant or own_account.is_organiser) and contest.server.signup == "open"
    form = NewBotForm(request.POST if request.method == "POST" else None)
    if may_start and form.is_valid():
        try:
            with server().writing() as store:
                entrant = accounts.new_entrant(store, contest, form.cleaned_data["bot"])
                teams.move(contest, own_account, entrant.name)
            return redirect("home")
        except RefusalError as error:
            form.add_error("bot", str(error))
    return render(request, "server/account.html", {"form": form if may_start else None, "contest": contest})


@require_POST
def leave_team(request: HttpRequest) -> HttpResponse:
    """Take the signed-in account out of its team. The team's bot plays on."""
    teams.move(server().contest, account_of(request), "")
    messages.success(request, "You have left the team. Its bot plays on.")
    return redirect("account")


@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, number: int | None = None) -> HttpResponse:
    """Delete the signed-in account or, for an organiser, the account with this number."""
    own_account = account_of(request)
    to_delete = own_account if number is None else get_object_or_404(Account, pk=number)
    form = DeleteForm(request.POST if request.method == "POST" else None, to_delete)
    if not form.is_valid():
        is_last_member = to_delete.entrant and Account.objects.filter(entrant=to_delete.entrant).count() == 1
        values = {"form": form, "account": to_delete, "is_last_member": is_last_member}
        return render(request, "server/delete_account.html", values)
    is_own = to_delete == own_account
    teams.delete_account(to_delete)
    if is_own:
        logout(request)
    messages.success(request, "The account is deleted.")
    return redirect("account_login" if is_own else "people")


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponseBase:
    """Make an account through a link. Opening the link does not use it up, so a chat's preview does no harm."""
    link = accounts.usable_link(accounts.digest_of(secret), *JOINING_LINK_KINDS)
    if not link:
        raise RefusalError(accounts.DEAD_LINK, 410)
    if own_account := signed_in(request):
        return _change_teams(request, own_account, link)
    teams.check_room(server().contest, link.entrant)
    request.session[LINK_KEY] = link.digest
    response: HttpResponseBase = signup(request)
    return response


def _change_teams(request: HttpRequest, own_account: Account, link: Link) -> HttpResponse:
    """Offer a signed-in person the team that an invitation is for, and on a POST move them to that team."""
    contest = server().contest
    if own_account.is_organiser or contest.roster or link.entrant in ("", own_account.entrant):
        raise RefusalError("This link makes a new account. Sign out first, or pass it on: it still works.", 409)
    if request.method != "POST":
        return render(request, "server/join_team.html", {"entrant": link.entrant})
    with transaction.atomic():
        accounts.use_up(link)
        teams.move(contest, own_account, link.entrant)
    return redirect("home")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    """Set a new password through a link."""
    link = accounts.usable_link(accounts.digest_of(secret), Link.Kind.RESET)
    if not link or not link.account:
        raise RefusalError(accounts.DEAD_LINK, 410)
    form = SetPasswordForm(link.account, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "server/reset.html", {"form": form, "account": link.account})
    form.save(commit=False)  # hashing is slow, so it is done outside the lock
    accounts.finish_reset(link, link.account)
    messages.success(request, "Your password is set. Sign in with it.")
    return redirect("account_login")


def provider_view(view: View, provider: str) -> View:
    """Wrap one of allauth's views for a provider. It answers 404 unless the tournament file names that provider."""

    @wraps(view)
    def wrapped(request: HttpRequest, **values: Any) -> HttpResponseBase:
        if provider not in getattr(settings, "SOCIALACCOUNT_PROVIDERS", {}):
            raise Http404
        try:
            response = view(request, **values)
        except RequestException:
            raise RefusalError("The provider of this sign-in cannot be reached. Try again later.", 502) from None
        if request.method != "POST" or "Location" not in response.headers:
            return response
        # The pages' security policy lets a form lead only to this server, and browsers apply that to its redirects
        # too. So answer with a page that goes on to the provider by itself.
        location = response.headers["Location"]
        onward = render(request, "server/onward.html", {"to": location})
        onward.headers["Refresh"] = f"0; url={location}"
        return onward

    return wrapped
