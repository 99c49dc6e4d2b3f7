"""Where each page lives, from the top of the site. A name is never used as a path."""

import hashlib
import re
import unicodedata

_LONGEST_SLUG = 40


def slug(name: str) -> str:
    """A safe file name that stays the same from one publishing to the next, and that no other name shares."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall("[a-z0-9]+", letters))[:_LONGEST_SLUG] or "x"
    if plain == name:
        return plain
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return f"{plain}_{digest[:12]}"


def tournament_address(tournament: str, file: str = "index.html") -> str:
    """The address of a tournament's page, or of a file beside that page."""
    return f"tournaments/{slug(tournament)}/{file}"


def bot_address(tournament: str, bot: str) -> str:
    """The address of a bot's page in one tournament."""
    return tournament_address(tournament, f"bots/{slug(bot)}.html")


def game_address(game: str) -> str:
    """The address of the replay of the game with this public id."""
    return f"games/{game}.html"


def game_list_address(tournament: str, bot: str, number: int = 1) -> str:
    """The address of one page of a bot's games, counted from 1. Only a live server has these."""
    return tournament_address(tournament, f"bots/{slug(bot)}/games/{number}.html")


def review_address(page: str) -> str:
    """The address at which a live server reviews a page's game or bot, and then redirects back to the page."""
    return f"review/{page}"


def projector_address(tournament: str) -> str:
    """The address of the page that has a knockout's bracket and nothing else."""
    return tournament_address(tournament, "bracket.html")


def heat_map_address(tournament: str, part: int) -> str:
    """The address of one part of a large field's heat map. Part 0 is on the tournament's own page."""
    return tournament_address(tournament, f"head-to-head-{part + 1}.html" if part else "index.html")
