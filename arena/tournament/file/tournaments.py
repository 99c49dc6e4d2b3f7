"""Turning the file's tournaments into `Settings`, with the checks that involve several keys."""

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
from arena.tournament.file.names import KnownBots
from arena.tournament.file.schema import Leaders, TournamentFile, TournamentSection
from arena.tournament.formats import FORMATS
from arena.tournament.formats.ladder import DEFAULT_GAMES_PER_BOT, default_match_games
from arena.uno.rules import Rules
from arena.yamlfile import Document, Place

_Options = TypeVar("_Options", bound=BaseModel)


def settings_of(
    document: Document, typed: TournamentFile, bots: KnownBots, house: Collection[str], known: Known
) -> tuple[tuple[Settings, ...], dict[str, frozenset[str]]]:
    """Return each tournament's settings and, for each that has a list of bots, every entrant in that list."""
    named_fields = {}
    earlier: dict[str, int | None] = {}  # each earlier tournament's number of bots, if known
    found = []
    for index, tournament in enumerate(typed.tournaments or []):
        if tournament is None:
            continue
        check = _Check(document, ("tournaments", index), tournament, bots)
        check.options()
        kind = FORMATS[tournament.format or "round-robin"]
        against = bots.present(check.bot_names("against", tournament.against))
        field: tuple[str, ...] | Qualifiers
        if isinstance(tournament.bots, Leaders):
            field, size = check.leaders(tournament.bots, earlier)
        else:
            if (named := check.named_bots(tournament.bots)) is not None:
                named_fields[tournament.name] = frozenset(named)
            # A house bot takes no rank, so it knocks nobody out unless the organiser enters it by name.
            everyone = [name for name in bots.default_field if not (kind.eliminates and name in house)]
            entered = everyone if named is None else bots.present(named)
            field = tuple(name for name in entered if name not in against)
            size = len(field) if bots.complete and check.is_valid("bots") else None
        check.field_size(size)
        rules = _merged(Rules, typed.rules, tournament.rules)
        if rules.rounds and "target" in tournament.rules.model_fields_set:
            check.warn("rules", "'target' has no effect while 'rounds' is set. Remove one, or write 'rounds: ~'.")
        if not tournament.name:
            continue
        if tournament.name.casefold() in map(str.casefold, earlier):
            check.mistake("name", f"an earlier tournament is also named '{tournament.name}'. Rename one.")
        earlier[tournament.name] = size and size + len(against) if kind.needs_its_field else None
        per_bot = tournament.games_per_bot or (DEFAULT_GAMES_PER_BOT if "games_per_bot" in kind.own_keys else None)
        games = (
            tournament.games if "games" in tournament.model_fields_set or not per_bot else default_match_games(per_bot)
        )
        games = min(games, per_bot or games)
        deadline, extensions = check.deadlines(known.settings.get(tournament.name))
        found.append(
            Settings(
                name=tournament.name,
                format=tournament.format,
                bots=field,
                against=against,
                seats=tournament.seats,
                games=games + -games % tournament.seats,
                games_per_bot=per_bot,
                deadline=deadline,
                extensions=extensions,
                swiss_rounds=tournament.swiss_rounds,
                rank_by=tournament.rank_by,
                rules=rules,
                limits=_merged(Limits, typed.limits, tournament.limits),
            )
        )
    return tuple(found), named_fields


def _instant(text: str, stored: datetime | None) -> datetime:
    """Return a typed time. One that names no zone stays the instant that it was when it was first stored."""
    moment = parse_time(text)
    return stored if stored and stored.replace(tzinfo=None) == moment else with_offset(moment)


def _merged(model: type[_Options], shared: BaseModel, own: BaseModel) -> _Options:
    """Return the top-level rules or limits, overridden key by key with a tournament's own."""
    return model(**shared.model_dump(exclude_unset=True) | own.model_dump(exclude_unset=True))


@dataclass(frozen=True, slots=True)
class _Check:
    """The checks of one tournament. They skip any key that already has a mistake."""

    document: Document
    place: Place
    tournament: TournamentSection
    bots: KnownBots

    def is_valid(self, *keys: str) -> bool:
        return all(self.document.is_valid((*self.place, key)) for key in keys)

    def mistake(self, key: str, message: str) -> None:
        self.document.mistake((*self.place, key), message)

    def warn(self, key: str, message: str) -> None:
        self.document.warn((*self.place, key), message)

    def options(self) -> None:
        typed = self.tournament
        if typed.seed and is_guessable(typed.seed):
            self.warn(
                "seed",
                "a bot could guess a seed this short, and then knows every hand. "
                f"In a real contest, leave it out or use {MIN_SEED} or more random characters.",
            )
        if not self.is_valid("format"):
            return
        for home, kind in FORMATS.items():
            for key in kind.own_keys if home != typed.format else ():
                if getattr(typed, key) != TournamentSection.model_fields[key].default:
                    self.mistake(key, f"this has no meaning in a {typed.format}. Remove it, or write 'format: {home}'.")
        if "against" in FORMATS[typed.format].own_keys and not typed.against and self.is_valid("against"):
            self.mistake("against", "a gauntlet needs opponents. Name them, as in 'against: [random]'.")

    def named_bots(self, names: list[str] | None) -> tuple[str, ...] | None:
        """Return the entrants under `bots`, or None if the tournament is for all."""
        if names == []:
            self.mistake("bots", "the list is empty. Name some bots, or remove it to enter them all.")
        if names is None or (names in (["all"], ["All"], ["ALL"]) and names[0] not in self.bots.labels):
            return None
        return self.bot_names("bots", names)

    def bot_names(self, key: str, names: list[str]) -> tuple[str, ...]:
        return self.bots.several((*self.place, key), names)

    def deadlines(self, stored: Settings | None) -> tuple[datetime | None, dict[str, datetime]]:
        """Return the deadline, and the extensions by entrant."""
        typed = self.tournament
        extensions = {}
        deadline = _instant(typed.deadline, stored.deadline if stored else None) if typed.deadline else None
        if typed.extensions and not deadline and self.is_valid("deadline"):
            self.mistake("extensions", "there is no deadline to extend. Add 'deadline', or remove these.")
        for name, text in typed.extensions.items():
            place = (*self.place, "extensions", name)
            advice = " Someone who has handed in nothing yet must be on the 'roster'."
            entrant = self.bots.one(place, name, advice)
            if not entrant or not text or not deadline:
                continue
            if entrant in extensions:
                self.document.mistake(place, f"{entrant} has an extension already. Remove one.")
            extensions[entrant] = _instant(text, stored.extensions.get(entrant) if stored else None)
            if extensions[entrant] < deadline:
                self.document.mistake(place, "this is before the deadline. Give a later time, or remove it.")
        return deadline, extensions

    def leaders(self, leaders: Leaders, earlier: dict[str, int | None]) -> tuple[Qualifiers, int | None]:
        """Return the qualifiers, and their number if it is known."""
        if leaders.source and leaders.source not in earlier:
            advice = suggestion(leaders.source, earlier) or "Move this tournament below that one."
            self.document.mistake(
                (*self.place, "bots", "from"), f"no earlier tournament is named '{leaders.source}'. {advice}"
            )
        size = earlier.get(leaders.source)
        if size and leaders.top and size < leaders.top:
            self.warn("bots", f"'{leaders.source}' has only {count(size, 'bot')}, so all of them go through.")
        top = leaders.top or 0
        return Qualifiers(source=leaders.source or "", top=top), min(top, size or top) or None

    def field_size(self, size: int | None) -> None:
        typed = self.tournament
        if size is None or self.bots.expected is not None or not self.is_valid("format", "seats", "against"):
            return
        if typed.against:
            if size == 0:
                self.mistake("against", "no other bot is left to play these. Add one.")
        elif size < typed.seats and FORMATS[typed.format].needs_its_field:
            fewer = ", or lower 'seats'" if size > 1 else ""
            self.mistake("bots", f"{count(size, 'bot')} cannot fill {typed.seats} seats. Add bots{fewer}.")
