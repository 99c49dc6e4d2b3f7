"""The server's pages and its API. `arena.server.urls` says who may reach each view."""
