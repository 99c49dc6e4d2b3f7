"""The view that serves every style sheet and script, for `arena serve` and `arena play --web`."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe

from arena.site import assets


@require_safe
@gzip_page
@conditional_page
@cache_control(no_cache=True)
def asset(request: HttpRequest, name: str) -> HttpResponse:
    """A style sheet or a script."""
    if name not in assets.SERVED:
        raise Http404
    kind = "css" if name.endswith(".css") else "javascript"
    return HttpResponse(assets.asset(name).text, content_type=f"text/{kind}; charset=utf-8")
