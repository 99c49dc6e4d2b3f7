"""No secret crosses a network unencrypted without --insecure. Nothing here can reach another host."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from arena.cli.running import run
from arena.cli.serving import serve
from arena.cli.submitting import submit
from arena.errors import ArenaError, UsageError
from arena.intake.remote import RemoteServer
from arena.server.options import ServerOptions
from arena.server.setup import web_settings
from arena.tournament.file import load
from arena.workers.dask_scheduler import Scheduler, Tls
from tests.harness import Folder, example
from tests.server.served import write_contest


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    def guard(owner, name, host_in):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            if (host := host_in(arguments)) != "127.0.0.1":
                pytest.fail(f"{name} was called for {host}")
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    guard(socket, "getaddrinfo", lambda arguments: arguments[0])
    guard(socket.socket, "connect", lambda arguments: arguments[1][0])
    guard(socket.socket, "bind", lambda arguments: arguments[1][0])
    monkeypatch.setenv("ARENA_TOKEN", "uno_secret")
    monkeypatch.chdir(tmp_path)


def failure_of(command, *arguments):
    """What a command raises. It runs in this process, where the guard is."""
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, arguments).exception


@contextmanager
def redirecting():
    """A server that sends everyone on to another of its pages, and notes what it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.asked.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    "host", ["uno.invalid", "192.0.2.1:8000", "localhost.invalid", "localhost@uno.invalid", r"uno.invalid\@localhost"]
)
def test_a_token_is_not_sent_over_plain_http(host):
    error = failure_of(submit, example("random"), "--server", f"http://{host}")
    assert isinstance(error, UsageError) and "https://" in str(error) and "--insecure" in str(error)


@pytest.mark.parametrize(
    "flags",
    [["https://uno.invalid"], ["http://localhost:1"], ["http://[::1]:1"], ["http://uno.invalid", "--insecure"]],
)
def test_a_token_is_sent_with_tls_or_on_loopback_or_when_told_to(monkeypatch, flags):
    def upload(*_):
        raise ArenaError("uploading")

    monkeypatch.setattr(RemoteServer, "upload", upload)
    assert str(failure_of(submit, example("random"), "--server", *flags)) == "uploading"


def test_a_token_follows_no_redirect_and_takes_no_proxy_to_loopback(monkeypatch):
    with redirecting() as server, redirecting() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert "It points to /elsewhere" in str(failure_of(submit, example("random"), "--server", server.url))
    assert (server.asked, proxy.asked) == (["/api/v1/submissions"], [])


@pytest.mark.parametrize("command", [run, serve])
@pytest.mark.parametrize("address", ["tcp://192.0.2.1:8786", "dask.invalid:8786", "ws://[2001:db8::1]:8786"])
def test_an_unencrypted_scheduler_is_refused_before_anything_starts(tmp_path, command, address):
    error = failure_of(command, "--scheduler", address)
    assert isinstance(error, UsageError) and "tls://" in str(error) and "--insecure" in str(error)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", [run, serve])
def test_insecure_lets_a_command_go_on_to_read_its_file(command):
    error = failure_of(command, "missing.yaml", "--scheduler", "tcp://dask.invalid:8786", "--insecure")
    assert "missing.yaml" in str(error)


def workers_of(scheduler, *addresses):
    answer = dict.fromkeys(addresses, 1)
    scheduler.client = SimpleNamespace(
        status="running", scheduler=SimpleNamespace(ncores=None), sync=lambda *_, **__: answer
    )
    return list(scheduler.workers())


def test_a_scheduler_on_loopback_may_not_pass_secrets_on_unencrypted():
    near, far, secure = "tcp://127.0.0.1:1", "tcp://192.0.2.1:1", "tls://192.0.2.1:1"
    assert workers_of(Scheduler("[::1]:8786", None), near) == [near]
    assert workers_of(Scheduler(secure, Tls("a", "b", "c")), secure) == [secure]
    assert workers_of(Scheduler("localhost:8786", None, insecure=True), near, far) == [near, far]
    with pytest.raises(ArenaError, match=r"The worker at tcp://192\.0\.2\.1:1 .* --insecure"):
        workers_of(Scheduler("localhost:8786", None), near, far)


@pytest.mark.parametrize("flags", [("--host", "192.0.2.1"), ("--url", "http://uno.invalid")])
def test_passwords_are_not_taken_over_plain_http(flags):
    assert "Passwords and tokens would cross" in str(failure_of(serve, "missing.yaml", *flags))
    for remedy in (["--insecure"], ["--url", "https://uno.invalid"]):
        assert "missing.yaml" in str(failure_of(serve, "missing.yaml", *flags, *remedy))


def test_a_client_secret_is_not_sent_over_plain_http(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_GITHUB_SECRET", "secret")
    write_contest(Folder(tmp_path), server={"github": {"client_id": "uno", "url": "http://git.invalid"}})
    (tmp_path / "submissions").mkdir()
    server = load(tmp_path).server
    with pytest.raises(UsageError, match="client secret would cross"):
        web_settings(ServerOptions(tmp_path, tmp_path), server)
    assert "github" in web_settings(ServerOptions(tmp_path, tmp_path, insecure=True), server)["SOCIALACCOUNT_PROVIDERS"]
