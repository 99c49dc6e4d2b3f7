"""From the typed tournaments to their settings, with the checks that span several keys."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from arena.model.settings import Qualifiers, Settings
from arena.text import count, suggestion
from arena.tournament.file.schema import Leaders, Tournament, TournamentFile
from arena.yamlfile import Document, Place

MIN_SEED = 16  # characters

_Options = TypeVar("_Options", bound=BaseModel)


def settings_of(document: Document, typed: TournamentFile, bots: list[str], complete: bool) -> tuple[Settings, ...]:
    """The settings of each tournament. Unless the list of `bots` is `complete`, nothing is checked against it."""
    earlier: dict[str, int | None] = {}
    found = []
    for index, tournament in enumerate(typed.tournaments or []):
        if tournament is None:
            continue
        check = _Check(document, ("tournaments", index), tournament, dict.fromkeys(bots), complete)
        check.options()
        against = check.named("against", tournament.against)
        field: tuple[str, ...] | Qualifiers
        if isinstance(tournament.bots, Leaders):
            field, size = check.leaders(tournament.bots, earlier)
        else:
            field = tuple(name for name in check.participants(tournament.bots) if name not in against)
            size = len(field) if complete and check.sound("bots") else None
        check.enough(size)
        rules = _merged(typed.rules, tournament.rules)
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
                limits=_merged(typed.limits, tournament.limits),
            )
        )
    return tuple(found)


def _merged(shared: _Options, own: _Options) -> _Options:
    return type(shared)(**shared.model_dump(exclude_unset=True) | own.model_dump(exclude_unset=True))


@dataclass(frozen=True, slots=True)
class _Check:
    """The checks of one tournament. None is made of a key that already has a mistake."""

    document: Document
    place: Place
    tournament: Tournament
    bots: dict[str, None]
    complete: bool

    def sound(self, *keys: str) -> bool:
        return all(self.document.sound((*self.place, key)) for key in keys)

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
        if not self.sound("format"):
            return
        for key, used, home in (
            ("swiss_rounds", typed.swiss_rounds, "swiss"),
            ("rank_by", typed.rank_by == "points", "swiss"),
            ("against", typed.against, "gauntlet"),
        ):
            if used and typed.format != home:
                self.mistake(key, f"this has no meaning in a {typed.format}. Remove it, or write 'format: {home}'.")
        if typed.format == "gauntlet" and not typed.against and self.sound("against"):
            self.mistake("against", "a gauntlet needs opponents. Name them, as in 'against: [random]'.")

    def participants(self, names: list[str] | None) -> tuple[str, ...]:
        if names == []:
            self.mistake("bots", "the list is empty. Name some bots, or remove it to enter them all.")
        if names is None or (names in (["all"], ["All"], ["ALL"]) and names[0] not in self.bots):
            return tuple(self.bots)
        return self.named("bots", names)

    def named(self, key: str, names: list[str]) -> tuple[str, ...]:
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
        """The qualifiers, and how many there can be if that is known."""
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

    def enough(self, size: int | None) -> None:
        typed = self.tournament
        if size is None or not self.sound("format", "seats", "against"):
            return
        if typed.format == "gauntlet":
            if size == 0:
                self.mistake("against", "no other bot is left to play these. Add one.")
        elif size < typed.seats:
            fewer = ", or lower 'seats'" if size > 1 else ""
            self.mistake("bots", f"{count(size, 'bot')} cannot fill {typed.seats} seats. Add bots{fewer}.")
