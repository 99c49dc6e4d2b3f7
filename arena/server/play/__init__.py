"""The pages on which people play against bots, for `arena play --web` and for a server's Play page.

Each of those includes `urls` under any prefix, and passes its `PlayService` to the views as `service`. The pages need
no database or session: a seat belongs to a cookie of their own. Each person at a table holds one thread while waiting
for news, so the web server needs `MAX_WATCHERS` threads more than its other pages do.
"""
