"""The web server with two threads, and views that a test can hold: `python -m tests.server.busy_app FOLDER`.

A request with `?hold=NAME` makes FOLDER/NAME.began, and stays in its view until FOLDER/NAME exists.
Each line on stdin is answered with `answered_until()`, from a thread outside the pool.
"""

import sys
import threading
from ipaddress import ip_network
from pathlib import Path

from django.http import FileResponse, JsonResponse
from django.urls import path

from arena.server import web_server
from arena.server.arrivals import answered_until, received_at
from arena.server.framework import configure
from arena.server.request_limits import SizeLimit
from tests.harness import wait_until

THREADS = 2
MOST_BYTES = 4 << 20
PROXY = "127.0.0.2/31"


def view(request):
    folder = Path(sys.argv[1])
    if name := request.GET.get("hold"):
        (folder / f"{name}.began").touch()
        wait_until((folder / name).exists, 30)
    if "fail" in request.GET:
        raise ValueError("a view failed")
    if "large" in request.GET:
        return FileResponse((folder / "large").open("rb"))
    sizes = [file.size for file in request.FILES.values()]
    return JsonResponse(
        {"received": received_at(request).isoformat(), "from": request.META["REMOTE_ADDR"], "sizes": sizes}
    )


def report():
    for _ in open(0, "rb", buffering=0):  # noqa: SIM115
        print(answered_until().isoformat(), flush=True)


urlpatterns = [path("", view)]

if __name__ == "__main__":
    configure(ROOT_URLCONF=__name__, SECRET_KEY="for a test", ALLOWED_HOSTS=["*"], MIDDLEWARE=[])
    web_server.SILENT_SECONDS = float(sys.argv[2])
    listener = web_server.listen("127.0.0.1", 0)
    print(listener.getsockname()[1], flush=True)
    threading.Thread(target=report, daemon=True).start()
    web_server.serve_forever(listener, THREADS, lambda: SizeLimit(MOST_BYTES, "Too large."), proxy=ip_network(PROXY))
