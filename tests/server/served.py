"""A real `arena serve` in a folder, and its visitors."""

import json
import os
import re
import secrets
import signal
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from html import unescape

import psutil
import requests

from tests import warm
from tests.harness import ROOT, Folder, dice, wait_until

PASSWORD = "correct horse battery"
STARTER = (ROOT / "bots/starters/python/bot.py").read_text()
BROKEN = "import sys\nsys.exit('I lost my marbles')\n"
LADDER = {"name": "ladder", "format": "ladder", "games_per_bot": 8, "rules": {"rounds": 1}}
# It answers with the first legal entry. With no `json` to import, it starts in half of the starter's time.
PLAIN = """import sys
for line in sys.stdin:
    if legal := line.partition('"legal":[')[2]:
        print(legal.partition("}")[0] + "}", flush=True)
"""


def version(mark):
    return f"{PLAIN}# {mark}\n"


def write_contest(folder, *tournaments, **top):
    """Write tournaments.yaml. Its house bots are dice, which start quickly. Pass `bots` to get the example bots."""
    house = ["random", "greedy"]
    contest = {"submissions": "submissions", "bots": dice(*house), "house": house}
    contest["tournaments"] = tournaments or [LADDER]
    folder.write("draft.yaml", json.dumps(contest | top, indent=1)).rename(folder / "tournaments.yaml")


class Visitor(requests.Session):
    """A browser without JavaScript, or with a `token`, a script."""

    def __init__(self, url, token=None):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers.update({"Authorization": f"Bearer {token}"} if token else {})

    def request(self, method, url, **options):
        return super().request(method, url if "://" in url else self.url + url, **{"timeout": 60} | options)

    def send_form(self, address, files=None, follow=True, **fields):
        if "csrftoken" not in self.cookies:
            self.get("/account/sign-in")
        # A browser has another token for each page that it loads, so that no two sendings look alike.
        data = {"csrfmiddlewaretoken": self.cookies["csrftoken"], "sending": secrets.token_hex()} | fields
        return self.post(address, data=data, files=files, allow_redirects=follow, headers={"Origin": self.url})

    def join(self, link, username, **fields):
        self.get(link)
        page = self.send_form(link, username=username, password1=PASSWORD, password2=PASSWORD, **fields)
        assert re.search("/(entrants/[0-9]+|organiser)/$", page.url), text_of(page)
        self.home = page.url.removeprefix(self.url)
        return self

    def sign_in(self, username, password=PASSWORD):
        return self.send_form("/account/sign-in", login=username, password=password)

    @property
    def is_signed_in(self):
        return self.get("/account/", allow_redirects=False).status_code == 200

    def upload(self, code, name="bot.py"):
        return self.post("/api/v1/submissions", files={"file": (name, code)})

    def verdict(self, number):
        def done():
            submission = self.get(f"/api/v1/submissions/{number}").json()
            return submission["status"] not in ("queued", "checking") and submission

        return wait_until(done, pause=0.1)

    def hand_in(self, code, name="bot.py"):
        answer = self.upload(code, name)
        assert answer.status_code == 202, answer.text
        return self.verdict(answer.json()["id"])

    def ask_to_challenge(self, code, rival, games):
        return self.post("/api/v1/challenges", {"rival": rival, "games": games}, files={"file": ("bot.py", code)})

    def outcome(self, number):
        def done():
            challenge = self.get(f"/api/v1/challenges/{number}").json()
            return challenge["status"] not in ("queued", "playing") and challenge

        return wait_until(done, pause=0.1)

    def challenge(self, code, rival, games=4):
        answer = self.ask_to_challenge(code, rival, games)
        assert answer.status_code == 202, answer.text
        return self.outcome(answer.json()["id"])


def text_of(page):
    return " ".join(unescape(re.sub("<[^>]*>", "", page.text.partition("<body")[2])).split())


def secret_on(page):
    return unescape(re.search('id="secret" readonly value="([^"]+)"', page.text)[1])


# The markup by which the organiser's page shows a state, whatever its wording.
EDIT_WAITS = 'name="digest"'
FILE_HAS_A_MISTAKE = 'id="mistakes"'
RUNNER_IS_IDLE = 'id="runner" data-activity="idle"'
RUNNER_WARNS = 'id="runner"((?!</li>).)*class="note"'


def organisers_page(organiser, state):
    """Wait for the organiser's page to show one of those states, and return it."""
    return wait_until(lambda: re.search(state, (page := organiser.get("/organiser/")).text, re.S) and page, pause=0.1)


def confirm_edit(organiser):
    """Wait for the organiser's page to ask about an edit, and confirm it. Returns what the page said it would cost."""
    page = organisers_page(organiser, EDIT_WAITS)
    digest = re.search('name="digest" value="([^"]+)"', page.text)[1]
    assert "The edit is in force" in text_of(organiser.send_form("/organiser/confirm", digest=digest))
    return text_of(page).partition("not in force yet ")[2].partition(" If you did not mean")[0]


class Contest:
    """What a test can ask of a contest, whether a real server has it or an `Application`."""

    reader = None  # the visitor who reads the standings, if a stranger may not

    def script(self, name):
        return self.visitor(self.folder.arena("token", name).stdout.strip())

    def standings(self, tournament="ladder"):
        answer = (self.reader or self.visitor()).get("/api/v1/leaderboard", params={"tournament": tournament})
        return answer.json()["tournaments"][0] if answer.ok else {"standings": [], "complete": False}


class Served(Contest):
    """A real server. If it is `forked` from tests/warm.py, it starts sooner, and hashes passwords only lightly."""

    def __init__(self, folder, *flags, forked=False):
        self.folder = folder
        self.flags = flags
        self.forked = forked
        self.port = 0
        self.authority = True  # or the file of the certificate authority that visitors trust

    def start(self):
        arguments = [str(word) for word in ("serve", "--port", self.port, *self.flags)]
        stderr_file = (self.folder / "stderr.txt").absolute()
        if self.forked:
            environment = os.environ | self.folder.env
            self.process = warm.Process(arguments, self.folder.path, environment, stderr_file=stderr_file)
        else:
            with open(stderr_file, "a") as stderr:
                self.process = self.folder.start_cold(*arguments, stderr=stderr)
        line = self.process.stdout.readline()
        assert line, self.stderr
        self.url = line.split()[-1]
        self.port = self.port or self.url.rpartition(":")[2]
        return self

    @property
    def stderr(self):
        return (self.folder / "stderr.txt").read_text()

    def first_link(self):
        return self.process.stdout.readline().split()[-1]

    def stop(self):
        if self.process.stdout.closed:
            return
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.communicate(timeout=40)
        finally:
            self.process.kill()

    def visitor(self, token=None):
        visitor = Visitor(self.url, token)
        visitor.verify = self.authority
        return visitor

    def wait_for(self, condition, tournament="ladder"):
        return wait_until(lambda: condition(found := self.standings(tournament)) and found, pause=0.1)

    def rated(self, name, number=1, tournament="ladder"):
        def has_it(found):
            return any((row["bot"], row["version"]) == (name, number) and row["games"] for row in found["standings"])

        return self.wait_for(lambda found: found["complete"] and has_it(found), tournament)

    def healthy(self):
        return self.visitor().get("/healthz").status_code == 200


@contextmanager
def serving(path, *flags, tournaments=(), env=None, forked=True, **top):
    folder = Folder(path)
    folder.path.mkdir(exist_ok=True)
    folder.env = env or {}
    if tournaments is not None:
        write_contest(folder, *tournaments, **top)
    server = Served(folder, *flags, forked=forked).start()
    try:
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.stderr, server.stderr


def background(server, name):
    """The id of one of a server's background processes: the child of the web process that has that name's lock."""
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.Error):
            if any(file.path.endswith(f"/{name}.lock") for file in child.open_files()):
                return child.pid
    return None


@contextmanager
def paused(server, name):
    pid = wait_until(lambda: background(server, name))
    with ExitStack() as stack:
        for file in ("server.db", "arena.db"):  # so that it is not stopped while it holds their locks
            database = stack.enter_context(closing(sqlite3.connect(server.folder / "results" / file, timeout=60)))
            database.execute("BEGIN IMMEDIATE")
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)
