"""The organiser's pages: the queue, the people, the jury, announcements, grades and the logs."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.server import accounts, submissions
from arena.server.forms import AnnouncementForm, GradesForm, InviteForm, JuryForm
from arena.server.layout import public_url
from arena.server.logs import SERVER_LOG
from arena.server.models import Account, Announcement, Entrant, JuryRequest, Link, Submission
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.access import account_of
from arena.server.views.entrant import show_link
from arena.server.views.files import attachment, zipped
from arena.text import readable
from arena.workers.logs import LOG_NAME

_LATEST = 30
_LOG_BYTES = 100_000

_page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def _posted(request: HttpRequest) -> dict[str, str] | None:
    return request.POST.dict() if request.method == "POST" else None


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    """What the server is doing, what is wrong, the queue and the latest verdicts."""
    done = Submission.objects.exclude(pk__in=submissions.waiting()).select_related("entrant").order_by("-pk")
    values = {"state": server(), "queue": submissions.in_turn(), "latest": done[:_LATEST]}
    return render(request, "server/organiser.html", values | {"has_entrants": Entrant.objects.exists()})


@_page_with_form
def people(request: HttpRequest) -> HttpResponse:
    """Every entrant with its members, and the form that invites someone."""
    form, contest = InviteForm(_posted(request)), server().contest
    if form.is_valid():
        try:
            link = accounts.invitation(form.cleaned_data["name"], contest, public_url(request), account_of(request))
            return show_link(request, f"An invitation for {form.cleaned_data['name']}", link, Link.Kind.INVITATION)
        except RefusalError as error:
            form.add_error("name", str(error))
    entrants = Entrant.objects.prefetch_related("members").annotate(submitted=Count("submissions"))
    values = {
        "form": form,
        "contest": contest,
        "entrants": entrants.order_by("folded_name"),
        "organisers": Account.objects.filter(is_organiser=True).order_by("username"),
    }
    return render(request, "server/people.html", values)


@require_POST
def invite_roster(request: HttpRequest) -> HttpResponse:
    """An invitation for each person on the roster who has not joined, as CSV."""
    links = accounts.roster_invitations(server().contest, public_url(request), account_of(request))
    return attachment(links, "invitations.csv", "text/csv")


@require_POST
def reset_password(request: HttpRequest, number: int) -> HttpResponse:
    """Make a link that sets an account's password."""
    account = get_object_or_404(Account, pk=number)
    link = accounts.reset_link(account, public_url(request), account_of(request))
    return show_link(request, f"A new password for {account.username}", link, Link.Kind.RESET)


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
def jury(request: HttpRequest) -> HttpResponse:
    """The form for an act of the jury, and what came of the latest ones."""
    form = JuryForm(_posted(request))
    if form.is_valid():
        form.save()
        return redirect("jury")
    values: dict[str, object] = {"form": form, "requests": JuryRequest.objects.order_by("-pk")[:_LATEST]}
    values["identical"] = submissions.identical_uploads()
    return render(request, "server/jury.html", values)


@_page_with_form
def announcements(request: HttpRequest) -> HttpResponse:
    """The announcements, and the form that posts one."""
    form = AnnouncementForm(_posted(request))
    if form.is_valid():
        Announcement.objects.create(text=form.cleaned_data["text"])
        return redirect("announcements")
    return render(request, "server/announcements.html", {"form": form, "posted": Announcement.objects.order_by("-pk")})


@require_POST
def remove_announcement(request: HttpRequest, number: int) -> HttpResponse:
    """Take an announcement down."""
    get_object_or_404(Announcement, pk=number).delete()
    return redirect("announcements")


@_page_with_form
def grades(request: HttpRequest) -> HttpResponseBase:
    """The grades as CSV, or the feedback as a zip."""
    form = GradesForm(_posted(request))
    if form.is_valid():
        flags = [f"--tournament={name}" for name in filter(None, [form.cleaned_data["tournament"]])]
        thresholds = [f"--threshold={each}" for each in form.cleaned_data["threshold"].replace(",", " ").split()]
        try:
            if "feedback" not in request.POST:
                return attachment(_command(request, "grades", *flags, *thresholds), "grades.csv", "text/csv")
            with tempfile.TemporaryDirectory() as scratch:
                _command(request, "feedback", scratch, *flags)
                return zipped(Path(scratch), "feedback")
        except RefusalError as error:
            form.add_error(None, str(error))
    return render(request, "server/grades.html", {"form": form})


def _command(request: HttpRequest, *words: str) -> bytes:
    """Run an `arena` command on this contest, in a process of its own since it reads the bots' files."""
    options = server().options
    command = [sys.executable, "-P", "-m", "arena", *words, f"--results={options.results}", f"--contest={options.file}"]
    done = subprocess.run(command, capture_output=True, check=False, env=os.environ | {"PYTHONUTF8": "1"})
    if done.returncode:
        raise RefusalError(readable(done.stderr).removeprefix("Error: "))
    for line in readable(done.stderr).splitlines():
        messages.warning(request, line)
    return done.stdout


@require_safe
def logs(request: HttpRequest) -> HttpResponse:
    """The end of the server's log, and of the runs' log."""
    results = server().options.results
    return render(
        request, "server/logs.html", {"logs": {name: _end_of(results / name) for name in (SERVER_LOG, LOG_NAME)}}
    )


def _end_of(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LOG_BYTES))
        return readable(file.read(_LOG_BYTES))
