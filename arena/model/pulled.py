"""Matches and games as a server sends them to `arena pull`. docs/server.md describes their JSON."""

from datetime import datetime

from pydantic import BaseModel

from arena.model.record import Fault, Record, SeatStats, StoredGame
from arena.model.settings import Limits, SandboxLevel
from arena.uno.rules import Rules

MOST_GAMES = 500  # in one answer
MOST_MATCHES = 100  # in one request


class PulledBot(BaseModel):
    """One version of a bot, under its published name."""

    name: str
    hash: str


class PulledMatch(BaseModel):
    """A match, of which the first `games` can be fetched. `rejudged` rises whenever one of them is replaced."""

    id: str
    bots: list[PulledBot]
    games: int
    rejudged: int = 0


class PulledTournament(BaseModel):
    """A tournament or a challenge. `current` has the versions that play in it now."""

    name: str
    seats: int
    rules: Rules
    limits: Limits
    current: list[PulledBot]
    labels: dict[str, str]
    matches: list[PulledMatch]


class Listing(BaseModel):
    """All the matches that a caller may fetch of some bots."""

    tournaments: list[PulledTournament]


class PulledGame(BaseModel):
    """A game's record. `key` and `moves` are in hex."""

    match: str
    number: int
    key: str
    seating: tuple[int, ...]
    absent: tuple[int, ...]
    moves: str
    clock: tuple[tuple[int, int], ...]
    rounds: int
    stalled_rounds: int
    stats: tuple[SeatStats, ...]
    faults: tuple[Fault, ...]
    level: SandboxLevel
    played_at: datetime | None

    @classmethod
    def of(cls, game: StoredGame) -> "PulledGame":
        """A stored game in the form that is sent. The caller must have taken out whatever is private."""
        record = game.record
        fields = {name: getattr(record, name) for name in _SHARED_FIELDS}
        fields |= {"key": record.key.hex(), "moves": record.moves.hex()}
        return cls.model_construct(match=game.match_id, played_at=game.played_at, **fields)

    def record(self) -> Record:
        """The record to store. Raises ValueError."""
        fields = {name: getattr(self, name) for name in _SHARED_FIELDS}
        return Record(key=bytes.fromhex(self.key), moves=bytes.fromhex(self.moves), **fields)


class PulledGames(BaseModel):
    """One answer's games."""

    games: list[PulledGame]


# The fields that a PulledGame and a Record hold in the same form.
_SHARED_FIELDS = PulledGame.model_fields.keys() - {"match", "key", "moves", "played_at"}
