"""Who a request comes from, as far as that decides which results it may see."""

from contextlib import suppress

from django.http import HttpRequest

from arena.server import accounts
from arena.server.models import Account
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.site import Site, Viewer

_MEMBER_KEY = "arena.member"  # in the WSGI environ, so that a token is looked up once for each request


def signed_in(request: HttpRequest) -> Account | None:
    """The account that a request comes from, if any. A suspended one counts as none."""
    user = getattr(request, "user", None)
    return user if isinstance(user, Account) else None


def token_in(request: HttpRequest) -> str:
    """The token that a request carries. It is empty if there is none."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def viewer_of(request: HttpRequest) -> Viewer | None:
    """Who is looking, or None if they may see no results. With `?public`, a member sees only what every member may."""
    member = _cached_member(request)
    if not member:
        return None if server().contest.is_for_members else Viewer()
    return Viewer() if "public" in request.GET else member


def site_for(request: HttpRequest) -> Site | None:
    """The latest site as a request may see it. None if there is none yet, or none for this viewer."""
    viewer = viewer_of(request)
    return server().site_for(viewer) if viewer else None


def _cached_member(request: HttpRequest) -> Viewer | None:
    if _MEMBER_KEY not in request.META:
        request.META[_MEMBER_KEY] = _look_up_member(request)
    member: Viewer | None = request.META[_MEMBER_KEY]
    return member


def _look_up_member(request: HttpRequest) -> Viewer | None:
    """The entrant or organiser that a request's token names, or else its session. None for a stranger."""
    if token := token_in(request):
        with suppress(RefusalError):
            return Viewer(accounts.entrant_with_token(token))
    account = signed_in(request)
    return Viewer(account.entrant or None, account.is_organiser) if account else None
