"""The view that serves every style sheet and script, for `arena serve` and `arena play --web`."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from arena.site import assets

_CACHE_SECONDS = 30 * 24 * 3600  # safe, since an asset's address changes with its text


@require_safe
@gzip_page
@cache_control(max_age=_CACHE_SECONDS)
def asset(request: HttpRequest, name: str) -> HttpResponse:
    """Serve a style sheet or a script."""
    if name not in assets.SERVED:
        raise Http404
    kind = "css" if name.endswith(".css") else "javascript"
    return HttpResponse(assets.asset(name).text, content_type=f"text/{kind}; charset=utf-8")
