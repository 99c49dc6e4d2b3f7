"""`arena submit --server`: uploading a bot to a contest's server, and waiting for its verdict."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError

from arena.bots import SnapshotStore
from arena.errors import ArenaError, UsageError
from arena.hosts import is_loopback

TOKEN_VARIABLE = "ARENA_TOKEN"

_ANSWER_S = 120
_POLL_S = 0.5
_OUTAGE_S = 60  # for which a server may be away, as in a restart, while the verdict is awaited


class Submission(BaseModel):
    """What the server says of an upload."""

    id: int
    status: str
    detail: str
    bot: str
    report: str
    plays: str = ""  # a server of an earlier release does not say


class UnreachableError(ArenaError):
    """The server did not answer."""


class Server:
    """A contest's server, as one entrant uses it."""

    def __init__(self, url: str, token: str, insecure: bool = False) -> None:
        host = _host_of(url)
        if not (host and url.startswith(("http://", "https://"))):
            raise UsageError(f"--server is '{url}'. Give the server's whole address, such as https://uno.example.org.")
        if url.startswith("http://") and not (is_loopback(host) or insecure):
            raise UsageError(
                f"Your token and your bot would cross the network unencrypted to {url}. "
                "Use the server's https:// address. If it has none and you trust the network, pass --insecure."
            )
        if not (token.isascii() and token.isprintable() and token):
            raise UsageError(f"Set {TOKEN_VARIABLE} to your token. You can make one on your page at {url}.")
        self._url = url.rstrip("/")
        self._token = token
        self._proxies = {"no_proxy": host} if is_loopback(host) else {}  # a proxy would be sent the token unencrypted

    def upload(self, path: Path) -> Submission:
        """Send the files that a snapshot of the bot has, so without junk, caches or `.git`. Raises BotError."""
        with tempfile.TemporaryDirectory() as scratch:
            snapshots = SnapshotStore(Path(scratch, "bots"))
            archive = Path(shutil.make_archive(f"{scratch}/bot", "zip", snapshots.folder(snapshots.add(path))))
            return self._ask("POST", "", {"file": (archive.name, archive.read_bytes())})

    def wait(self, submission: Submission, say: Callable[[str], object]) -> Submission:
        """Wait for the verdict, and `say` each step on the way."""
        said, give_up = "", time.monotonic() + _OUTAGE_S
        while submission.status in ("queued", "checking"):
            if submission.detail != said:
                say(said := submission.detail)
            time.sleep(_POLL_S)
            try:
                submission, give_up = self._ask("GET", f"/{submission.id}"), time.monotonic() + _OUTAGE_S
            except UnreachableError as error:
                if time.monotonic() > give_up:
                    raise ArenaError(f"{error} The upload is safe, and its verdict will be on your page.") from None
        return submission

    def _ask(self, method: str, rest: str, files: dict[str, tuple[str, bytes]] | None = None) -> Submission:
        address = f"{self._url}/api/v1/submissions{rest}"
        try:
            response = requests.request(
                method,
                address,
                files=files,
                auth=self._sign,
                proxies=self._proxies,
                timeout=_ANSWER_S,
                allow_redirects=False,  # they may lead to plain HTTP, or to another host
            )
        except requests.exceptions.SSLError:
            raise ArenaError(
                f"The certificate of {self._url} is not trusted. Check the address. "
                "If the organiser has a certificate authority of their own, set REQUESTS_CA_BUNDLE to its file."
            ) from None
        except requests.RequestException:
            raise UnreachableError(f"{self._url} cannot be reached. Check the address and your connection.") from None
        try:
            if response.ok and not response.is_redirect:
                return Submission.model_validate_json(response.content)
            raise ArenaError(response.json()["detail"])
        except (ValidationError, ValueError, KeyError, TypeError):
            moved = f" It points to {response.headers['Location']}." if response.is_redirect else ""
            raise UnreachableError(
                f"{self._url} answered {response.status_code} {response.reason}, and not as a contest does.{moved} "
                "Check that this is the address of the contest's first page."
            ) from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"  # as `auth`, so that ~/.netrc cannot replace it
        return request


def _host_of(url: str) -> str | None:
    """The host that requests would connect to. `urlsplit` alone reads some addresses differently."""
    try:
        return urlsplit(requests.Request("GET", url).prepare().url or "").hostname
    except ValueError:
        return None
