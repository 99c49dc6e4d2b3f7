"""The jury's page. Its acts are those of the commands, and take effect at once."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from arena.errors import ArenaError, HostError
from arena.server import uploads
from arena.server.arrivals import answered_until, received_at
from arena.server.forms import JuryForm
from arena.server.state import server
from arena.store import Store
from arena.text import join_words
from arena.tournament import jury
from arena.tournament.formats import format_of
from arena.tournament.lookup import entrant_named

_LATEST_ACTS = 30


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    """Show the form for an act of the jury, the orders that the runner has still to carry out, and the latest acts."""
    form = JuryForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            with server().writing() as store:
                outcome = _carry_out(store, request, form.cleaned_data)
                messages.success(request, outcome)
            return redirect("jury")
        except HostError:
            raise
        except ArenaError as error:
            form.add_error(None, str(error))
    with server().reading() as store:
        values = {
            "form": form,
            "identical": uploads.identical_uploads(store),
            "freezing": [tournament.name for tournament in store.outlines() if tournament.freeze_order],
            "embargoes": [
                (tournament, format_of(tournament).count_rounds())
                for tournament in store.outlines()
                if tournament.is_embargoed
            ],
            "rejudging": store.jury.rejudging(),
            "acts": store.jury.acts()[::-1][:_LATEST_ACTS],
        }
    return render(request, "server/jury.html", values)


def _carry_out(store: Store, request: HttpRequest, fields: dict[str, Any]) -> str:
    """Carry out the act that a valid form asks for, and return a sentence on what came of it."""
    contest = server().contest
    name = fields["tournament"]
    reason = fields["reason"]
    bot = entrant_named(store, fields["bot"], contest) if fields["bot"] else ""
    match fields["action"]:
        case "disqualify" | "reinstate":
            return jury.disqualify(store, bot, name or None, reason, undo=fields["action"] == "reinstate")
        case "freeze":
            jury.freeze(store, contest, name, reason)
            return jury.describe_freeze(store.tournaments(name)[0])
        case "unfreeze":
            return jury.unfreeze(store, name, reason)
        case "release":
            return jury.release(store, name, fields["round"], reason)
        case "rejudge":
            game_ids = fields["games"].replace(",", " ").split()
            acts = jury.rejudge(store, name or None, reason, game_ids, bot or None)
            return f"Games of {join_words(acts)} will be played again." if acts else "No game needs to be played again."
        case _:  # "reveal"
            if answered_until() < received_at(request):
                raise ArenaError("An upload has just arrived, and may be in time. Try again in a moment.")
            revealed = jury.reveal(store, name)
            return f"Revealed the seed of {join_words(tournament.name for tournament in revealed)}."
