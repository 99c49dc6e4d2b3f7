"""The server's pages and its API. `urls` says who may reach each."""
