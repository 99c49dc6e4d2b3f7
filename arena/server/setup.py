"""Setting Django up for one contest: its database, its secret key, its address and its providers of sign-in."""

import fcntl
import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management import call_command
from django.db import DatabaseError

from arena.errors import HostError, UsageError
from arena.hosts import is_loopback
from arena.paths import SERVER_DATABASE
from arena.server import settings
from arena.server.framework import configure
from arena.server.options import KEY, ServerOptions
from arena.store import open_for_writing
from arena.store.journal import journal_pragmas
from arena.tournament.file.schema import Server

_WAIT_S = 30
_YEAR_S = 365 * 86400


def set_up(results: Path, **more: Any) -> None:
    """Set Django up on the accounts in a results folder. Call it before anything imports the models."""
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": results / SERVER_DATABASE,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "timeout": _WAIT_S,
            "transaction_mode": "IMMEDIATE",
            "init_command": "; ".join(journal_pragmas(results)),
        },
    }
    shared = {name: value for name, value in vars(settings).items() if name.isupper()}
    # Only the web process signs anything, so only it is given the real key.
    configure(**shared | {"DATABASES": {"default": database}, "SECRET_KEY": secrets.token_hex(32)} | more)


def migrate(results: Path) -> None:
    """Make the database of accounts, or bring it up to date."""
    with open_for_writing(results):  # the results' own migration takes over tables that this one drops
        pass
    folder = os.open(results, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # `arena token` may be run while the server starts
        if not (results / SERVER_DATABASE).exists():
            (results / SERVER_DATABASE).touch(mode=0o600)
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise HostError(
            f"Cannot use {results / SERVER_DATABASE}: {error}. Free some disk space, or restore a backup."
        ) from None
    finally:
        os.close(folder)


def web_settings(options: ServerOptions, server: Server) -> dict[str, Any]:
    """The settings that only the web process needs."""
    if not options.insecure:
        _refuse_plain_providers(server)
    public = urlsplit(options.url or "")
    is_https = public.scheme == "https"
    own_names = ["localhost", "127.0.0.1", "[::1]", options.host] if options.url or is_loopback(options.host) else ["*"]
    return {
        "SECRET_KEY": _secret_key(options.results / KEY),
        "ALLOWED_HOSTS": [*own_names, *filter(None, [public.hostname])],
        "ARENA_PUBLIC_URL": options.url or "",
        "CSRF_TRUSTED_ORIGINS": [options.url] if options.url else [],
        "SESSION_COOKIE_SECURE": is_https,
        "CSRF_COOKIE_SECURE": is_https,
        "SECURE_HSTS_SECONDS": _YEAR_S if is_https else 0,
        "SOCIALACCOUNT_PROVIDERS": _providers(server),
    }


def _secret_key(file: Path) -> str:
    if not file.exists():
        draft = file.with_name(f".draft-{file.name}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(48))
        draft.rename(file)
    return file.read_text()


def _refuse_plain_providers(server: Server) -> None:
    for url in (server.github.url if server.github else None, server.openid.url if server.openid else None):
        address = urlsplit(url or "")
        if address.scheme == "http" and not is_loopback(address.hostname or ""):
            raise UsageError(
                f"The client secret would cross the network unencrypted to {url}. "
                "Give the provider's https:// address. If you trust the network, pass --insecure."
            )


def _providers(server: Server) -> dict[str, Any]:
    providers: dict[str, Any] = {}
    if github := server.github:
        app = {"client_id": github.client_id, "secret": _client_secret("github")}
        providers["github"] = {"APP": app} | ({"GITHUB_URL": github.url} if github.url else {})
    if openid := server.openid:
        own = {"provider_id": "openid", "name": openid.name, "settings": {"server_url": openid.url.rstrip("/")}}
        app = {"client_id": openid.client_id, "secret": _client_secret("openid")}
        providers["openid_connect"] = {"APP": app | own, "OAUTH_PKCE_ENABLED": True, "SCOPE": ["openid", "profile"]}
    return providers


def _client_secret(key: str) -> str:
    variable = f"ARENA_{key.upper()}_SECRET"
    if not (secret := os.environ.get(variable)):
        raise UsageError(f"The tournament file has `{key}` under `server`, so set {variable} to its client secret.")
    return secret
