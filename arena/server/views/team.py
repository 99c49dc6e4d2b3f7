"""An entrant's page of members, tokens and its label, and what can be done there."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from arena.model.entrant import Entrant
from arena.server import accounts, teams
from arena.server.forms import LabelForm, TokenForm
from arena.server.layout import public_url
from arena.server.models import Account, Link, Token
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.access import account_of

_MOST_OPEN_INVITATIONS = 10


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Show the members and the tokens. A POST makes a new token, which is shown this once."""
    account = account_of(request)
    form = TokenForm(request.POST if request.method == "POST" else None)
    is_member = account.entrant == entrant.name
    if form.is_bound and not is_member:
        raise RefusalError("Only a member makes tokens here. The organiser can run `arena token`.", 403)
    token = accounts.make_token(entrant.name, account, form.cleaned_data["label"]) if form.is_valid() else None
    values = {
        "entrant": entrant,
        "is_member": is_member,
        "contest": server().contest,
        "members": Account.objects.filter(entrant=entrant.name).order_by("pk"),
        "tokens": Token.objects.filter(entrant=entrant.name).order_by("pk"),
        "form": form,
        "label_form": LabelForm(initial={"name": entrant.label}),
        "token": token,
    }
    return render(request, "server/team.html", values)


@require_POST
def revoke(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Revoke a token, if it still exists."""
    Token.objects.filter(entrant=entrant.name, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("team", entrant.number)


@require_POST
def relabel(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Change the label that the bot is shown under."""
    teams.relabel(entrant.name, request.POST.get("name", ""))
    messages.success(request, "The label is changed. The standings will show it in a moment.")
    return redirect("team", entrant.number)


@require_POST
def retire(request: HttpRequest, entrant: Entrant, is_retired: bool) -> HttpResponse:
    """Retire the bot, or bring it back."""
    teams.set_retired(entrant.name, is_retired)
    if is_retired:
        messages.success(request, "The bot is retired. It stays only in the tournaments that are frozen.")
    else:
        messages.success(request, "The bot is back, with the games that it had.")
    return redirect("entrant", entrant.number)


@require_POST
def invite_teammate(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Make a link with which one more person joins the entrant."""
    if server().contest.server.signup != "open":
        raise RefusalError("In this contest the organiser invites everyone. Ask them.", 403)
    teams.check_room(server().contest, entrant.name)
    url = public_url(request)
    link = accounts.make_link(Link.Kind.INVITATION, url, entrant=entrant.name, made_by=account_of(request))
    _delete_oldest_invitations(account_of(request))
    back = reverse("team", args=[entrant.number])
    return show_link(request, f"An invitation to join {entrant.label}", link, Link.Kind.INVITATION, back)


def _delete_oldest_invitations(account: Account) -> None:
    """Delete all but the newest `_MOST_OPEN_INVITATIONS` of the invitations that an account has made."""
    newest_first = Link.objects.filter(kind=Link.Kind.INVITATION, made_by=account).order_by("-pk")
    surplus_ids = list(newest_first.values_list("pk", flat=True)[_MOST_OPEN_INVITATIONS:])
    Link.objects.filter(pk__in=surplus_ids).delete()


def show_link(request: HttpRequest, title: str, link: str, kind: Link.Kind, back: str) -> HttpResponse:
    """Show a new link, this once, on a page that leads on to the address `back`."""
    values = {"title": title, "link": link, "days": accounts.LIFETIMES[kind].days, "back": back}
    return render(request, "server/link.html", values)
