"""The limits of a running `arena serve` behind a proxy, and how it stops."""

import re
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPResponse

from tests.harness import wait_until
from tests.server.play.visitor import FORM
from tests.server.served import serving, text_of, write_contest
from tests.server.test_hosting import unused_port


def test_passwords_and_tables_are_limited_for_a_whole_ipv6_network(tmp_path):
    port = unused_port()
    with serving(tmp_path, "--port", port, "--url", f"http://127.0.0.1:{port}", "--proxy", "127.0.0.0/8") as server:

        def visitor(address):
            browser = server.visitor()
            browser.headers["X-Forwarded-For"] = f"192.0.2.1, {address}"
            return browser

        def open_table(address):
            return visitor(address).send_form("/play/", **FORM | {"people": 2}).status_code

        server.visitor().join(server.first_link(), "boss")
        answers = [text_of(visitor(f"2001:db8::{number}").sign_in("Boss", "a guess")) for number in range(6)]
        assert ["Too many failed" in answer for answer in answers] == [False] * 5 + [True]
        assert "Too many failed" in text_of(visitor("2001:db8::9").sign_in("boss"))
        owner = visitor("2001:db8:0:1::1")
        owner.sign_in("boss")
        assert owner.is_signed_in

        assert [open_table(f"2001:db8::{number}") for number in range(4)] == [200, 200, 200, 409]
        assert open_table("2001:db8:0:1::1") == 200


def test_the_size_limit_follows_the_file(tmp_path):
    with serving(tmp_path, server={"max_upload_mb": 1}) as server:

        def refusal():
            with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
                connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n")
                response = HTTPResponse(connection)
                response.begin()
                return re.search(r"\d+ MB", response.read().decode())[0]

        assert refusal() == "1 MB"
        write_contest(server.folder, server={"max_upload_mb": 2})
        wait_until(lambda: refusal() == "2 MB", pause=0.1)


def test_stopping_waits_for_no_table_and_no_unfinished_request(tmp_path):
    with serving(tmp_path, forked=False) as server:
        ada = server.visitor()
        table = ada.send_form("/play/", **FORM | {"people": 2}).url.removeprefix(server.url)
        version = ada.get(f"{table}view").json()["version"]
        cookies = "; ".join(f"{name}={value}" for name, value in ada.cookies.items())
        with (
            closing(HTTPConnection("127.0.0.1", int(server.port))) as waiting,
            socket.create_connection(("127.0.0.1", server.port), 30) as unfinished,
        ):
            waiting.request("GET", f"{table}view?version={version}", headers={"Cookie": cookies})
            unfinished.sendall(
                b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
            )
            assert unfinished.recv(100).startswith(b"HTTP/1.1 100")
            assert ada.get("/play/").ok  # which came later, so the server has begun both of those
            server.stop()
            # Left alone, the view would be answered with 200, and the unfinished request would outlast `stop`.
            assert (server.process.returncode, waiting.getresponse().status) == (0, 503)
