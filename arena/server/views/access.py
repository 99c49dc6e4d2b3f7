"""Decorators that say who may reach a view. `urls` wraps every view in one of them, or names the view as public."""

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

_SQLITE_INTEGER_LIMIT = 2**63  # SQLite takes only integers below this

View = Callable[..., HttpResponseBase]


def account_of(request: HttpRequest) -> Account:
    """Return the signed-in account. Call this only from a view that requires one."""
    account = signed_in(request)
    assert account
    return account


def for_viewers(view: View) -> View:
    """Admit whoever may see results: anyone, or only those with an account or a token. Pass the view the `Viewer`."""

    @wraps(view)
    def guarded(request: HttpRequest, **values: Any) -> HttpResponseBase:
        if viewer := viewer_of(request):
            return view(request, viewer, **values)
        if token_in(request) or request.path.startswith("/api/"):
            accounts.entrant_with_token(token_in(request))  # raises, with what is wrong with the token
        return redirect_to_login(request.get_full_path())

    return guarded


def with_account(view: View) -> View:
    """Admit anyone who is signed in."""
    return never_cache(login_required(view))


def for_organiser(view: View) -> View:
    """Admit only an organiser."""

    @wraps(view)
    def guarded(request: HttpRequest, **values: Any) -> HttpResponseBase:
        if not account_of(request).is_organiser:
            raise PermissionDenied
        return view(request, **values)

    return with_account(guarded)


def member(view: View, or_organiser: bool = False) -> View:
    """Admit the members of the entrant whose number is in the address, and pass the view that `Entrant`.

    Anyone else gets a 404, as if there were no such entrant.
    """

    @wraps(view)
    def guarded(request: HttpRequest, entrant: int, **values: Any) -> HttpResponseBase:
        account = account_of(request)
        with server().reading() as store:
            stored_entrant = store.entrants.numbered(entrant) if entrant < _SQLITE_INTEGER_LIMIT else None
        if not stored_entrant:
            raise Http404
        is_member = account.entrant == stored_entrant.name
        if is_member or (or_organiser and account.is_organiser):
            return view(request, stored_entrant, **values)
        raise Http404

    return with_account(guarded)


def member_or_organiser(view: View) -> View:
    """Admit the members of the entrant whose number is in the address, and any organiser."""
    return member(view, or_organiser=True)


def with_token(view: View) -> View:
    """Admit a request that has an entrant's token, and pass the view that entrant's name. Cookies are ignored."""

    @wraps(view)
    def guarded(request: HttpRequest, **values: Any) -> HttpResponseBase:
        entrant_name = accounts.entrant_with_token(token_in(request))
        return view(request, entrant_name, **values)

    return never_cache(csrf_exempt(guarded))
