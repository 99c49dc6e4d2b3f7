"""An app that mounts the pages under a prefix, with a strict policy: `python -m tests.server.play.app FOLDER`.

Its tables never pause. Their first deal is the key in FOLDER/deal, and a request's `X-Owner` is who opens a table.
"""

import pickle
import sys
from pathlib import Path

from django.http import HttpResponse
from django.urls import include, path

from arena.live.plan import BotSetup, Waits
from arena.live.table import Owner
from arena.live.tables import MAX_WATCHERS
from arena.model.settings import Limits
from arena.sandbox.policy import SandboxConfig
from arena.server.framework import configure
from arena.server.play.service import Offer, PlayService, Visitor, house_bots
from arena.server.play.standalone import TEMPLATES
from arena.server.request_limits import upload_limit
from arena.server.views.assets import asset
from arena.server.web_server import listen, serve_forever
from arena.uno.rules import Rules
from tests.live.seats import role

MOUNT = "games/uno/"
POLICY = "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'"


def with_policy(get_response):
    def middleware(request):
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return middleware


def stored_game(request, service, table_id):
    """What really happened at a table, for a test to compare with what the browsers were told."""
    return HttpResponse(pickle.dumps(service.tables.find(table_id).last_game))


class QuickPlay(PlayService):
    waits = Waits(pace=0, catch=300, move=300)

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def offer(self, request):
        deal = (self.folder / "deal").read_bytes() if (self.folder / "deal").exists() else None
        entrants = {"<b>crashes</b>": role("crash_at", 1), "cheats": role("say", '{"action":"play","card":"Z9"}')}
        bot_setup = BotSetup(self.folder, SandboxConfig(), True, Limits(), deal)
        return Offer({"House bots": house_bots(), "Entrants": entrants}, bot_setup, Rules(rounds=2))

    def visitor(self, request):
        name = request.headers.get("X-Owner")
        return Visitor("", Owner(name, is_guest=False) if name else None)


def main(folder):
    configure(
        TEMPLATES=TEMPLATES,
        ROOT_URLCONF=__name__,
        SECRET_KEY="for a test",
        ALLOWED_HOSTS=["127.0.0.1"],
        MIDDLEWARE=[f"{__name__}.with_policy"],  # none against forged forms: the pages must see to that themselves
    )
    extra = {"service": QuickPlay(folder)}
    urlpatterns.append(path(MOUNT, include("arena.server.play.urls"), extra))
    urlpatterns.append(path("stored/<table_id>", stored_game, extra))
    listener = listen("127.0.0.1", 0)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/{MOUNT}", flush=True)
    serve_forever(listener, MAX_WATCHERS, lambda: upload_limit(1))


urlpatterns = [path("assets/<str:name>", asset)]

if __name__ == "__main__":
    main(Path(sys.argv[1]))
