"""The protocol's models. The JSON Schemas in protocol/ come from them, and tests hold the referee's output to them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter

from arena.model.settings import Limits
from arena.uno.round import Phase
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules

Card = Annotated[str, StringConstraints(pattern=r"^([RYGB]([0-9SR]|\+2)|W|W\+4)$")]
Color = Literal["R", "Y", "G", "B"]
Seat = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
Count = Annotated[int, Field(ge=0)]


def _left_out() -> Any:
    """The default of a field that is left out, never null, where it does not apply."""
    return Field(default_factory=lambda: None)


class _Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, strict=True)


class Ready(_Model):
    """Ends start-up."""

    action: Literal["ready"]


class PlayCard(_Model):
    """Play a card."""

    action: Literal["play"]
    card: Card
    color: Color = _left_out()
    """The colour that a wild names."""
    uno: bool = _left_out()
    """True if the play leaves one card. A reply without it fails to call UNO."""
    bluff: bool = _left_out()
    """True for a W+4 played while holding the colour in force. Ignored in a reply."""


class NameColor(_Model):
    """Name the colour for an opening W."""

    action: Literal["color"]
    color: Color


class OtherAction(_Model):
    """An action that needs nothing more said."""

    action: Literal["draw", "pass", "accept", "challenge", "catch"]


Entry = Annotated[PlayCard | NameColor | OtherAction, Field(discriminator="action")]


class GameStart(_Model):
    """A new game."""

    event: Literal["game_start"]
    seat: Seat
    seats: int = Field(ge=MIN_SEATS, le=MAX_SEATS)
    seed: int = Field(ge=0, lt=2**31)
    """For the bot's own randomness. It tells nothing of the cards."""


class RoundStart(_Model):
    """The cards were dealt."""

    event: Literal["round_start"]
    round: int = Field(ge=1)
    dealer: Seat
    hand: list[Card]
    top: Card


class ColorNamed(_Model):
    """A seat named the colour for an opening W."""

    event: Literal["color"]
    seat: Seat
    color: Color


class Played(_Model):
    """A seat played a card."""

    event: Literal["play"]
    seat: Seat
    card: Card
    color: Color = _left_out()
    uno: bool = _left_out()
    """True when one card is left and it was called."""


class Drew(_Model):
    """A seat drew cards."""

    event: Literal["draw"]
    seat: Seat
    count: int = Field(ge=1)
    reason: Literal["turn", "penalty", "challenge", "uno"]
    cards: list[Card] = _left_out()
    """Only for the seat that drew."""


class SeatEvent(_Model):
    """A seat ended its turn with no play, lost its turn, or forfeited the game."""

    event: Literal["pass", "skip", "forfeit"]
    seat: Seat


class Challenged(_Model):
    """A W+4 was challenged."""

    event: Literal["challenge"]
    seat: Seat
    against: Seat
    guilty: bool
    hand: list[Card] = _left_out()
    """Only for the challenger: the hand just after the W+4 left it."""


class Caught(_Model):
    """A missed UNO call was caught."""

    event: Literal["catch"]
    seat: Seat
    against: Seat


class Reshuffled(_Model):
    """Discards were shuffled and put beneath the pile."""

    event: Literal["reshuffle"]
    count: int = Field(ge=1)


class RoundEnd(_Model):
    """A round was scored."""

    event: Literal["round_end"]
    winner: Seat
    points: Count
    hands: list[list[Card]]
    scores: list[Count]
    stalled: bool


class GameEnd(_Model):
    """The game is over."""

    event: Literal["game_end"]
    scores: list[Count]
    ranks: list[int]


_RoundEvent = RoundStart | ColorNamed | Played | Drew | SeatEvent | Challenged | Caught | Reshuffled | RoundEnd
Event = Annotated[GameStart | _RoundEvent | GameEnd, Field(discriminator="event")]


class Hello(_Model):
    """Sent once to each process."""

    type: Literal["hello"]
    protocol: Literal[1]
    rules: Rules
    limits: Limits
    legal: list[Ready]


class Turn(_Model):
    """Sent whenever the bot has a choice."""

    type: Literal["turn"]
    phase: Phase
    seat: Seat
    hand: list[Card]
    """In the order received."""
    top: Card
    color: Color | None
    """The colour in force. Null only in the `color` phase."""
    previous_color: Color = _left_out()
    """Only in the `penalty` phase: the colour in force before the top card."""
    direction: Literal[1, -1]
    counts: list[Count]
    """Cards held, by seat."""
    draw_pile: Count
    pending: Count
    """Cards of a penalty not yet drawn."""
    scores: list[Count]
    time_ms: int = Field(ge=1)
    """Time allowed for this reply: `move_ms` plus what is left of the game's bank."""
    events: list[Event]
    """All that this seat saw since the last message to it."""
    legal: list[Entry] = Field(min_length=1)


class End(_Model):
    """Sent after each game. It needs no reply."""

    type: Literal["end"]
    events: list[Event]


MESSAGE: TypeAdapter[Hello | Turn | End] = TypeAdapter(Annotated[Hello | Turn | End, Field(discriminator="type")])
REPLY: TypeAdapter[Ready | PlayCard | NameColor | OtherAction] = TypeAdapter(Ready | Entry)


def json_schemas() -> dict[str, dict[str, Any]]:
    """The schemas by name. They allow fields that they do not list, since the protocol can grow."""
    schemas = {"message": MESSAGE.json_schema(mode="validation"), "reply": REPLY.json_schema()}
    for model in schemas["message"]["$defs"].values():
        model.pop("additionalProperties", None)
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {name: {"$schema": dialect, "title": f"UNO Arena {name}", **schema} for name, schema in schemas.items()}
