"""A provider of sign-in on loopback, which answers both as GitHub does and as OpenID Connect says."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT, SECRET, CODE, TOKEN = "the client", "the secret of the client, long enough", "the-code", "the-token"
PROFILE = {"name": "Augusta Byron", "email": "augusta@example.org", "email_verified": True}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        address, url, user = urlsplit(self.path), self.server.url, self.server.user
        if self.requestline.split()[1] == "/.well-known/openid-configuration":  # `path` hides a doubled slash
            ends = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "user"}
            ends["jwks_uri"] = "keys"
            self.answer({"issuer": url} | {key: f"{url}/{end}" for key, end in ends.items()})
        elif address.path.endswith("authorize"):
            query = dict(parse_qsl(address.query))
            back = f"{query['redirect_uri']}?{urlencode({'code': CODE, 'state': query['state']})}"
            self.answer({}, 302, Location=back)
        elif self.headers["Authorization"].split()[-1] == TOKEN:
            names = {"login": f"user{user}", "preferred_username": f"user{user}"}
            self.answer({"id": user, "sub": str(user)} | names | PROFILE)
        else:
            self.answer({}, 401)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if (form["code"], form["client_secret"]) != (CODE, SECRET):
            return self.answer({"error": "invalid_grant"}, 400)
        claims = {"iss": self.server.url, "aud": CLIENT, "sub": str(self.server.user), "exp": time.time() + 600}
        return self.answer({"access_token": TOKEN, "id_token": jwt.encode(claims | PROFILE, SECRET)})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def providing():
    """Yields the provider. Whoever comes is its `user`, a number."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        provider.url, provider.user = f"http://127.0.0.1:{provider.server_port}", 1
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
