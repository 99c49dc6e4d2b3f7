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
from arena.server.views.challenges import quota_values, with_games_and_review
from arena.server.views.files import folder_of
from arena.text import readable

MOST_BYTES = 200_000
GAMES = 20  # in one try of a draft

_OWN_VERSION = "version"  # the starting point that is the entrant's latest version, and not a language's starter
_LANGUAGES = {name: language for name, language in LANGUAGES.items() if language.editor_mode}


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Show the draft and its latest try. Whatever else a POST does, it saves the draft first."""
    account = account_of(request)
    draft = Draft.objects.filter(account=account).first() or Draft(account=account, **_starter_fields("python"))
    problem = None
    if request.method == "POST":
        wants_json = request.headers.get("Accept") == "application/json"
        try:
            next_address = _save_and_act(request, entrant, draft)
            return JsonResponse({}) if wants_json else redirect(next_address)
        except RefusalError as error:
            if wants_json:
                raise
            problem = error
    latest = Challenge.objects.filter(entrant=entrant.name, author=account).order_by("-pk").first()
    values = {
        "entrant": entrant,
        "draft": draft,
        "language": _LANGUAGES[draft.language],
        "file_name": _file_name(draft.language),
        "starts": _starting_points(entrant),
        "rivals": challenges.rivals_of(entrant.name),
        "shown": with_games_and_review(request, latest) if latest else None,
        "problem": problem,
        "games": GAMES,
        "rival": latest.rival_name if latest else challenges.DEFAULT_RIVAL,
    }
    status = problem.status if problem else 200
    return render(request, "server/editor.html", values | quota_values(entrant), status=status)


def _save_and_act(request: HttpRequest, entrant: Entrant, draft: Draft) -> str:
    """Save the draft, try it or hand it in if the form asks for that, and return the address of the next page."""
    action = request.POST.get("action")
    if action == "start":
        fields = _starting_fields(entrant, request.POST.get("start", ""))
        draft.language = fields["language"]
        draft.text = fields["text"]
    else:
        draft.text = request.POST.get("text", draft.text).replace("\r\n", "\n")
        # Another tab may have begun again in another language, so the form says which language its text is in.
        language = request.POST.get("language", "")
        if language in _LANGUAGES:
            draft.language = language
    data = draft.text.encode(errors="replace")
    if len(data) > MOST_BYTES:
        raise RefusalError(f"The editor holds up to {MOST_BYTES // 1000} KB. Upload a larger bot as a file.", 413)
    draft.save()

    file = SimpleUploadedFile(_file_name(draft.language), data)
    if action == "try":
        for earlier in Challenge.objects.filter(author=draft.account, status__in=Challenge.WAITING):
            challenges.stop(earlier)
        challenges.add(entrant.name, [file], "a draft", request.POST.get("rival", ""), GAMES, draft.account)
        return request.path + "#try"
    if action == "hand-in":
        with server().writing() as store:
            uploads.add_upload(store, server().contest, entrant.name, [file], received_at(request))
        return reverse("entrant", args=[entrant.number])
    return request.path


def _starting_points(entrant: Entrant) -> dict[str, str]:
    """Return what a draft can begin from, as each choice's value in the form and its label."""
    choices = {}
    for name, language in _LANGUAGES.items():
        if name == "python" or shutil.which(language.version[0]):  # whether its toolchain is installed
            choices[name] = f"The {language.title} starter"
    if _latest_version(entrant):
        choices[_OWN_VERSION] = "My latest version"
    return choices


def _starting_fields(entrant: Entrant, choice: str) -> dict[str, str]:
    """Return the language and the text of a draft that begins from one of the `_starting_points`."""
    if choice not in _starting_points(entrant):
        raise RefusalError("Choose a starter from the list.")
    if choice == _OWN_VERSION and (latest := _latest_version(entrant)):
        language, file = latest
        return {"language": language, "text": readable(file.read_bytes()).replace("\r\n", "\n")}
    return _starter_fields(choice)


def _file_name(language: str) -> str:
    return f"bot{_LANGUAGES[language].extensions[0]}"


def _starter_fields(language: str) -> dict[str, str]:
    """Return the language and the text of a draft that begins from a language's starter."""
    file = example_bots() / "starters" / language / _file_name(language)
    return {"language": language, "text": file.read_text("utf-8")}


def _latest_version(entrant: Entrant) -> tuple[str, Path] | None:
    """Return the language and the file of the entrant's latest version, if that is one file that the editor takes."""
    with server().reading() as store:
        versions = [version for version in store.hand_ins.versions(entrant.name) if version.bot.hash]
        if not versions:
            return None
        try:
            folder = store.folder / folder_of(store, versions[-1], unpacked=True)
        except RefusalError:
            return None
        files = list(folder.iterdir())
    if len(files) != 1:
        return None
    [file] = files
    if not file.is_file() or file.stat().st_size > MOST_BYTES:
        return None
    for name, language in _LANGUAGES.items():
        if language.extensions[0] == file.suffix:
            return name, file
    return None
