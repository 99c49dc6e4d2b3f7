"""The editor, in which an entrant writes a bot of one file, tries it, and hands it in."""

import shutil
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from arena.languages import LANGUAGES
from arena.model.entrant import Entrant
from arena.paths import example_bots
from arena.server import challenges, uploads
from arena.server.arrivals import received_at
from arena.server.models import Challenge, Draft
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.access import account_of
from arena.server.views.challenges import in_full, quota_values
from arena.server.views.files import files_of
from arena.text import readable

MOST_BYTES = 200_000
GAMES = 20

_OWN_VERSION = "version"


_LANGUAGES = {name: each for name, each in LANGUAGES.items() if each.editor_mode}


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The draft and its latest try. Whatever else a POST does, it saves the draft first."""
    account = account_of(request)
    draft = Draft.objects.filter(account=account).first() or Draft(account=account, **_starter("python"))
    problem = None
    if request.method == "POST":
        try:
            onward = _act(request, entrant, draft)
            wants_json = request.headers.get("Accept") == "application/json"
            return JsonResponse({}) if wants_json else redirect(onward)
        except RefusalError as error:
            if request.headers.get("Accept") == "application/json":
                raise
            problem = error
    latest = Challenge.objects.filter(entrant=entrant.name, author=account).order_by("-pk").first()
    values = {
        "entrant": entrant,
        "draft": draft,
        "language": _LANGUAGES[draft.language],
        "file_name": _file_name(draft.language),
        "starts": _starts(entrant),
        "rivals": challenges.rivals_of(entrant.name),
        "shown": latest and in_full(request, latest),
        "problem": problem,
        "games": GAMES,
        "rival": latest.rival_name if latest else challenges.DEFAULT_RIVAL,
    }
    status = problem.status if problem else 200
    return render(request, "server/editor.html", values | quota_values(entrant), status=status)


def _act(request: HttpRequest, entrant: Entrant, draft: Draft) -> str:
    """Do what the form asks, and return the address of the page that comes next."""
    action = request.POST.get("action")
    if action == "start":
        for name, value in _start(entrant, request.POST.get("start", "")).items():
            setattr(draft, name, value)
    else:
        draft.text = request.POST.get("text", draft.text).replace("\r\n", "\n")
        # Another tab may have begun again in another language.
        draft.language = language if (language := request.POST.get("language", "")) in _LANGUAGES else draft.language
    if len(data := draft.text.encode(errors="replace")) > MOST_BYTES:
        raise RefusalError(f"The editor holds up to {MOST_BYTES // 1000} KB. Upload a larger bot as a file.", 413)
    draft.save()
    file = SimpleUploadedFile(_file_name(draft.language), data)
    if action == "try":
        for earlier in Challenge.objects.filter(author=draft.account, status__in=Challenge.WAITING):
            challenges.stop(earlier)
        challenges.add(entrant.name, [file], "a draft", request.POST.get("rival", ""), GAMES, draft.account)
    if action == "hand-in":
        with server().writing() as store:
            uploads.add_upload(store, server().contest, entrant.name, [file], received_at(request))
        return reverse("entrant", args=[entrant.number])
    return request.path + ("#try" if action == "try" else "")


def _starts(entrant: Entrant) -> dict[str, str]:
    """What a draft can begin from, each in words."""
    own = {_OWN_VERSION: "My latest version"} if _latest_version(entrant) else {}
    return {
        name: f"The {each.title} starter"
        for name, each in _LANGUAGES.items()
        if name == "python" or shutil.which(each.version[0])
    } | own


def _start(entrant: Entrant, choice: str) -> dict[str, str]:
    if choice not in _starts(entrant):
        raise RefusalError("Choose a starter from the list.")
    if choice == _OWN_VERSION and (found := _latest_version(entrant)):
        language, file = found
        return {"language": language, "text": readable(file.read_bytes()).replace("\r\n", "\n")}
    return _starter(choice)


def _file_name(language: str) -> str:
    return f"bot{_LANGUAGES[language].extensions[0]}"


def _starter(language: str) -> dict[str, str]:
    file = example_bots() / "starters" / language / _file_name(language)
    return {"language": language, "text": file.read_text("utf-8")}


def _latest_version(entrant: Entrant) -> tuple[str, Path] | None:
    """The language and the file of the entrant's latest version, if the editor can hold it."""
    with server().reading() as store:
        versions = [each for each in store.hand_ins.versions(entrant.name) if each.bot.hash]
        try:
            files = list((store.folder / files_of(store, versions[-1], unpacked=True)).iterdir()) if versions else []
        except RefusalError:
            return None
    if len(files) != 1 or not files[0].is_file() or files[0].stat().st_size > MOST_BYTES:
        return None
    return next(((name, files[0]) for name, each in _LANGUAGES.items() if each.extensions[0] == files[0].suffix), None)
