"""Turning the file's tournaments into `Settings`, with the checks that involve several keys."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel

from arena.model.match import MIN_SEED, is_guessable
from arena.model.settings import Limits, Qualifiers, Settings
from arena.text import count, suggestion
from arena.times import parse_time, with_offset
from arena.tournament.file.known import Known
from arena.tournament.file.names import NameableBots
from arena.tournament.file.schema import Leaders, TournamentFile, TournamentSection
from arena.tournament.formats import FORMATS
from arena.tournament.formats.ladder import DEFAULT_GAMES_PER_BOT, default_match_games
from arena.uno.rules import Rules
from arena.yamlfile import Document, Place

_Options = TypeVar("_Options", bound=BaseModel)


def settings_of(
    document: Document, typed: TournamentFile, bots: NameableBots, house: Collection[str], known: Known
) -> tuple[tuple[Settings, ...], dict[str, frozenset[str]]]:
    """Return each tournament's settings and, for each that has a list of bots, every entrant in that list."""
    all_settings = []
    named_fields = {}
    earlier_sizes: dict[str, int | None] = {}  # each earlier tournament's number of bots, if known
    for index, tournament in enumerate(typed.tournaments or []):
        if tournament is None:  # it has a mistake
            continue
        reader = _TournamentReader(document, ("tournaments", index), tournament, bots)
        reader.check_seed()
        reader.check_keys_suit_format()
        format_class = FORMATS[tournament.format or "round-robin"]

        against = bots.having_bots(reader.entrants_under("against", tournament.against))
        field: tuple[str, ...] | Qualifiers
        if isinstance(tournament.bots, Leaders):
            field, size = reader.qualifiers(tournament.bots, earlier_sizes)
        else:
            named = reader.named_bots(tournament.bots)
            if named is None:
                entered = _default_field(bots, house, format_class.eliminates)
            else:
                named_fields[tournament.name] = frozenset(named)
                entered = bots.having_bots(named)
            field = tuple(name for name in entered if name not in against)
            size = len(field) if bots.knows_all_names and reader.is_valid("bots") else None
        reader.check_field_size(size)

        rules = _merged(Rules, typed.rules, tournament.rules)
        if rules.rounds and "target" in tournament.rules.model_fields_set:
            reader.warn("rules", "'target' has no effect while 'rounds' is set. Remove one, or write 'rounds: ~'.")

        if not tournament.name:  # its mistake has been reported
            continue
        if tournament.name.casefold() in map(str.casefold, earlier_sizes):
            reader.mistake("name", f"an earlier tournament is also named '{tournament.name}'. Rename one.")
        earlier_sizes[tournament.name] = size + len(against) if size and format_class.needs_bots_at_start else None

        games_per_bot = tournament.games_per_bot
        if not games_per_bot and "games_per_bot" in format_class.exclusive_keys:
            games_per_bot = DEFAULT_GAMES_PER_BOT
        deadline, extensions = reader.deadlines(known.settings.get(tournament.name))
        all_settings.append(
            Settings(
                name=tournament.name,
                format=tournament.format,
                bots=field,
                against=against,
                seats=tournament.seats,
                games=_games_per_match(tournament, games_per_bot),
                games_per_bot=games_per_bot,
                deadline=deadline,
                extensions=extensions,
                swiss_rounds=tournament.swiss_rounds,
                rank_by=tournament.rank_by,
                rules=rules,
                limits=_merged(Limits, typed.limits, tournament.limits),
            )
        )
    return tuple(all_settings), named_fields


def _default_field(bots: NameableBots, house: Collection[str], eliminates: bool) -> tuple[str, ...]:
    """Return the bots of a tournament that names none."""
    if not eliminates:
        return bots.default_field
    # A house bot takes no rank, so it knocks nobody out unless the organiser enters it by name.
    return tuple(name for name in bots.default_field if name not in house)


def _games_per_match(tournament: TournamentSection, games_per_bot: int | None) -> int:
    """Return the games in each match, rounded up to a multiple of the seats. Only a ladder has `games_per_bot`."""
    games = tournament.games
    if games_per_bot:
        if "games" not in tournament.model_fields_set:
            games = default_match_games(games_per_bot)
        games = min(games, games_per_bot)
    return math.ceil(games / tournament.seats) * tournament.seats


def _instant(text: str, stored: datetime | None) -> datetime:
    """Return a typed time. A time that names no zone stays the instant that it was when it was first stored."""
    moment = parse_time(text)
    if stored and stored.replace(tzinfo=None) == moment:
        return stored
    return with_offset(moment)


def _merged(model: type[_Options], top_level: BaseModel, overrides: BaseModel) -> _Options:
    """Return the top-level rules or limits, overridden key by key with a tournament's own."""
    values = top_level.model_dump(exclude_unset=True) | overrides.model_dump(exclude_unset=True)
    return model(**values)


@dataclass(frozen=True, slots=True)
class _TournamentReader:
    """Reads and checks the keys of one tournament. A check skips any key that already has a mistake."""

    document: Document
    place: Place
    tournament: TournamentSection
    bots: NameableBots

    def is_valid(self, *keys: str) -> bool:
        return all(self.document.is_valid((*self.place, key)) for key in keys)

    def mistake(self, key: str, message: str) -> None:
        self.document.mistake((*self.place, key), message)

    def warn(self, key: str, message: str) -> None:
        self.document.warn((*self.place, key), message)

    def check_seed(self) -> None:
        seed = self.tournament.seed
        if seed and is_guessable(seed):
            self.warn(
                "seed",
                "a bot could guess a seed this short, and then knows every hand. "
                f"In a real contest, leave it out or use {MIN_SEED} or more random characters.",
            )

    def check_keys_suit_format(self) -> None:
        """Report each key that belongs to another format, and a gauntlet that has no opponents."""
        if not self.is_valid("format"):
            return
        typed = self.tournament
        for other, format_class in FORMATS.items():
            if other == typed.format:
                continue
            for key in format_class.exclusive_keys:
                if getattr(typed, key) != TournamentSection.model_fields[key].default:
                    self.mistake(
                        key, f"this has no meaning in a {typed.format}. Remove it, or write 'format: {other}'."
                    )
        needs_opponents = "against" in FORMATS[typed.format].exclusive_keys
        if needs_opponents and not typed.against and self.is_valid("against"):
            self.mistake("against", "a gauntlet needs opponents. Name them, as in 'against: [random]'.")

    def named_bots(self, names: list[str] | None) -> tuple[str, ...] | None:
        """Return the entrants under `bots`, or None if the tournament is for all."""
        if names is None:
            return None
        if not names:
            self.mistake("bots", "the list is empty. Name some bots, or remove it to enter them all.")
        if names in (["all"], ["All"], ["ALL"]) and names[0] not in self.bots.labels:
            return None
        return self.entrants_under("bots", names)

    def entrants_under(self, key: str, names: list[str]) -> tuple[str, ...]:
        return self.bots.resolve_list((*self.place, key), names)

    def deadlines(self, stored: Settings | None) -> tuple[datetime | None, dict[str, datetime]]:
        """Return the deadline, and the extensions by entrant."""
        typed = self.tournament
        stored_deadline = stored.deadline if stored else None
        deadline = _instant(typed.deadline, stored_deadline) if typed.deadline else None
        if typed.extensions and not deadline and self.is_valid("deadline"):
            self.mistake("extensions", "there is no deadline to extend. Add 'deadline', or remove these.")
        extensions = {}
        for name, text in typed.extensions.items():
            place = (*self.place, "extensions", name)
            advice = " Someone who has handed in nothing yet must be on the 'roster'."
            entrant = self.bots.resolve(place, name, advice)
            if not entrant or not text or not deadline:
                continue
            if entrant in extensions:
                self.document.mistake(place, f"{entrant} has an extension already. Remove one.")
            stored_end = stored.extensions.get(entrant) if stored else None
            extensions[entrant] = _instant(text, stored_end)
            if extensions[entrant] < deadline:
                self.document.mistake(place, "this is before the deadline. Give a later time, or remove it.")
        return deadline, extensions

    def qualifiers(self, leaders: Leaders, earlier_sizes: dict[str, int | None]) -> tuple[Qualifiers, int | None]:
        """Return the qualifiers, and their number if it is known."""
        if leaders.source and leaders.source not in earlier_sizes:
            advice = suggestion(leaders.source, earlier_sizes) or "Move this tournament below that one."
            self.document.mistake(
                (*self.place, "bots", "from"), f"no earlier tournament is named '{leaders.source}'. {advice}"
            )
        # Each of the two keys is None if it has a mistake.
        qualifiers = Qualifiers(source=leaders.source or "", top=leaders.top or 0)
        if not leaders.top:
            return qualifiers, None
        source_size = earlier_sizes.get(leaders.source)
        if source_size and source_size < leaders.top:
            self.warn("bots", f"'{leaders.source}' has only {count(source_size, 'bot')}, so all of them go through.")
            return qualifiers, source_size
        return qualifiers, leaders.top

    def check_field_size(self, size: int | None) -> None:
        """Report a field that is too small to play. On a server, more bots may yet come."""
        if size is None or self.bots.is_served or not self.is_valid("format", "seats", "against"):
            return
        typed = self.tournament
        if typed.against:
            if size == 0:
                self.mistake("against", "no other bot is left to play these. Add one.")
        elif size < typed.seats and FORMATS[typed.format].needs_bots_at_start:
            fewer = ", or lower 'seats'" if size > 1 else ""
            self.mistake("bots", f"{count(size, 'bot')} cannot fill {typed.seats} seats. Add bots{fewer}.")
