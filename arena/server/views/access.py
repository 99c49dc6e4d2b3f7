"""Who may reach a view. `urls` wraps every view in one of these, or names it as public."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from arena.server import accounts
from arena.server.models import Account
from arena.server.state import server
from arena.server.viewers import signed_in, token_in, viewer_of

_MOST_NUMBER = 2**63  # SQLite takes no larger one

View = Callable[..., HttpResponseBase]


def account_of(request: HttpRequest) -> Account:
    """The account of a request to a view that needs one."""
    account = signed_in(request)
    assert account
    return account


def for_viewers(view: View) -> View:
    """For whoever may see results: anyone, or those with an account or a token. The view is given the `Viewer`."""

    @wraps(view)
    def guarded(request: HttpRequest, **values: Any) -> HttpResponseBase:
        if viewer := viewer_of(request):
            return view(request, viewer, **values)
        if token_in(request) or request.path.startswith("/api/"):
            accounts.entrant_with_token(token_in(request))  # raises, with what is wrong with the token
        return redirect_to_login(request.get_full_path())

    return guarded


def with_account(view: View) -> View:
    """For anyone who is signed in."""
    return never_cache(login_required(view))


def for_organiser(view: View) -> View:
    """For an organiser."""

    @wraps(view)
    def guarded(request: HttpRequest, **values: Any) -> HttpResponseBase:
        if not account_of(request).is_organiser:
            raise PermissionDenied
        return view(request, **values)

    return with_account(guarded)


def member(view: View, or_organiser: bool = False) -> View:
    """For the members of the entrant in the address, which the view is given. Others are told that there is none."""

    @wraps(view)
    def guarded(request: HttpRequest, entrant: int, **values: Any) -> HttpResponseBase:
        account = account_of(request)
        with server().reading() as store:
            found = store.entrants.numbered(entrant) if entrant < _MOST_NUMBER else None
        if not found or (account.entrant != found.name and not (or_organiser and account.is_organiser)):
            raise Http404
        return view(request, found, **values)

    return with_account(guarded)


def member_or_organiser(view: View) -> View:
    """For the members of the entrant in the address, and for an organiser."""
    return member(view, or_organiser=True)


def with_token(view: View) -> View:
    """For a request with an entrant's token. The view is given its name. Cookies count for nothing here."""

    @wraps(view)
    def guarded(request: HttpRequest, **values: Any) -> HttpResponseBase:
        return view(request, accounts.entrant_with_token(token_in(request)), **values)

    return never_cache(csrf_exempt(guarded))
