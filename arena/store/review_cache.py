"""The cache of reviews."""

from pathlib import Path

from arena.store.caches import REVIEWS, open_cache

_TABLE = "reviews (key TEXT PRIMARY KEY, review BLOB)"


def cached_review(results: Path, key: str) -> bytes | None:
    """The review that has this key, if it is cached."""
    if not (results / REVIEWS).exists():
        return None
    with open_cache(results / REVIEWS, _TABLE) as cache:
        found = cache.execute("SELECT review FROM reviews WHERE key = ? AND typeof(review) = 'blob'", (key,))
    return found[0][0] if found else None


def cache_review(results: Path, key: str, review: bytes) -> None:
    """Cache a review, in the place of any that has its key."""
    with open_cache(results / REVIEWS, _TABLE) as cache:
        cache.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?)", (key, review))
