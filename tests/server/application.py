"""The server's Django application in the test's own process, for the tests that need no socket and no other process.

Requests go through Django's test client. Nothing happens in the background, so such a test never waits for anything:
it calls `read_edits` or `catch_up`, and then looks.
"""

import functools
import io
import tempfile
import threading
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlsplit

import requests
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.urls import get_resolver

from arena.server import arrivals
from arena.server.background.messages import Activity, Health
from arena.server.options import ADDRESS, ServerOptions
from arena.server.publication import Publication
from arena.server.setup import migrate, set_up, web_settings
from arena.store import open_for_reading
from arena.store.locks import make_folder
from arena.tournament.edits import review_files
from arena.tournament.file.schema import ServerSection
from tests.harness import Folder
from tests.server.served import Contest, Visitor, write_contest
from tests.shortcuts import hash_passwords_lightly

URL = "http://localhost"


@functools.cache
def set_up_django():
    """Django can be set up only once in a process, so each Application then points it at its own database."""
    hash_passwords_lightly()
    with tempfile.TemporaryDirectory() as name:
        unused = Path(name)
        set_up(unused, **web_settings(ServerOptions(unused, unused), ServerSection()))


def routes():
    """Every route that the server has, as Django writes it."""

    def below(resolver, prefix):
        for each in resolver.url_patterns:
            route = prefix + str(each.pattern)
            yield from below(each, route) if hasattr(each, "url_patterns") else [route]

    set_up_django()
    return list(below(get_resolver(), ""))


class Application(Contest):
    """One contest's pages and API."""

    url = URL
    current = None  # the one whose database Django has open

    def __init__(self, path, tournaments=(), **top):
        set_up_django()
        from arena.server import accounts  # which needs Django to be set up
        from arena.server.contest_file import ContestFile
        from arena.server.state import ServerState

        self.folder = Folder(path)
        write_contest(self.folder, *tournaments, **top)
        options = ServerOptions(self.folder / "tournaments.yaml", self.folder / "results")
        with open_for_reading(options.results, missing_ok=True) as store:
            contest = review_files(store, options.file).contest
        make_folder(options.results)
        (options.results / ADDRESS).write_text(URL)
        self._use_own_database()
        migrate(options.results)
        self._state = ServerState(options, ContestFile(contest, options.results))
        for process in self._state.processes:  # whose work `catch_up` does
            process.health = Health(Activity.IDLE)
        self._client = Client(enforce_csrf_checks=True)
        self._lock = threading.Lock()
        self.first_link = accounts.first_organiser_link(URL)
        self._publish()

    def visitor(self, token=None, address="127.0.0.1"):
        visitor = Visitor(URL, token)
        visitor.mount(URL, _Transport(self, visitor, address))
        return visitor

    def read_edits(self):
        """Read the contest's files again, as a server does twice a second."""
        self._make_current()
        self._state.file.refresh()

    def catch_up(self):
        """Do what the background processes would: check what waits, play what is missing, and publish the results."""
        from arena.server.background import challenge_games

        self.folder.run()
        self.read_edits()
        if challenge_games.has_waiting():
            challenge_games.play_challenges(self._state.contest, self._state.options, should_stop=lambda: False)
        self._publish()

    def hand_in(self, script, code, name="bot.py"):
        """Upload a bot, catch up, and return its verdict."""
        answer = script.upload(code, name)
        assert answer.status_code == 202, answer.text
        self.catch_up()
        return script.get(f"/api/v1/submissions/{answer.json()['id']}").json()

    def answer(self, request, cookies, address):
        """Django's response to a prepared request of the library `requests`."""
        target = urlsplit(request.url)
        headers = {"Host": target.netloc, **request.headers}
        content_type = headers.pop("Content-Type", "")
        for worked_out in ("Content-Length", "Cookie", "Accept-Encoding"):
            headers.pop(worked_out, None)
        environ = {"REQUEST_METHOD": request.method, "CONTENT_TYPE": content_type, "REMOTE_ADDR": address}
        with self._lock:
            self._make_current()
            self._client.cookies = SimpleCookie(cookies)
            arrivals.note_arrival(environ)
            with arrivals.answering(environ):
                body = request.body or b""
                return self._client.generic(
                    request.method, request.path_url, body, content_type, headers=headers, **environ
                )

    def _publish(self):
        self._make_current()
        with self._state.reading() as store:
            self._state.publish(Publication.of(store, self._state.contest.server.title))

    def _make_current(self):
        self._use_own_database()
        self._state.make_current()

    def _use_own_database(self):
        if Application.current is not self:
            Application.current = self
            connection.close()
            connection.settings_dict["NAME"] = self.folder / "results/server.db"
            cache.clear()  # which counts the attempts to sign in


class _Transport(requests.adapters.BaseAdapter):
    """Carries one visitor's requests to an Application, so that a test reads the same as on a real server."""

    def __init__(self, application, visitor, address):
        self._application = application
        self._visitor = visitor
        self._address = address

    def send(self, request, **_):
        jar = self._visitor.cookies
        answer = self._application.answer(request, jar.get_dict(), self._address)
        for name, cookie in answer.cookies.items():
            jar.set(name, None if cookie["max-age"] == 0 else cookie.coded_value)
        response = requests.Response()
        response.request = request
        response.url = request.url
        response.status_code = answer.status_code
        response.headers.update(answer.headers)
        response.encoding = "utf-8"
        response.raw = io.BytesIO(answer.getvalue())
        return response

    def close(self):
        pass
