"""A visitor who has cookies of their own and no browser."""

import json
import re
import secrets
from http.cookiejar import CookieJar
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

FORM = {
    "people": 1,
    "bots": ["House bots/greedy"],
    "length": "1 round",
    "pace": "Normal",
    "wild_draw_four": "challenge",
    "uno_penalty": 2,
}


class Answer(NamedTuple):
    status: int
    url: str
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


class Visitor:
    def __init__(self, lobby, headers=()):
        self.lobby, self.headers, self.table = lobby, dict(headers), None
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        self.first_page = self.get(lobby)
        self.token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.first_page.text)[1]

    def get(self, url, data=None, headers=()):
        try:
            response = self._opener.open(Request(url, data, self.headers | dict(headers)), timeout=60)
        except HTTPError as error:
            response = error
        with response:
            return Answer(response.status, response.url, response.read())

    def post(self, url, headers=(), **fields):
        # A browser has another token for each page that it loads, so that no two sendings look alike.
        data = {"csrfmiddlewaretoken": self.token, "sending": secrets.token_hex()} | fields
        return self.get(url, urlencode(data, doseq=True).encode(), headers)

    def open(self, **choices):
        answer = self.post(self.lobby, **FORM | choices)
        self.table = answer.url
        return answer

    def join(self, table, name=""):
        self.table = table
        return self.post(table, name=name)

    def view(self, version=0):
        return self.get(f"{self.table}view?version={version}").json()

    def view_when(self, condition):
        seen = self.view()
        while not condition(seen):
            seen = self.view(seen["version"])
        return seen

    def question(self):
        return self.view_when(lambda seen: seen.get("question"))["question"]

    def answer(self, question, choice=0, **options):
        return self.post(f"{self.table}commands", kind="answer", question=question["number"], choice=choice, **options)

    def leave(self):
        return self.post(f"{self.table}leave")
