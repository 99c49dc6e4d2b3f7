"""A contest's server, as an entrant's commands use it: to hand in, to challenge, and to fetch games."""

import shutil
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError

from arena.bots import SnapshotStore
from arena.errors import ArenaError, UsageError
from arena.hosts import is_loopback
from arena.model.bot import BotSource
from arena.model.pulled import Listing, PulledGame, PulledGames, PulledTournament

TOKEN_VARIABLE = "ARENA_TOKEN"

_ANSWER_SECONDS = 120
_POLL_SECONDS = 0.5
_NAME_CHARS = 50
_OUTAGE_SECONDS = 60  # for which a server may be away, as in a restart, while the verdict is awaited


class Submission(BaseModel):
    """What the server says of an upload."""

    id: int
    status: str
    detail: str
    bot: str
    report: str
    version: int | None
    # A server of an earlier release does not say these.
    plays: str = ""
    page: str = ""
    uploads_left: int | None = None


class RemoteChallenge(BaseModel):
    """What the server says of a challenge."""

    id: int
    status: str
    detail: str
    games: int
    played: int
    result: dict[str, Any] | None
    report: str
    page: str


_Answer = TypeVar("_Answer", bound=BaseModel)


class UnreachableError(ArenaError):
    """The server did not answer."""


class RemoteServer:
    """A contest's server, as one entrant uses it."""

    def __init__(self, url: str, token: str, insecure: bool = False) -> None:
        host = _host_of(url)
        if not (host and url.startswith(("http://", "https://"))):
            raise UsageError(f"--server is '{url}'. Give the server's whole address, such as https://uno.example.org.")
        if url.startswith("http://") and not (is_loopback(host) or insecure):
            raise UsageError(
                f"Your token would cross the network unencrypted to {url}. "
                "Use the server's https:// address. If it has none and you trust the network, pass --insecure."
            )
        if not (token and token.isascii() and token.isprintable()):
            raise UsageError(f"Set {TOKEN_VARIABLE} to your token. You can make one on your page at {url}.")
        self.url = url.rstrip("/")
        self._token = token
        self._proxies = {"no_proxy": host} if is_loopback(host) else {}  # a proxy would be sent the token unencrypted

    def upload(self, bot: BotSource) -> Submission:
        """Hand a bot in. Raises BotError."""
        return self._call(Submission, "POST", "submissions", files=_zipped_for_upload(bot))

    def wait(self, submission: Submission, say: Callable[[str], object]) -> Submission:
        """Wait for the verdict, and `say` each step on the way."""
        last_detail = ""
        while submission.status in ("queued", "checking"):
            if submission.detail != last_detail:
                last_detail = submission.detail
                say(last_detail)
            submission = self._poll(Submission, f"submissions/{submission.id}", "The upload is safe, and its verdict")
        return submission

    def challenge(self, bot: BotSource, rival: str, games: int) -> RemoteChallenge:
        """Make a challenge. Raises BotError."""
        return self._call(
            RemoteChallenge, "POST", "challenges", files=_zipped_for_upload(bot), data={"rival": rival, "games": games}
        )

    def wait_for_challenge(
        self, challenge: RemoteChallenge, say: Callable[[str], object], progress: Callable[[int, int], object]
    ) -> RemoteChallenge:
        """Wait for a challenge to end. `say` is told each step before its games, and `progress` how many are played."""
        last_detail = ""
        while challenge.status in ("queued", "playing"):
            if challenge.played:
                progress(challenge.played, challenge.games)
            elif challenge.detail != last_detail:
                last_detail = challenge.detail
                say(last_detail)
            challenge = self._poll(
                RemoteChallenge, f"challenges/{challenge.id}", "The challenge goes on, and its result"
            )
        return challenge

    def matches(self, bots: Sequence[str]) -> list[PulledTournament]:
        """Return the matches whose games can be fetched, for some bots or by default for the entrant's own."""
        return self._call(Listing, "GET", "matches", params={"bot": list(bots)}).tournaments

    def games(self, tournament: str, first_numbers: Mapping[str, int]) -> list[PulledGame]:
        """Return some games of the matches in `first_numbers`, each from the game with the given number on."""
        wanted = ",".join(f"{match}:{first}" for match, first in first_numbers.items())
        return self._call(PulledGames, "GET", "games", params={"tournament": tournament, "matches": wanted}).games

    def _poll(self, model: type[_Answer], route: str, awaited: str) -> _Answer:
        """Get a route after a pause, and try again while the server is away.

        If the server stays away, the error says that what is `awaited` will be on the entrant's page.
        """
        give_up_at = time.monotonic() + _OUTAGE_SECONDS
        while True:
            time.sleep(_POLL_SECONDS)
            try:
                return self._call(model, "GET", route)
            except UnreachableError as error:
                if time.monotonic() > give_up_at:
                    raise ArenaError(f"{error} {awaited} will be on your page.") from None

    def _call(self, model: type[_Answer], method: str, route: str, **content: Any) -> _Answer:
        """Call the API, and return its answer as a `model`. A GET is repeated while the server says that it is busy.

        Raises ArenaError with the server's refusal, or UnreachableError if the answer is not a contest's.
        """
        response = self._request(method, route, content)
        while method == "GET" and (pause := _pause_asked_for(response)):
            time.sleep(pause)
            response = self._request(method, route, content)
        try:
            if response.ok and not response.is_redirect:
                return model.model_validate_json(response.content)
            raise ArenaError(response.json()["detail"])
        except (ValidationError, ValueError, KeyError, TypeError):
            if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                raise ArenaError(
                    f"The bot is too large for the proxy in front of {self.url}. Leave out build output, libraries "
                    "and training data, or ask the organiser to raise the proxy's limit."
                ) from None
            moved = f" It points to {response.headers['Location']}." if response.is_redirect else ""
            raise UnreachableError(
                f"{self.url} answered {response.status_code} {response.reason}, and not as a contest does.{moved} "
                "Check that this is the address of the contest's first page."
            ) from None

    def _request(self, method: str, route: str, content: Mapping[str, Any]) -> requests.Response:
        try:
            return requests.request(
                method,
                f"{self.url}/api/v1/{route}",
                **content,
                auth=self._add_token,
                proxies=self._proxies,
                timeout=_ANSWER_SECONDS,
                allow_redirects=False,  # they may lead to plain HTTP, or to another host
            )
        except requests.exceptions.SSLError:
            raise ArenaError(
                f"The certificate of {self.url} is not trusted. Check the address. "
                "If the organiser has a certificate authority of their own, set REQUESTS_CA_BUNDLE to its file."
            ) from None
        except requests.RequestException:
            raise UnreachableError(f"{self.url} cannot be reached. Check the address and your connection.") from None

    def _add_token(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"  # as `auth`, so that ~/.netrc cannot replace it
        return request


def _zipped_for_upload(bot: BotSource) -> dict[str, tuple[str, bytes]]:
    """Return the `files` argument for `requests`: a zip of the bot's snapshot, so without junk, caches or `.git`."""
    with tempfile.TemporaryDirectory() as scratch:
        snapshots = SnapshotStore(Path(scratch, "bots"))
        digest = snapshots.add(bot.path)
        archive = shutil.make_archive(f"{scratch}/bot", "zip", snapshots.folder(digest))
        return {"file": (f"{bot.name[:_NAME_CHARS]}.zip", Path(archive).read_bytes())}


def _pause_asked_for(response: requests.Response) -> int:
    """Return the seconds after which a busy server says to ask again. Return 0 if it names no pause, or a long one."""
    if response.status_code not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return 0
    retry_after = response.headers.get("Retry-After", "")
    if retry_after.isdecimal() and int(retry_after) <= _OUTAGE_SECONDS:
        return int(retry_after)
    return 0


def _host_of(url: str) -> str | None:
    """Return the host that `requests` would connect to. `urlsplit` alone reads some addresses differently."""
    try:
        prepared = requests.Request("GET", url).prepare()
        return urlsplit(prepared.url or "").hostname
    except ValueError:
        return None
