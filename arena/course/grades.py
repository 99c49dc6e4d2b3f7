"""`arena grades`: one row for each person, from one tournament."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from arena.errors import ArenaError, UsageError
from arena.model.entrant import HandIn
from arena.model.status import Status
from arena.model.tournament import Participant, Tournament
from arena.rating import share_interval
from arena.render.exports import csv_text
from arena.store import Store
from arena.text import join_words, suggestion
from arena.times import iso_time
from arena.tournament.deal_sets import needs_deciding_games
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person
from arena.tournament.formats import format_of
from arena.tournament.history import people_of
from arena.tournament.standings import Standings, standings_of

_COLUMNS = [
    "id",
    "name",
    "email",
    "team",
    "tournament",
    "bot",
    "version",
    "received",
    "late",
    "refused",
    "reason",
    "rank",
]
_FIGURES = ("games", "win_rate", "low", "high")


class _GameResult(NamedTuple):
    """Whether an entrant won one game, and the key of that game's deal."""

    won: bool
    deal_key: bytes


class _ThresholdResult(NamedTuple):
    """How an entrant's win rate against one house bot compares with the threshold for that bot."""

    is_reached: bool | None  # None if the entrant has not met that bot
    is_certain: bool  # whether the win rate's whole interval lies on one side of the threshold


def graded_tournament(store: Store, only: str | None) -> Tournament:
    """Return the tournament named `only`, or else the last that is open to all entrants, or else the last of all."""
    tournaments = store.tournaments(only)
    if not tournaments:
        raise ArenaError(f"No tournament has begun in {store.folder} yet. Play some with `arena run`.")
    open_to_all = [tournament for tournament in tournaments if isinstance(tournament.settings.bots, tuple)]
    return open_to_all[-1] if open_to_all else tournaments[-1]


def house_bot_names(tournament: Tournament) -> list[str]:
    """Return the names of the bots that entrants are measured against: a gauntlet's opponents, or the house bots."""
    against = tournament.settings.against
    if against:
        return [participant.bot.name for participant in tournament.participants if participant.bot.name in against]
    return [participant.bot.name for participant in tournament.participants if participant.house]


def parse_thresholds(typed: Sequence[str], house: Sequence[str]) -> dict[str, float]:
    """Return the win rate to reach against each house bot, from texts such as `60%`, `0.6` or `random=80%`."""
    thresholds: dict[str, float] = {}
    # Those that name a bot come last, so that they override those for all bots.
    for text in sorted(typed, key=lambda text: "=" in text):
        name, _, rate_text = text.rpartition("=")
        name = name.strip()
        rate = _parse_rate(rate_text)
        if rate is None or rate > 1:
            raise UsageError(f"The threshold '{text}' is not a win rate. Write it like 60%, 0.6 or random=80%.")
        if not house or (name and name not in house):
            advice = suggestion(name, house) or "List some under `house` in the tournament file, and run it."
            raise UsageError(f"The threshold '{text}' needs a house bot in this tournament. {advice}")
        if name:
            thresholds[name] = rate
        else:
            thresholds |= dict.fromkeys(house, rate)
    return thresholds


def _parse_rate(text: str) -> float | None:
    """Return 0.6 for `60%` or `0.6`, and None for a text that is neither a percentage nor a number."""
    parts = re.fullmatch(r"(?P<number>\d*\.?\d+)\s*(?P<percent>%?)", text.strip())
    if not parts:
        return None
    number = float(parts["number"])
    return number / 100 if parts["percent"] else number


def grades_csv(
    store: Store,
    contest: Contest | None,
    only: str | None,
    typed_thresholds: Sequence[str],
    warn: Callable[[str], object],
) -> str:
    """Return CSV with the grades of everyone on the roster, or else of every entrant. `warn` is told any caveats."""
    tournament = graded_tournament(store, only)
    house = house_bot_names(tournament)
    standings = standings_of(store, tournament)
    thresholds = parse_thresholds(typed_thresholds, house)
    # On a server, an open tournament's games give way to deciding ones when it is frozen.
    is_all_practice = not tournament.is_fixed and needs_deciding_games(store, tournament)
    for caveat in _caveats(tournament, standings, house, is_all_practice):
        warn(caveat)

    ranks = {row.bot: row.rank for row in standings.rows if row.games}
    participants = {participant.bot.name: participant for participant in tournament.participants}
    rows = []
    for person in people_of(store, contest, tournament):
        if person.bot in house:
            continue
        versions = store.hand_ins.versions(person.bot)
        row = _hand_in_columns(tournament, person, participants.get(person.bot), versions)
        row["rank"] = ranks.get(person.bot)
        row |= _house_columns(store, tournament, person.bot, house, thresholds)
        is_practice = is_all_practice or tournament.is_practice(person.bot)
        row["status"] = Status.PROVISIONAL if is_practice else tournament.status
        if is_practice and thresholds:
            row["certain"] = "no"
        rows.append(row)
    if undecided := [row["name"] for row in rows if row.get("clears") == ""]:
        warn(f"`clears` is empty for {join_words(undecided)}, for want of games against a bot that has a threshold.")

    figure_columns: list[str] = []
    for name in house:
        figure_columns.extend(f"{name}_{figure}" for figure in _FIGURES)
    return csv_text([*_COLUMNS, *figure_columns, "clears", "certain", "status"], rows)


def _caveats(
    tournament: Tournament, standings: Standings, house: Sequence[str], is_all_practice: bool
) -> Iterator[str]:
    """Yield a warning if a tournament's grades may still change, and another if they depend on other entrants."""
    if is_all_practice:
        yield (
            f"{tournament.name} is not final, and its games so far are practice, to which a bot can be fitted. "
            "So none of these grades is certain. Grade it after its deadline, or after `arena freeze`."
        )
    elif tournament.status is not Status.FINAL or not standings.complete:
        state = "is not final" if standings.complete else "is unfinished"
        yield f"These grades are from {tournament.name}, which {state}, so they may still change."
    if house and _pairings_depend_on_field(tournament):
        yield (
            f"In {tournament.name}, who meets {join_words(house)} depends on the whole field. "
            "For figures that depend on no other entrant, grade a gauntlet or a two-seat round robin."
        )


def _pairings_depend_on_field(tournament: Tournament) -> bool:
    settings = tournament.settings
    return format_of(tournament).is_adaptive or (settings.seats > 2 and not settings.shares_deals)


def _hand_in_columns(
    tournament: Tournament, person: Person, participant: Participant | None, versions: Sequence[HandIn]
) -> dict[str, Any]:
    """Return who a person is, which version played, whether it was late, and whether the last on time was refused."""
    on_time = [version for version in versions if version.came_by(tournament.cutoff_for(person.bot))]
    played = None
    if participant and not participant.excluded:
        played = next((version for version in versions if version.number == participant.version), None)
    is_refused = bool(on_time) and on_time[-1].verdict in ("refused", "failed")

    if person.bot in tournament.disqualified:
        reason = f"Disqualified: {tournament.disqualified[person.bot]}"
    elif is_refused:
        reason = on_time[-1].detail
    elif not versions:
        reason = "Nothing was handed in."
    elif not on_time:
        reason = "Nothing was handed in by the deadline."
    elif not participant:
        reason = f"It is not in {tournament.name}."
    else:
        reason = participant.excluded or ""

    received = played.received.replace(microsecond=0) if played and played.received else None
    return {
        "id": person.id,
        "name": person.name,
        "email": person.email,
        "team": person.team,
        "bot": person.bot,
        "tournament": tournament.name,
        "version": played.number if played else None,
        "received": iso_time(received),
        "late": _late_column(tournament, played, missed_cutoff=bool(versions) and not on_time),
        "refused": "yes" if is_refused else "no",
        "reason": reason.partition("\n")[0],
    }


def _late_column(tournament: Tournament, played: HandIn | None, missed_cutoff: bool) -> str:
    """Return "yes", "no", or "extension" if the version that played came after the deadline but is not late.

    `missed_cutoff` says that the entrant has versions, and that none of them came in time.
    """
    if missed_cutoff or (played and played.late):
        return "yes"
    if played and not played.came_by(tournament.settings.deadline):
        return "extension"
    return "no"


def _house_columns(
    store: Store, tournament: Tournament, name: str, house: Sequence[str], thresholds: Mapping[str, float]
) -> dict[str, Any]:
    """Return an entrant's figures against each house bot and, if there are thresholds, whether it clears them."""
    results = _results_against_house(store, tournament, name, house)
    row: dict[str, Any] = {}
    threshold_results = []
    for opponent in house:
        wins = [result.won for result in results[opponent]]
        deals = [result.deal_key.hex() for result in results[opponent]]
        rate = sum(wins) / len(wins) if wins else 0.0
        low, high = share_interval(wins, deals)
        figures = (len(wins), round(rate, 4), round(low, 4), round(high, 4)) if wins else (0, None, None, None)
        row |= {f"{opponent}_{figure}": value for figure, value in zip(_FIGURES, figures, strict=True)}
        threshold = thresholds.get(opponent)
        if threshold is not None:
            is_reached = rate >= threshold if wins else None
            is_in_interval = low < threshold <= high
            threshold_results.append(_ThresholdResult(is_reached, is_certain=not is_in_interval))
    if threshold_results:
        is_out = name not in tournament.bots or name in tournament.disqualified
        row |= _threshold_columns(threshold_results, is_out)
    return row


def _results_against_house(
    store: Store, tournament: Tournament, name: str, house: Sequence[str]
) -> defaultdict[str, list[_GameResult]]:
    """Return an entrant's results by opponent, from the games in which all its opponents were house bots.

    A disqualified entrant has none.
    """
    allowed = {bot for bot_name, bot in tournament.bots.items() if bot_name == name or bot_name in house}
    matches = [match for match in tournament.schedule if name in match.names and allowed.issuperset(match.bots)]
    if name in tournament.disqualified:
        matches = []
    results: defaultdict[str, list[_GameResult]] = defaultdict(list)
    for match, game in store.games.scheduled(replace(tournament, schedule=matches)):
        for opponent in set(match.names) - {name}:
            seat = game.bots.index(name)
            results[opponent].append(_GameResult(game.record.stats[seat].won, game.record.key))
    return results


def _threshold_columns(results: Sequence[_ThresholdResult], is_out: bool) -> dict[str, str]:
    """Return whether an entrant `clears` every threshold, and whether that answer is `certain`.

    A pass is certain if every threshold is certainly reached. A failure is certain if any is certainly missed, or if
    the entrant is out of the tournament. `clears` is empty if it rests on a bot that the entrant has not met.
    """
    if is_out:
        return {"clears": "no", "certain": "yes"}
    missed = [result for result in results if result.is_reached is False]
    if missed:
        return {"clears": "no", "certain": "yes" if any(result.is_certain for result in missed) else "no"}
    if any(result.is_reached is None for result in results):
        return {"clears": "", "certain": "no"}
    return {"clears": "yes", "certain": "yes" if all(result.is_certain for result in results) else "no"}
