"""The web server under Django: when requests arrive, whom they come from, and clients that are slow."""

import json
import select
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from http.client import HTTPResponse

import pytest

from arena.server.client_address import address_group
from arena.server.request_limits import MAX_UNFINISHED
from arena.times import now
from tests.harness import ROOT, wait_until
from tests.server.busy_app import MOST_BYTES, THREADS

pytestmark = pytest.mark.slow

BODY = b'--b\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\npass\r\n--b--\r\n'
MULTIPART = "Content-Type: multipart/form-data; boundary=b"


class App:
    def __init__(self, folder, process, stack):
        self.folder = folder
        self.process = process
        self.stack = stack
        self.port = int(process.stdout.readline())

    def connect(self, source="127.0.0.1"):
        return self.stack.enter_context(socket.create_connection(("127.0.0.1", self.port), 30, (source, 0)))

    def send(self, start, *headers, body=b"", source="127.0.0.1"):
        connection = self.connect(source)
        connection.sendall("\r\n".join([f"{start} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode() + body)
        return connection

    def upload(self, query="", *headers, body=BODY, source="127.0.0.1"):
        length = f"Content-Length: {len(BODY)}"
        return self.send(f"POST /?{query}", MULTIPART, length, *headers, body=body, source=source)

    def answered_until(self):
        print(file=self.process.stdin, flush=True)
        return datetime.fromisoformat(self.process.stdout.readline().strip())

    def is_up_to_date(self):
        before = now() - timedelta(microseconds=1)
        return before <= self.answered_until() < now()

    def wait_for_view(self, name):
        wait_until((self.folder / f"{name}.began").exists)

    def release(self, name):
        (self.folder / name).touch()

    @contextmanager
    def busy(self):
        for number in range(THREADS):
            self.send(f"GET /?hold=busy{number}")
            self.wait_for_view(f"busy{number}")
        yield
        for number in range(THREADS):
            self.release(f"busy{number}")


@pytest.fixture
def app(request, tmp_path):
    silent_seconds = getattr(request, "param", 60)
    command = [sys.executable, "-m", "tests.server.busy_app", tmp_path, str(silent_seconds)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process, ExitStack() as stack:
        stack.callback(process.kill)
        yield App(tmp_path, process, stack)


def response_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response


def json_on(connection):
    return json.load(response_on(connection))


def test_an_upload_is_timed_by_its_last_byte_while_every_thread_is_busy(app):
    with app.busy():
        connection = app.upload("", "arena.received_at: 2020-01-01T00:00:00Z", body=BODY[:-1])
        time.sleep(0.3)
        assert app.is_up_to_date()
        sent = now()
        connection.sendall(BODY[-1:])
        wait_until(lambda: not app.is_up_to_date())
        noticed = now()
        held_at = app.answered_until()
        time.sleep(0.3)
        assert app.answered_until() == held_at
    received = datetime.fromisoformat(json_on(connection)["received"])
    assert sent <= received <= noticed
    assert received.utcoffset() == timedelta(0)
    assert held_at == received - timedelta(microseconds=1)
    assert app.is_up_to_date()


def test_an_upload_whose_sender_has_left_counts_until_its_view_ends(app):
    with app.busy():
        connection = app.upload("hold=first&fail")
        wait_until(lambda: not app.is_up_to_date())
        held_at = app.answered_until()
        connection.close()
        time.sleep(0.3)
        assert app.answered_until() == held_at
    app.wait_for_view("first")
    assert json_on(app.upload())["sizes"] == [4]
    assert app.answered_until() == held_at
    app.release("first")
    wait_until(app.is_up_to_date)


def test_slow_senders_and_readers_hold_no_thread_and_no_upload_back(app):
    size = 32 << 20
    (app.folder / "large").write_bytes(bytes(size))
    app.upload(body=BODY[:9]).close()
    for _ in range(2 * THREADS):
        app.upload(body=BODY[:9])
    unread = [response_on(app.upload("large")) for _ in range(2 * THREADS)]
    assert json_on(app.upload())["sizes"] == [4]
    assert app.is_up_to_date()
    assert len(unread[0].read()) == size


def test_a_chunked_body_is_read_up_to_the_limit(app):
    def chunked(data, end=b""):
        return app.send("POST /", MULTIPART, "Transfer-Encoding: chunked", body=b"%x\r\n" % len(data) + data + end)

    assert json_on(chunked(BODY, b"\r\n0\r\n\r\n"))["sizes"] == [4]
    refused = response_on(chunked(bytes(MOST_BYTES + 1)))
    assert (refused.status, json.load(refused)) == (413, {"detail": "Too large."})


def test_only_the_proxy_says_where_a_request_comes_from(app):
    def address(source, *headers):
        return json_on(app.send("GET /", *headers, source=source))["from"]

    assert address("127.0.0.1", "X-Forwarded-For: 192.0.2.1") == "127.0.0.1"
    assert address("127.0.0.2", "X-Forwarded-For: 192.0.2.9, 192.0.2.1:443") == "192.0.2.1"
    assert address("127.0.0.3", "X-Forwarded-For: 192.0.2.9", "X-Forwarded-For: [2001:db8::1]:443") == "2001:db8::1"
    assert address("127.0.0.3", "X-Forwarded-For: 192.0.2.9, 127.0.0.2") == "127.0.0.2"
    assert address("127.0.0.2", "X-Forwarded-For: 192.0.2.1", "X_Forwarded_For: 192.0.2.9") == "192.0.2.1"
    assert address("127.0.0.2", "X-Forwarded-For: unknown") == "127.0.0.2"


def test_ipv4_addresses_are_not_grouped_when_they_are_written_as_ipv6():
    assert address_group("::ffff:192.0.2.1") == "192.0.2.1"


def test_unfinished_requests_are_counted_for_a_whole_ipv6_network(app):
    def upload(address, body):
        return app.upload("", f"X-Forwarded-For: {address}", body=body, source="127.0.0.2")

    held = [upload(f"2001:db8::{number}", b"") for number in range(MAX_UNFINISHED + 1)]
    neighbour = upload("2001:db8:0:1::1", b"")
    [refused] = select.select(held, [], [], 30)[0]
    assert response_on(refused).status == 429
    assert response_on(upload("2001:db8::1", BODY)).status == 200
    time.sleep(0.3)
    neighbour.sendall(BODY)
    assert response_on(neighbour).status == 200


@pytest.mark.parametrize("app", [1], indirect=True)
def test_a_silent_connection_is_closed_and_a_slow_one_is_not(app):
    silent = [app.connect(), app.upload(body=BODY[:9])]
    slow = app.upload(body=BODY[:-6])
    for byte in BODY[-6:]:
        time.sleep(0.3)
        slow.sendall(bytes([byte]))
    assert response_on(slow).status == 200
    assert [connection.recv(1) for connection in silent] == [b"", b""]
