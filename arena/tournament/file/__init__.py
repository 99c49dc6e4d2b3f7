"""Reading and checking the tournament file."""

from arena.tournament.file.contest import Contest, Serving, load
from arena.tournament.file.schema import json_schema

__all__ = ["Contest", "Serving", "json_schema", "load"]
