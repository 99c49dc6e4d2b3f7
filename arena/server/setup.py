"""Setting Django up for one contest: its database, its secret key, its address and its providers of sign-in."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management import call_command
from django.db import DatabaseError, connection

from arena.bots.submissions import locked
from arena.errors import HostError, UsageError
from arena.files import write_whole
from arena.hosts import is_loopback
from arena.paths import SERVER_DATABASE
from arena.server import settings
from arena.server.framework import configure
from arena.server.options import KEY, ServerOptions
from arena.store import open_for_writing
from arena.store.database import explained
from arena.store.transactions import journal_pragmas
from arena.tournament.file.schema import ServerSection

_VALID_KEY = re.compile(r"[ -~]{64,}\s*")
_WAIT_SECONDS = 30
_YEAR_SECONDS = 365 * 86400


def set_up(results: Path, **overrides: Any) -> None:
    """Set Django up on the accounts in a results folder. Call it before anything imports the models."""
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": results / SERVER_DATABASE,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "timeout": _WAIT_SECONDS,
            "transaction_mode": "IMMEDIATE",
            "init_command": "; ".join(journal_pragmas(results)),
        },
    }
    shared = {name: value for name, value in vars(settings).items() if name.isupper()}
    # Only the web process signs anything, so only its `overrides` have the real key.
    for_this_contest = {"DATABASES": {"default": database}, "SECRET_KEY": secrets.token_hex(32)}
    configure(**(shared | for_this_contest | overrides))


def migrate(results: Path) -> None:
    """Make the database of accounts, or bring it up to date."""
    file = results / SERVER_DATABASE
    # Opening the results migrates them. That comes first, since it takes over tables that Django's migration drops.
    with open_for_writing(results) as store:
        was_served = store.facts.files_in_force.get()
        has_accounts = was_served or any(entrant.number for entrant in store.entrants.all().values())
    with locked(results, writing=True), explaining_database_errors(results):  # `arena token` may run beside a start
        if not file.exists():
            file.touch(mode=0o600)
        elif has_accounts and not file.stat().st_size:
            raise HostError(f"{file} has been emptied. Restore a backup, or delete it to start with no accounts.")
        with connection.cursor() as cursor:
            finding = cursor.execute("PRAGMA quick_check(1)").fetchone()[0]
            if finding != "ok":
                raise DatabaseError(finding)
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def explaining_database_errors(results: Path) -> Iterator[None]:
    """Turn an error in the database of accounts into a HostError that names the cause and the fix."""
    try:
        yield
    except DatabaseError as error:
        raise explained(results / SERVER_DATABASE, error.__cause__ or error) from None


def web_settings(options: ServerOptions, server: ServerSection) -> dict[str, Any]:
    """The settings that only the web process needs."""
    if not options.insecure:
        _refuse_unencrypted_providers(server)
    public = urlsplit(options.url or "")
    is_https = public.scheme == "https"
    if options.url or is_loopback(options.host):
        allowed_hosts = ["localhost", "127.0.0.1", "[::1]", options.host]
    else:
        allowed_hosts = ["*"]
    if public.hostname:
        allowed_hosts.append(public.hostname)
    return {
        "SECRET_KEY": _secret_key(options.results / KEY),
        "ALLOWED_HOSTS": allowed_hosts,
        "ARENA_PUBLIC_URL": options.url or "",
        "CSRF_TRUSTED_ORIGINS": [options.url] if options.url else [],
        "SESSION_COOKIE_SECURE": is_https,
        "CSRF_COOKIE_SECURE": is_https,
        "SECURE_HSTS_SECONDS": _YEAR_SECONDS if is_https else 0,
        "SOCIALACCOUNT_PROVIDERS": _provider_settings(server),
    }


def _secret_key(file: Path) -> str:
    """Read Django's secret key from a file, or write a new key there if the file is missing or damaged.

    The key signs only sessions and messages, so replacing it does no more than sign everyone out.
    """
    if file.exists():
        key = file.read_text(errors="replace")
        if _VALID_KEY.fullmatch(key):
            return key
    key = secrets.token_urlsafe(48)
    write_whole(file, key, mode=0o600)
    return key


def _refuse_unencrypted_providers(server: ServerSection) -> None:
    github_url = server.github.url if server.github else None
    openid_url = server.openid.url if server.openid else None
    for url in (github_url, openid_url):
        address = urlsplit(url or "")
        if address.scheme == "http" and not is_loopback(address.hostname or ""):
            raise UsageError(
                f"The client secret would cross the network unencrypted to {url}. "
                "Give the provider's https:// address. If you trust the network, pass --insecure."
            )


def _provider_settings(server: ServerSection) -> dict[str, Any]:
    """allauth's settings for the providers of sign-in that the tournament file names."""
    providers: dict[str, Any] = {}
    if github := server.github:
        providers["github"] = {"APP": {"client_id": github.client_id, "secret": _client_secret("github")}}
        if github.url:
            providers["github"]["GITHUB_URL"] = github.url
    if openid := server.openid:
        app = {
            "client_id": openid.client_id,
            "secret": _client_secret("openid"),
            "provider_id": "openid",
            "name": openid.name,
            "settings": {"server_url": openid.url.rstrip("/")},
        }
        providers["openid_connect"] = {"APP": app, "OAUTH_PKCE_ENABLED": True, "SCOPE": ["openid", "profile"]}
    return providers


def _client_secret(provider: str) -> str:
    variable = f"ARENA_{provider.upper()}_SECRET"
    secret = os.environ.get(variable)
    if not secret:
        raise UsageError(
            f"The tournament file has `{provider}` under `server`, so set {variable} to its client secret."
        )
    return secret
