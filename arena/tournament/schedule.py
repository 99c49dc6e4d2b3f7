"""Drawing up a tournament's schedule. Running and verifying both go through here."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from arena.model.match import MatchFactory
from arena.model.tournament import ScheduledMatch, Tournament
from arena.text import count
from arena.tournament import formats

# For a finished match, the sum of each bot's ranks, in the order of its table. None while it is unfinished.
RankSums = Callable[[ScheduledMatch], Sequence[int] | None]


def shortfall(tournament: Tournament) -> str | None:
    """Why the field is too small to play, or None."""
    settings, bots = tournament.settings, tournament.bots
    if settings.format != "gauntlet":
        enough = len(bots) >= settings.seats
        return None if enough else f"it has {count(len(bots), 'working bot')} for {settings.seats} seats"
    if bots.keys().isdisjoint(settings.against):
        return "none of the bots in `against` works"
    return None if bots.keys() - set(settings.against) else "it has no working bot to try"


def extend(tournament: Tournament, rank_sums: RankSums) -> None:
    """Add the matches that the results so far decide: all of them at once, except in a Swiss."""
    if shortfall(tournament):
        return
    settings, bots = tournament.settings, tournament.bots
    if settings.format == "swiss":
        _extend_swiss(tournament, rank_sums)
    elif not tournament.schedule:
        if settings.format == "gauntlet":
            against = bots.keys() & settings.against
            _add(tournament, formats.gauntlet(bots.keys() - against, against, settings.seats))
        else:
            _add(tournament, formats.round_robin(bots, settings.seats))
        tournament.planned_matches = len(tournament.schedule)


def swiss_history(tournament: Tournament, rank_sums: RankSums) -> list[formats.SwissRound]:
    """The Swiss rounds paired so far, with the match points of their finished matches."""
    return [_swiss_round(tournament, number, rank_sums) for number in range(1, len(tournament.byes) + 1)]


def _extend_swiss(tournament: Tournament, rank_sums: RankSums) -> None:
    settings, bots = tournament.settings, tournament.bots
    swiss_rounds = settings.swiss_rounds or formats.default_swiss_rounds(len(bots), settings.seats)
    tournament.planned_matches = swiss_rounds * (len(bots) // settings.seats)
    salt = MatchFactory(settings, tournament.seed).salt
    history = swiss_history(tournament, rank_sums)
    while len(history) < swiss_rounds and all(
        len(last.finished()) == len(last.pairing.tables) for last in history[-1:]
    ):
        pairing = formats.pair(bots, settings.seats, history, salt)
        tournament.byes.append(pairing.byes)
        _add(tournament, pairing.tables, len(tournament.byes))
        history.append(_swiss_round(tournament, len(tournament.byes), rank_sums))


def _swiss_round(tournament: Tournament, number: int, rank_sums: RankSums) -> formats.SwissRound:
    slots = [slot for slot in tournament.schedule if slot.swiss_round == number]
    points: dict[str, float] = {}
    for slot in slots:
        if (sums := rank_sums(slot)) is not None:
            points |= formats.match_points(slot.table, sums)
    return formats.SwissRound(formats.Pairing(tuple(slot.table for slot in slots), tournament.byes[number - 1]), points)


def _add(tournament: Tournament, tables: Iterable[formats.Table], swiss_round: int | None = None) -> None:
    factory, bots = MatchFactory(tournament.settings, tournament.seed), tournament.bots
    met = Counter(slot.table for slot in tournament.schedule)
    for table in tables:
        match = factory.match(tuple(bots[name] for name in table), met[table])
        tournament.schedule.append(ScheduledMatch(match.id, table, met[table], swiss_round))
