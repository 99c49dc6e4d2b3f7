"""A person's account: joining, resetting a password, and signing in through a provider."""

from functools import wraps
from typing import Any

from allauth.account.views import signup
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from requests import RequestException

from arena.server import accounts
from arena.server.models import Link
from arena.server.refusals import RefusalError
from arena.server.signup import JOINING, LINK_KEY
from arena.server.state import server
from arena.server.viewers import signed_in
from arena.server.views.access import View, account_of


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """Lead to the page of one's own role."""
    account = account_of(request)
    if account.is_organiser:
        return redirect("organiser")
    with server().writing() as store:
        store.entrants.give_number(account.entrant)  # the roster may have moved the account to a new entrant
        entrant = store.entrants.named(account.entrant)
    if not entrant:
        raise RefusalError("The contest's results no longer have your bot. Tell the organiser.", 404)
    return redirect("entrant", entrant.number)


@require_safe
def account(request: HttpRequest) -> HttpResponse:
    """The page for signing out, changing a password, and connecting a provider."""
    return render(request, "server/account.html")


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponseBase:
    """Make an account through a link. Opening the link does not use it up, so a chat's preview does no harm."""
    if not (link := accounts.live_link(accounts.digest_of(secret), *JOINING)):
        raise RefusalError(accounts.DEAD_LINK, 410)
    if signed_in(request):
        raise RefusalError("This link makes a new account. Sign out first, or pass it on: it still works.", 409)
    request.session[LINK_KEY] = link.digest
    response: HttpResponseBase = signup(request)
    return response


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    """Set a new password through a link."""
    link = accounts.live_link(accounts.digest_of(secret), Link.Kind.RESET)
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
    """One of allauth's views for a provider, which exists only if the tournament file names that provider."""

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
        # The pages let a form lead only to this server, and browsers hold a redirect to that too.
        onward = render(request, "server/onward.html", {"to": response.headers["Location"]})
        onward.headers["Refresh"] = f"0; url={response.headers['Location']}"
        return onward

    return wrapped
