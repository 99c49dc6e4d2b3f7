"""The pages on which people play against bots, for `arena play --web` and for a server's Play page.

To mount them, put a `Host` in the Django setting `ARENA_PLAY`, and include the routes under any prefix:

    from arena.live.plan import Venue
    from arena.live.tables import MAX_WATCHERS, Owner, Tables
    from arena.server.play.host import Host, Offer, house_bots

    def offer():
        entrants = {bot.name: bot for bot in current_versions()}  # each a `Bot` whose snapshot is under `results`
        return Offer({"House bots": house_bots(), "Entrants": entrants}, Venue(results, sandbox, sandboxed, limits))

    def owner(request):  # or raise TableError("Sign in to open a table.")
        signed_in = request.user.is_authenticated
        return Owner(request.user.username if signed_in else request.META["REMOTE_ADDR"], is_guest=not signed_in)

    def frame(request, page):  # a template that extends the site's base.html; templates/frame.html is one
        return render("play.html", page=page)

    configure(ARENA_PLAY=Host(Tables(), offer, owner, frame), ...)
    urlpatterns = [path("play/", include("arena.server.play.urls"))]  # the first page is named "play:lobby"

They need no database, session, installed app or static folder. A seat belongs to a cookie of their own. Their
Content-Security-Policy must allow `'self'` for scripts, styles, connections and forms; no script is inline.

Each person at a table holds one thread while waiting for news, so a table needs up to four. Give the web server
`MAX_WATCHERS` threads more than its other pages need. Tables end with the web process, however that ends.
"""
