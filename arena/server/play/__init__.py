"""The pages on which people play against bots, for `arena play --web` and for a server's Play page.

Either program includes `urls` under any prefix, and passes its `PlayService` to the views as `service`. The pages need
no database or session: they set a cookie, and a seat belongs to that. Each person at a table holds one thread while
waiting for news, so the web server needs `MAX_WATCHERS` threads more than its other pages do.
"""
