"""The tournament file."""

from arena.config.contest import Contest, load
from arena.config.schema import json_schema

__all__ = ["Contest", "json_schema", "load"]
