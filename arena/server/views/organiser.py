"""The organiser's pages: the server's state, the people, announcements, grades and the logs."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.course.feedback import write_feedback
from arena.course.grades import grades_csv
from arena.errors import ArenaError, HostError
from arena.server import accounts, teams, uploads
from arena.server.forms import AnnouncementForm, GradesForm, InviteForm, MoveForm
from arena.server.layout import public_url
from arena.server.logs import SERVER_LOG
from arena.server.models import Account, Announcement, Link
from arena.server.refusals import RefusalError
from arena.server.repeated_forms import repeatable
from arena.server.state import server
from arena.server.views.access import account_of
from arena.server.views.files import attachment, zipped
from arena.server.views.team import show_link
from arena.text import readable
from arena.tournament.masks import Masks
from arena.workers.logs import LOG_NAME

_LATEST_VERDICTS = 30
_LOG_BYTES = 100_000

_page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def _posted_data(request: HttpRequest) -> dict[str, str] | None:
    return request.POST.dict() if request.method == "POST" else None


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    """Show what the server is doing, what is wrong, the queue and the latest verdicts."""
    with server().reading() as store:
        values = {
            "state": server(),
            "review": server().file.review,
            "queue": uploads.waiting_in_check_order(store),
            "latest": store.hand_ins.latest_checked(_LATEST_VERDICTS)[::-1],
            "entrants": store.entrants.all(),
        }
    return render(request, "server/organiser.html", values)


@require_POST
def confirm_edit(request: HttpRequest) -> HttpResponse:
    """Put in force an edit of the tournament file that was held back because of what it costs."""
    server().file.confirm(request.POST.get("digest", ""))
    messages.success(request, "The edit is in force.")
    return redirect("organiser")


@_page_with_form
def people(request: HttpRequest) -> HttpResponse:
    """Show every entrant that has a page, with its members, and the form that invites someone."""
    form = InviteForm(_posted_data(request))
    contest = server().contest
    if form.is_valid():
        name = form.cleaned_data["name"]
        try:
            with server().writing() as store:
                link = accounts.invitation(store, contest, name, public_url(request), account_of(request))
            return show_link(request, f"An invitation for {name}", link, Link.Kind.INVITATION, reverse("people"))
        except RefusalError as error:
            form.add_error("name", str(error))
    members = defaultdict(list)
    for account in Account.objects.order_by("username"):
        members[account.entrant].append(account)
    with server().reading() as store:
        entrants = [entrant for entrant in store.entrants.all().values() if entrant.number]
        values = {
            "form": form,
            "contest": contest,
            "entrants": sorted(entrants, key=lambda entrant: entrant.label.casefold()),
            "members": members,
            "public_labels": Masks(store).labels(),
            "hand_ins": store.hand_ins.counts(),
            "teamless": [account for account in members[""] if not account.is_organiser],
            "organisers": Account.objects.filter(is_organiser=True).order_by("username"),
        }
    return render(request, "server/people.html", values)


@_page_with_form
def person(request: HttpRequest, number: int) -> HttpResponse:
    """Show one account, with the form that moves it to another team."""
    account = get_object_or_404(Account, pk=number)
    contest = server().contest
    form = MoveForm(_posted_data(request))
    if form.is_valid():
        try:
            teams.check_may_move(contest, account)
            typed_name = form.cleaned_data["entrant"]
            with server().writing() as store:
                entrant = accounts.entrant_for(store, contest, typed_name) if typed_name else None
            teams.move(contest, account, entrant.name if entrant else "")
            messages.success(request, f"{account.username} is now in {entrant.label if entrant else 'no team'}.")
            return redirect("people")
        except RefusalError as error:
            form.add_error("entrant", str(error))
    return render(request, "server/person.html", {"form": form, "account": account, "contest": contest})


@require_POST
def invite_roster(request: HttpRequest) -> HttpResponse:
    """Make an invitation for each person on the roster who has not joined, and serve the links as CSV."""
    with server().writing() as store:
        links = accounts.roster_invitations(store, server().contest, public_url(request), account_of(request))
    return attachment(links, "invitations.csv", "text/csv")


@require_POST
def reset_password(request: HttpRequest, number: int) -> HttpResponse:
    """Make a link that sets an account's password."""
    account = get_object_or_404(Account, pk=number)
    link = accounts.reset_link(account, public_url(request), account_of(request))
    return show_link(request, f"A new password for {account.username}", link, Link.Kind.RESET, reverse("people"))


@require_POST
def suspend(request: HttpRequest, number: int, suspended: bool) -> HttpResponse:
    """Suspend an account, or restore it."""
    account = get_object_or_404(Account, pk=number)
    if account == account_of(request):
        raise RefusalError("You cannot suspend your own account. Another organiser can.")
    accounts.set_suspended(account, suspended)
    outcome = "is suspended. Their bot plays on unless the jury disqualifies it." if suspended else "can sign in again."
    messages.success(request, f"{account.username} {outcome}")
    return redirect("people")


@_page_with_form
def announcements(request: HttpRequest) -> HttpResponse:
    """Show the announcements, and the form that posts one."""
    form = AnnouncementForm(_posted_data(request))
    if form.is_valid():
        Announcement.objects.create(text=form.cleaned_data["text"])
        server().read_announcements()
        return redirect("announcements")
    return render(request, "server/announcements.html", {"form": form, "posted": Announcement.objects.order_by("-pk")})


@require_POST
def remove_announcement(request: HttpRequest, number: int) -> HttpResponse:
    """Take an announcement down."""
    Announcement.objects.filter(pk=number).delete()
    server().read_announcements()
    return redirect("announcements")


@repeatable
@_page_with_form
def grades(request: HttpRequest) -> HttpResponseBase:
    """Serve the grades as CSV, or the feedback as a zip. If the grades come with warnings, show those first."""
    form = GradesForm(_posted_data(request))
    warnings: list[str] = []
    if form.is_valid():
        try:
            download = _grades_or_feedback(request, form.cleaned_data, warnings)
            if not warnings or "anyway" in request.POST:
                return download
        except HostError:
            raise
        except ArenaError as error:
            form.add_error(None, str(error))
    return render(request, "server/grades.html", {"form": form, "warnings": warnings})


def _grades_or_feedback(request: HttpRequest, fields: dict[str, str], warnings: list[str]) -> HttpResponseBase:
    """Make the download that the grades form asks for. Any warnings on the grades are appended to `warnings`."""
    contest = server().contest
    tournament = fields["tournament"] or None
    with server().reading() as store:
        if "feedback" in request.POST:
            with tempfile.TemporaryDirectory() as scratch:
                write_feedback(store, contest, tournament, Path(scratch), computer=None)
                return zipped(Path(scratch), "feedback")
        thresholds = _split_thresholds(fields["threshold"])
        text = grades_csv(store, contest, tournament, thresholds, warnings.append)
        return attachment(text, "grades.csv", "text/csv")


def _split_thresholds(text: str) -> list[str]:
    """Split at spaces and commas, so that `60 %, random = 80%` gives `60%` and `random=80%`."""
    # Spaces before a % or around an = are inside one threshold.
    without_inner_spaces = re.sub(r"\s+(?=[%=])|(?<==)\s+", "", text)
    return without_inner_spaces.replace(",", " ").split()


@require_safe
def logs(request: HttpRequest) -> HttpResponse:
    """Show the end of the server's log, and of the runs' log."""
    results = server().options.results
    tails = {name: _tail_of(results / name) for name in (SERVER_LOG, LOG_NAME)}
    return render(request, "server/logs.html", {"logs": tails})


def _tail_of(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LOG_BYTES))
        return readable(file.read(_LOG_BYTES))
