"""Reading and checking the tournament file."""

from arena.tournament.file.contest import Contest, load
from arena.tournament.file.known import Known
from arena.tournament.file.schema import json_schema

__all__ = ["Contest", "Known", "json_schema", "load"]
