"""Django and the web server, set up in the way that `arena serve` and `arena play --web` share."""

import socket
from typing import Any

import django
import waitress.server
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from jinja2 import Environment

from arena.errors import UsageError
from arena.site import pages

_BACKLOG = 1024
_MOST_CONNECTIONS = 500


def configure(**overrides: Any) -> None:
    """Set Django up, once in a process. `overrides` are Django settings, and must hold the key and the routes."""
    defaults = {
        "ARENA_PUBLIC_URL": "",
        "USE_I18N": False,
        "APPEND_SLASH": False,
        "LOGGING_CONFIG": None,
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
        ],
    }
    settings.configure(**defaults | overrides)
    django.setup()


def environment(**_: Any) -> Environment:
    """The Jinja environment, with `url` added. The options that Django offers are ignored."""
    templates = pages.environment()
    templates.globals["url"] = lambda name, *values: reverse(name, args=values)
    return templates


def listen(host: str, port: int) -> socket.socket:
    """Take the port, so that a taken one is reported before anything starts. Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from None


def create_server(listener: socket.socket, threads: int, **options: Any) -> Any:
    """A waitress server, with its `options`. Its `run` answers requests until the process is interrupted."""
    return waitress.server.create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=threads,
        connection_limit=_MOST_CONNECTIONS,
        asyncore_use_poll=True,
        ident="",
        **options,
    )


def serve_forever(listener: socket.socket, threads: int, **options: Any) -> None:
    """Answer requests until the process is interrupted. `options` are those of waitress."""
    create_server(listener, threads, **options).run()
