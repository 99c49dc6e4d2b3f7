"""Turning the file's tournaments into `Settings`, with the checks that involve several keys."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from arena.model.settings import Limits, Qualifiers, Settings
from arena.text import count, suggestion
from arena.tournament.file.schema import Leaders, Tournament, TournamentFile
from arena.uno.rules import Rules
from arena.yamlfile import Document, Place

MIN_SEED = 16  # characters

_Options = TypeVar("_Options", bound=BaseModel)


def settings_of(document: Document, typed: TournamentFile, bots: list[str], complete: bool) -> tuple[Settings, ...]:
    """Return each tournament's settings. Names are checked against `bots` only if that list is `complete`."""
    earlier: dict[str, int | None] = {}  # each earlier tournament's number of bots, if known
    found = []
    for index, tournament in enumerate(typed.tournaments or []):
        if tournament is None:
            continue
        check = _Check(document, ("tournaments", index), tournament, dict.fromkeys(bots), complete)
        check.options()
        against = check.bot_names("against", tournament.against)
        field: tuple[str, ...] | Qualifiers
        if isinstance(tournament.bots, Leaders):
            field, size = check.leaders(tournament.bots, earlier)
        else:
            field = tuple(name for name in check.participants(tournament.bots) if name not in against)
            size = len(field) if complete and check.is_valid("bots") else None
        check.field_size(size)
        rules = _merged(Rules, typed.rules, tournament.rules)
        if rules.rounds and "target" in tournament.rules.model_fields_set:
            check.warn("rules", "'target' has no effect while 'rounds' is set. Remove one, or write 'rounds: ~'.")
        if not tournament.name:
            continue
        if tournament.name.casefold() in map(str.casefold, earlier):
            check.mistake("name", f"an earlier tournament is also named '{tournament.name}'. Rename one.")
        earlier[tournament.name] = size and size + len(against)
        found.append(
            Settings(
                name=tournament.name,
                format=tournament.format,
                bots=field,
                against=against,
                seats=tournament.seats,
                games=tournament.games + -tournament.games % tournament.seats,
                swiss_rounds=tournament.swiss_rounds,
                rank_by=tournament.rank_by,
                rules=rules,
                limits=_merged(Limits, typed.limits, tournament.limits),
            )
        )
    return tuple(found)


def _merged(model: type[_Options], shared: BaseModel, own: BaseModel) -> _Options:
    """Return the top-level rules or limits, overridden key by key with a tournament's own."""
    return model(**shared.model_dump(exclude_unset=True) | own.model_dump(exclude_unset=True))


@dataclass(frozen=True, slots=True)
class _Check:
    """The checks of one tournament. They skip any key that already has a mistake."""

    document: Document
    place: Place
    tournament: Tournament
    bots: dict[str, None]
    complete: bool

    def is_valid(self, *keys: str) -> bool:
        return all(self.document.is_valid((*self.place, key)) for key in keys)

    def mistake(self, key: str, message: str) -> None:
        self.document.mistake((*self.place, key), message)

    def warn(self, key: str, message: str) -> None:
        self.document.warn((*self.place, key), message)

    def options(self) -> None:
        typed = self.tournament
        if typed.seed and len(typed.seed) < MIN_SEED:
            self.warn(
                "seed",
                "a bot could guess a seed this short, and then knows every hand. "
                f"In a real contest, leave it out or use {MIN_SEED} or more random characters.",
            )
        if not self.is_valid("format"):
            return
        for key, used, home in (
            ("swiss_rounds", typed.swiss_rounds, "swiss"),
            ("rank_by", typed.rank_by == "points", "swiss"),
            ("against", typed.against, "gauntlet"),
        ):
            if used and typed.format != home:
                self.mistake(key, f"this has no meaning in a {typed.format}. Remove it, or write 'format: {home}'.")
        if typed.format == "gauntlet" and not typed.against and self.is_valid("against"):
            self.mistake("against", "a gauntlet needs opponents. Name them, as in 'against: [random]'.")

    def participants(self, names: list[str] | None) -> tuple[str, ...]:
        if names == []:
            self.mistake("bots", "the list is empty. Name some bots, or remove it to enter them all.")
        if names is None or (names in (["all"], ["All"], ["ALL"]) and names[0] not in self.bots):
            return tuple(self.bots)
        return self.bot_names("bots", names)

    def bot_names(self, key: str, names: list[str]) -> tuple[str, ...]:
        found: dict[str, None] = {}
        for index, name in enumerate(names):
            place = (*self.place, key, index)
            if name in found:
                self.document.mistake(place, f"'{name}' is listed twice. Remove one, or enter it under two names.")
            elif name and self.complete and name not in self.bots:
                advice = "Put a list in brackets: [a, b]." if "," in name else suggestion(name, self.bots)
                self.document.mistake(place, f"there is no bot named '{name}'. {advice or 'Add it to the file.'}")
            elif name:
                found[name] = None
        return tuple(found)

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
        if size is None or not self.is_valid("format", "seats", "against"):
            return
        if typed.format == "gauntlet":
            if size == 0:
                self.mistake("against", "no other bot is left to play these. Add one.")
        elif size < typed.seats:
            fewer = ", or lower 'seats'" if size > 1 else ""
            self.mistake("bots", f"{count(size, 'bot')} cannot fill {typed.seats} seats. Add bots{fewer}.")
