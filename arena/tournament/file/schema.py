"""The keys of a tournament file. The docstrings are what an editor shows."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field
from pydantic.json_schema import GenerateJsonSchema

from arena import DEFAULT_TITLE
from arena.bots.commands import TypedCommand
from arena.bots.listing import MAX_BYTES
from arena.bots.names import MAX_NAME
from arena.model.settings import FormatName, Limits, RankBy, Settings
from arena.times import parse_time
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules
from arena.yamlfile import ByName, ListOf, Section, Text

MAX_BOTS = 2000
MAX_TOURNAMENTS = 100
MAX_GAMES = 100_000_000
MAX_GAMES_PER_BOT = 1_000_000
MAX_SWISS_ROUNDS = 1000

_DEFAULT = Settings(name="")


def _validate_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text)
    if len(name) > MAX_NAME:
        raise ValueError(f"a name may have at most {MAX_NAME} characters. Shorten it.")
    return name


def _validate_time(text: str) -> str:
    parse_time(text)  # raises ValueError
    return text


def _validate_url(text: str) -> str:
    if not text.startswith(("https://", "http://")):
        raise ValueError("this is not a whole address. Start it with https://.")
    return text


Url = Annotated[Text, AfterValidator(_validate_url)]
Name = Annotated[Text, AfterValidator(_validate_name)]
Time = Annotated[Text, AfterValidator(_validate_time)]


class RulesSection(Section, Rules):
    """The options of a game. The defaults are classic UNO to 500 points."""


class LimitsSection(Section, Limits):
    """The time, memory and processes that each bot may use."""


class BotSection(Section):
    """A bot with commands of its own."""

    path: Text
    """A folder, an executable, one source file, or a zip or tar archive."""
    run: TypedCommand = None
    """The command that starts the bot, from its folder, with no shell."""
    build: TypedCommand = None
    """The command that builds the bot, from its folder, with no shell."""


class ListedBot(BotSection):
    """A bot in a list of bots."""

    name: Name | None = None
    """By default, the last part of the path, without its extension."""


class SandboxSection(Section):
    """What bots may use beyond their own files and the system's."""

    python: Text | None = None
    """The interpreter for Python bots. By default, the one that runs arena."""
    read: ListOf[Text] = []
    """More paths that bots may read."""


class GitHub(Section):
    """An OAuth app at GitHub. Its client secret goes in the environment variable ARENA_GITHUB_SECRET."""

    client_id: Text
    url: Url | None = None
    """The address of a GitHub Enterprise Server. By default, github.com is used."""


class OpenId(Section):
    """A client at an OpenID Connect provider. Its secret goes in the environment variable ARENA_OPENID_SECRET."""

    name: Name
    """What the button calls the provider."""
    url: Url
    """The provider's issuer, or the address of its discovery document."""
    client_id: Text


class ServerSection(Section):
    """The settings of `arena serve`."""

    title: Name = DEFAULT_TITLE
    """The contest's name, on every page."""
    signup: Literal["invite", "open"] = "invite"
    """Who may make an account: those with an invitation, or anyone."""
    visibility: Literal["public", "members"] | None = None
    """Who may see the results: anyone, or those who have signed in. By default, members if there is a roster."""
    submissions_per_day: int = Field(default=10, ge=1, le=1_000_000)
    """How often an entrant may upload in any 24 hours."""
    max_upload_mb: int = Field(default=50, ge=1, le=MAX_BYTES >> 20)
    """The largest upload."""
    challenge_minutes: float = Field(default=10, ge=0, le=1_000_000)
    """The minutes of one core that an entrant's challenges may take in any 24 hours. With 0 there are none."""
    max_team_size: int | None = Field(default=None, ge=1, le=1000)
    """The most accounts that one entrant may have."""
    play: bool = True
    """Whether people may open tables to play against the bots."""
    github: GitHub | None = None
    openid: OpenId | None = None


class Leaders(Section):
    """The leaders of an earlier tournament."""

    source: Name = Field(alias="from")
    """The name of an earlier tournament."""
    top: int = Field(ge=1, le=MAX_BOTS)
    """How many of its leaders go through."""


class TournamentSection(Section):
    """One tournament."""

    name: Name
    """The name under which its results are kept and shown."""
    format: FormatName = _DEFAULT.format
    """How bots are grouped into matches."""
    bots: ListOf[Name] | Leaders | None = None
    """The bots that take part. By default, all."""
    against: ListOf[Name] = []
    """In a gauntlet, the bots that every other bot plays."""
    seats: int = Field(default=_DEFAULT.seats, ge=MIN_SEATS, le=MAX_SEATS)
    """Bots in each game."""
    games: int = Field(default=_DEFAULT.games, ge=1, le=MAX_GAMES)
    """Games in each match, rounded up to a multiple of `seats`."""
    seed: Text | None = None
    """Any text or number, from which the deals follow. By default, a secret random one."""
    swiss_rounds: int | None = Field(default=None, ge=1, le=MAX_SWISS_ROUNDS)
    """In a Swiss, the number of Swiss rounds. By default, enough for the size of the field."""
    rank_by: RankBy = _DEFAULT.rank_by
    """In a Swiss, `points` ranks by match points and then tie-breaks."""
    games_per_bot: int | None = Field(default=None, ge=1, le=MAX_GAMES_PER_BOT)
    """In a ladder, the games that each new version of a bot is owed. By default, 1,000."""
    deadline: Time | None = None
    """When the tournament freezes, such as 2027-02-05 23:59 +01:00, or 2027-02-05 23:59 Europe/Berlin."""
    extensions: ByName[Name, Time] = {}
    """Later deadlines, by entrant."""
    embargo: bool = False
    """Play it unseen: only the organiser sees its games and results, until `arena release`."""
    rules: RulesSection = RulesSection()
    """Rules that differ from those at the top level."""
    limits: LimitsSection = LimitsSection()
    """Limits that differ from those at the top level."""


class TournamentFile(Section):
    """The bots of a contest and the tournaments that they play. Paths are relative to this file."""

    bots: ByName[Name, Text | BotSection] | ListOf[Text | ListedBot] = {}
    """Each bot's name and path, or a list of paths."""
    submissions: Text | None = None
    """A folder in which each folder, source file or archive is a bot, named after it."""
    names: ByName[Name, Name] = {}
    """Labels for tables and the site, by bot. Changing one replays nothing."""
    roster: Text | None = None
    """A CSV of the people who may enter, with the columns name and any of id, email and team."""
    house: ListOf[Name] = []
    """Bots that play and are rated, but take no rank and never qualify. Example bots need no path."""
    about: Text | None = None
    """A Markdown file, which becomes the organiser's own page on the site."""
    sandbox: SandboxSection = SandboxSection()
    server: ServerSection = ServerSection()
    rules: RulesSection = RulesSection()
    """The rules of every tournament, unless it says otherwise."""
    limits: LimitsSection = LimitsSection()
    """The limits of every tournament, unless it says otherwise."""
    tournaments: ListOf[TournamentSection] = Field(min_length=1, max_length=MAX_TOURNAMENTS)
    """A list of the tournaments to play, in order, each starting like '- name: league'."""


class _EditorSchema(GenerateJsonSchema):
    """Pydantic's generator of JSON Schemas, adjusted for editors of YAML."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": ["string", "number"]}  # an editor reads `seed: 7` and a bot named 007 as numbers

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema of the tournament file. It has only the usual spelling of each key and value."""
    schema = TournamentFile.model_json_schema(schema_generator=_EditorSchema)
    return {"$schema": _EditorSchema.schema_dialect, **schema, "patternProperties": {r"^(x-|\$schema$)": {}}}
