"""Checking stored results against the rules, the seed, the schedule and the rating's definition."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena.errors import DamagedDataError
from arena.model.match import Match, MatchFactory, game_id
from arena.model.record import Record
from arena.model.settings import Qualifiers
from arena.model.tournament import ScheduledMatch, Tournament
from arena.rating import FIXED_POINT_TOLERANCE, fixed_point_error, rate
from arena.referee.game import seat_stats
from arena.store import Store
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.tournament.standings import standings_of
from arena.tournament.totals import Totals
from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.moves import FORFEIT
from arena.uno.round import NOBODY
from arena.uno.rules import Rules

_MOST_GAPS = 20  # an unfinished tournament has thousands, which would hide any other problem


class _Gap(NamedTuple):
    """Consecutive games that a match lacks."""

    match: ScheduledMatch
    numbers: range


def problems_in(store: Store, tournament: Tournament, checked: Callable[[], object]) -> Iterator[str]:
    """A sentence for each thing that is wrong or missing. `checked` is called for each game that is refereed again."""
    yield from _match_problems(store, tournament, checked)
    try:
        yield from _field_problems(store, tournament)
        if tournament.deal_set and not all(bot.deal_set for bot in tournament.players):
            yield "it counts games that are not deciding games"
        yield from format_of(tournament).schedule_problems(StoredProgress(store, tournament))
        results = Totals(store, tournament).results
        if fixed_point_error(results, rate(results)) > FIXED_POINT_TOLERANCE:
            yield "the ratings are not those that the trueskill package gives"
    except DamagedDataError as error:
        yield f"the standings cannot be recomputed: {error}"


def _match_problems(store: Store, tournament: Tournament, checked: Callable[[], object]) -> Iterator[str]:
    """A sentence for each match or game that was altered, and then for the games that are missing."""
    settings = tournament.settings
    factory = MatchFactory(settings, tournament.seed)
    gaps: list[_Gap] = []
    for scheduled in tournament.schedule:
        match = factory.match(scheduled.bots, scheduled.meeting)
        if match.id != scheduled.id:
            yield f"match {scheduled.id} does not come from this seed, these settings and these bots"
            continue
        if not store.has_same_rules_and_limits(match, settings):
            yield f"match {match.id} was altered: its replays would show other bots, rules or limits"
        next_number = 0
        for number, record, intact in store.games.checked(scheduled):
            if next_number < number:
                gaps.append(_Gap(scheduled, range(next_number, number)))
            next_number = number + 1
            if problem := _game_problem(match, settings.rules, record, intact):
                yield f"game {game_id(match.id, number)} was altered: {problem}"
            checked()
        if next_number < scheduled.games:
            gaps.append(_Gap(scheduled, range(next_number, scheduled.games)))
    # A format checks its own stopped matches.
    yield from _describe_gaps([gap for gap in gaps if gap.match.stopped_after is None])


def _describe_gaps(gaps: list[_Gap]) -> Iterator[str]:
    for match, numbers in gaps[:_MOST_GAPS]:
        if len(numbers) > 3:
            yield f"games {game_id(match.id, numbers[0])} to {game_id(match.id, numbers[-1])} are missing"
        else:
            yield from (f"game {game_id(match.id, number)} is missing" for number in numbers)
    if more := sum(len(gap.numbers) for gap in gaps[_MOST_GAPS:]):
        yield f"more games are missing, {more:,} in all"


def _game_problem(match: Match, rules: Rules, record: Record | None, intact: bool) -> str | None:
    """Replay a stored game, and return the first thing that is wrong with it. `intact` is its checksum's verdict."""
    if record is None:
        return "it cannot be read"
    seats = len(match.bots)
    fixture = match.fixture(record.number)
    if record.key != fixture.key:
        return "its deal does not come from the seed"
    if record.seating != fixture.seating:
        return "its bots are in the wrong seats"
    engine = Engine(seats, rules, Deal(record.key), record.absent)
    decisions = [0] * seats
    try:
        for move in record.moves:
            if move != FORFEIT:
                decisions[engine.seat] += 1
            engine.apply(move)
    except IllegalMoveError:
        return f"move {len(engine.moves) + 1} is not legal"
    if engine.seat != NOBODY:
        return "its moves stop before the end of the game"
    stored = [stats._replace(total_us=0, worst_us=0) for stats in record.stats]  # a replay has no timings
    derived = [seat_stats(engine, seat, decisions[seat]) for seat in range(seats)]
    if (stored, record.rounds, record.stalled_rounds) != (derived, engine.rounds, engine.stalled_rounds):
        return "its result is not the one that its moves give"
    if engine.forfeits.keys() != {fault.seat for fault in record.faults if fault.forfeit}:
        return "its forfeits and its faults do not agree"
    return None if intact else "it does not match its checksum"


def _field_problems(store: Store, tournament: Tournament) -> Iterator[str]:
    """A sentence if a tournament's field is not the one that its settings, or its qualifier's standings, give."""
    settings = tournament.settings
    entered = {participant.bot.name for participant in tournament.participants}
    if not isinstance(settings.bots, Qualifiers):
        if entered != {*settings.bots, *settings.against}:
            yield "its field is not the one in its settings"
        return
    qualifier = store.tournament(settings.bots.source) if entered else None
    if not qualifier or _may_differ_from_qualifier(store, tournament, qualifier):
        return
    leaders = {row.bot for row in standings_of(store, qualifier).ranked[: settings.bots.top]}
    if entered != leaders | set(settings.against):
        yield f"its field is not the top {settings.bots.top} of {qualifier.name}"


def _may_differ_from_qualifier(store: Store, final: Tournament, qualifier: Tournament) -> bool:
    """Whether a final's field may rightly be other than its qualifier's present leaders."""
    if final.frozen or (final.closed and not qualifier.closed):  # its field outlasts later changes to the qualifier
        return True
    # The jury's other acts can change the leaders, and reach the final only at the next run.
    return any(act.action not in ("freeze", "unfreeze", "release") for act in store.jury.acts(qualifier.name))
