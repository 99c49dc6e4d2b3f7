"""`arena serve` and `arena play --web`: the pages and the API, on Django. They need the extra `server`."""
