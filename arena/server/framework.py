"""Django, set up in the way that `arena serve` and `arena play --web` share."""

from typing import Any

import django
from django.conf import settings
from django.urls import reverse
from jinja2 import Environment

from arena.site import pages


def configure(**overrides: Any) -> None:
    """Set Django up, once in a process. `overrides` are Django settings, with SECRET_KEY and ROOT_URLCONF."""
    defaults = {
        "ARENA_PUBLIC_URL": "",
        "USE_I18N": False,
        "APPEND_SLASH": False,
        "LOGGING_CONFIG": None,
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "arena.server.repeated_forms.RepeatedFormMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
        ],
    }
    settings.configure(**(defaults | overrides))
    django.setup()


def environment(**_: Any) -> Environment:
    """The Jinja environment, with `url` added. The options that Django offers are ignored."""
    templates = pages.environment()
    templates.globals["url"] = lambda name, *values: reverse(name, args=values)
    return templates
