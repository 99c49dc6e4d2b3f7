"""`arena grades`: one row for each person, from one tournament."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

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
from arena.tournament.standings import standings_of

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


def graded_tournament(store: Store, only: str | None) -> Tournament:
    """The tournament named, or else the last one that is open to all entrants."""
    tournaments = store.tournaments(only)
    open_to_all = [each for each in tournaments if isinstance(each.settings.bots, tuple)]
    if not tournaments:
        raise ArenaError(f"No tournament has begun in {store.folder} yet. Play some with `arena run`.")
    return (open_to_all or tournaments)[-1]


def house_bots(tournament: Tournament) -> list[str]:
    """The bots that entrants are measured against: the house bots, and a gauntlet's opponents."""
    against = tournament.settings.against
    return [
        each.bot.name for each in tournament.participants if each.bot.name in against or (each.house and not against)
    ]


def parse_thresholds(typed: Sequence[str], house: Sequence[str]) -> dict[str, float]:
    """The win rate to reach against each house bot, from texts such as `60%`, `0.6` or `random=80%`."""
    thresholds: dict[str, float] = {}
    for text in sorted(typed, key=lambda text: "=" in text):
        name, _, share = map(str.strip, text.rpartition("="))
        number = re.fullmatch(r"\s*(\d*\.?\d+)\s*(%?)\s*", share)
        if not number or (rate := float(number[1]) / (100 if number[2] else 1)) > 1:
            raise UsageError(f"The threshold '{text}' is not a win rate. Write it like 60%, 0.6 or random=80%.")
        if not house or (name and name not in house):
            advice = suggestion(name, house) or "List some under `house` in the tournament file, and run it."
            raise UsageError(f"The threshold '{text}' needs a house bot in this tournament. {advice}")
        thresholds |= dict.fromkeys([name] if name else house, rate)
    return thresholds


def grades_csv(
    store: Store,
    contest: Contest | None,
    only: str | None,
    typed_thresholds: Sequence[str],
    warn: Callable[[str], object],
) -> str:
    """The grades of everyone on the roster, or else of every entrant. `warn` is told what they should be read with."""
    tournament = graded_tournament(store, only)
    house = house_bots(tournament)
    standings = standings_of(store, tournament)
    thresholds = parse_thresholds(typed_thresholds, house)
    settings = tournament.settings
    # On a server, an open tournament's games give way to deciding ones when it is frozen.
    is_all_practice = not tournament.is_fixed and needs_deciding_games(store, tournament)
    if is_all_practice:
        warn(
            f"{tournament.name} is not final, and its games so far are practice, to which a bot can be fitted. "
            "So none of these grades is certain. Grade it after its deadline, or after `arena freeze`."
        )
    elif tournament.status is not Status.FINAL or not standings.complete:
        state = "is not final" if standings.complete else "is unfinished"
        warn(f"These grades are from {tournament.name}, which {state}, so they may still change.")
    if house and (format_of(tournament).is_adaptive or (settings.seats > 2 and not settings.shares_deals)):
        warn(
            f"In {tournament.name}, who meets {join_words(house)} depends on the whole field. "
            "For figures that depend on no other entrant, grade a gauntlet or a two-seat round robin."
        )
    ranks = {row.bot: row.rank for row in standings.rows if row.games}
    participants = {each.bot.name: each for each in tournament.participants}
    rows = []
    for person in people_of(store, contest, tournament):
        if person.bot not in house:
            versions = store.hand_ins.versions(person.bot)
            row = _hand_in(tournament, person, participants.get(person.bot), versions) | {"rank": ranks.get(person.bot)}
            row |= _against_house(store, tournament, person.bot, house, thresholds)
            is_practice = is_all_practice or tournament.is_practice(person.bot)
            row["status"] = Status.PROVISIONAL if is_practice else tournament.status
            rows.append(row | ({"certain": "no"} if is_practice and thresholds else {}))
    figures = [f"{name}_{figure}" for name in house for figure in _FIGURES]
    return csv_text([*_COLUMNS, *figures, "clears", "certain", "status"], rows)


def _hand_in(
    tournament: Tournament, person: Person, participant: Participant | None, versions: Sequence[HandIn]
) -> dict[str, Any]:
    """Which version played, whether it was late, and whether the last one that was handed in on time was refused."""
    deadline = tournament.settings.deadline
    on_time = [each for each in versions if each.came_by(tournament.cutoff_for(person.bot))]
    played = next((each for each in versions if participant and each.number == participant.version), None)
    if participant and participant.excluded:
        played = None
    refused = on_time[-1] if on_time and on_time[-1].verdict in ("refused", "failed") else None
    late = "yes" if (played and played.late) or (versions and not on_time) else "no"
    if late == "no" and played and played.received and deadline and played.received > deadline:
        late = "extension"
    if person.bot in tournament.disqualified:
        reason = f"Disqualified: {tournament.disqualified[person.bot]}"
    elif refused:
        reason = refused.detail
    elif not on_time:
        reason = "Nothing was handed in by the deadline." if versions else "Nothing was handed in."
    else:
        reason = participant.excluded or "" if participant else f"It is not in {tournament.name}."
    return {
        **{column: getattr(person, column) for column in ("id", "name", "email", "team", "bot")},
        "tournament": tournament.name,
        "version": played and played.number,
        "received": played and iso_time(played.received and played.received.replace(microsecond=0)),
        "late": late,
        "refused": "yes" if refused else "no",
        "reason": reason.partition("\n")[0],
    }


def _against_house(
    store: Store, tournament: Tournament, name: str, house: Sequence[str], thresholds: Mapping[str, float]
) -> dict[str, Any]:
    """An entrant's figures against each house bot, from the games in which all its opponents were house bots."""
    outcomes: defaultdict[str, list[tuple[bool, bytes]]] = defaultdict(list)
    allowed = {bot for other, bot in tournament.bots.items() if other == name or other in house}
    own = [match for match in tournament.schedule if name in match.names and allowed.issuperset(match.bots)]
    for match, game in store.games.scheduled(
        replace(tournament, schedule=[] if name in tournament.disqualified else own)
    ):
        for opponent in set(match.names) - {name}:
            outcomes[opponent].append((game.record.stats[game.bots.index(name)].won, game.record.key))
    row: dict[str, Any] = {}
    verdicts = []  # for each threshold: whether the win rate reaches it, and whether its whole interval agrees
    for opponent in house:
        wins = [won for won, _ in outcomes[opponent]]
        deals = [key.hex() for _, key in outcomes[opponent]]
        rate = sum(wins) / len(wins) if wins else 0.0
        (low, high) = share_interval(wins, deals)
        figures = (len(wins), round(rate, 4), round(low, 4), round(high, 4)) if wins else (0, None, None, None)
        row |= {f"{opponent}_{figure}": value for figure, value in zip(_FIGURES, figures, strict=True)}
        if (threshold := thresholds.get(opponent)) is not None:
            verdicts.append((bool(wins) and rate >= threshold, not low < threshold <= high))
    if verdicts:
        clears = all(reached for reached, _ in verdicts)
        is_out = name not in tournament.bots or name in tournament.disqualified
        certain = all(sure for _, sure in verdicts) if clears else is_out or (False, True) in verdicts
        row |= {"clears": "yes" if clears else "no", "certain": "yes" if certain else "no"}
    return row
