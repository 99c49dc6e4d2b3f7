"""A leaderboard's tables as plain cells, for the terminal and for Markdown."""

from collections.abc import Callable
from typing import NamedTuple

from arena.render.wording import margin, percent, rank, reached, span
from arena.tournament.formats.knockout_results import KnockoutSeat
from arena.tournament.standings import Row, Standings

BOT_COLUMN = "Bot"
TEXT_COLUMNS = (BOT_COLUMN, "Opponent", "Tournament", "Reached", "Round", "Match", "Goes through")
_MOST_FOR_A_GRID = 10


class Cells(NamedTuple):
    """A table of text."""

    title: str
    header: list[str]
    rows: list[list[str]]


def main_table(standings: Standings) -> Cells:
    """Rank, rating, win rate, games and forfeits, and a Swiss's points."""
    columns: dict[str, Callable[[Row], str]] = {
        "Rank": rank,
        BOT_COLUMN: lambda row: row.label,
        "Rating": lambda row: f"{row.mu:.2f} ± {margin(row):.2f}" if row.games else "-",
        "Could be": lambda row: span(row.rank_range),
        "Win rate": lambda row: percent(row.win_rate),
        "Games": lambda row: f"{row.games:,}",
        "Forfeits": lambda row: f"{row.forfeits:,}",
    }
    if standings.tournament.is_fixed or standings.tournament.schedule_key:
        columns["Version"] = lambda row: str(row.version)
    if standings.has_points:
        columns["Points"] = lambda row: _tiebreak(row, 0)
    if rounds := reached(standings):
        del columns["Could be"]
        columns["Reached"] = lambda row: rounds[row.bot]
    return _table("", standings, columns)


def tables(standings: Standings, details: bool) -> list[Cells]:
    """The main table, a knockout's bracket, and with `details` the rest."""
    bracket = [_bracket(standings)] if standings.knockout_rounds else []
    return [main_table(standings), *bracket, *(detail_tables(standings) if details else ())]


def _bracket(standings: Standings) -> Cells:
    labels = standings.labels

    def result(seat: KnockoutSeat) -> str:
        added = "" if seat.tie_break is None else f"+{seat.tie_break}"
        return labels[seat.bot] if seat.score is None else f"{labels[seat.bot]} {seat.score:,}{added}"

    rows = [
        [
            each.name,
            ", ".join(result(seat) if seat else "?" for seat in match.seats) + (" (bye)" if match.table.is_bye else ""),
            ", ".join(labels[name] for name in match.going_through) + (" (by seed)" if match.went_by_seed else ""),
        ]
        for each in standings.knockout_rounds
        for match in each.matches
        if match.names
    ]
    return Cells("Bracket", ["Round", "Match", "Goes through"], rows)


def detail_tables(standings: Standings) -> list[Cells]:
    """Each bot's other figures, and the head-to-head records."""
    groups: dict[str, dict[str, Callable[[Row], str]]] = {
        "Results": {
            "Wins": lambda row: f"{row.wins:,}",
            "Win rate (95%)": lambda row: " to ".join(map(percent, row.win_interval)),
            "Rounds won": lambda row: percent(row.round_win_rate),
            "Points a round": lambda row: "-" if row.points_per_round is None else f"{row.points_per_round:.1f}",
        },
        "Style and speed": {
            "Bluffs": lambda row: f"{row.bluffs:,}",
            "Challenges won": lambda row: f"{row.challenges_won:,} of {row.challenges:,}",
            "Missed UNO": lambda row: f"{row.missed_calls:,}",
            "Mean ms": lambda row: "-" if row.mean_ms is None else f"{row.mean_ms:.3f}",
            "Worst ms": lambda row: "timeout" if row.has_timed_out else f"{row.worst_ms:.1f}",
        },
    }
    if any(row.luck for row in standings.rows):
        groups["Luck"] = {
            "Points a game": lambda row: f"{row.luck.points_per_game:+.1f}" if row.luck else "-",
            "Win rate": lambda row: f"{row.luck.win_rate_luck:+.1%}" if row.luck else "-",
            "Adjusted win rate": lambda row: percent(row.luck and row.luck.adjusted_win_rate),
            "Adjusted (95%)": lambda row: " to ".join(map(percent, row.luck.adjusted_interval)) if row.luck else "-",
        }
    if standings.has_points:
        groups["Swiss tie-breaks"] = {
            "Points": lambda row: _tiebreak(row, 0),
            "Buchholz": lambda row: _tiebreak(row, 1),
            "Sonneborn-Berger": lambda row: _tiebreak(row, 2),
            "Byes": lambda row: _tiebreak(row, 3),
        }
    tables = [_table(title, standings, {BOT_COLUMN: lambda row: row.label, **rest}) for title, rest in groups.items()]
    return [*tables, _head_to_head(standings)]


def _head_to_head(standings: Standings) -> Cells:
    rows = standings.rows
    title = "Head to head: games finished above the opponent, and below"
    if len(rows) > _MOST_FOR_A_GRID:
        labels = standings.labels
        pairs = [
            [row.label, labels[name], *(f"{number:,}" for number in record)]
            for row in rows
            for name, record in row.head_to_head.items()
        ]
        return Cells(title, [BOT_COLUMN, "Opponent", "Above", "Tied", "Below"], pairs)
    grid = [
        [
            f"({number}) {row.label}",
            *(f"{met.wins}-{met.losses}" if (met := row.head_to_head.get(other.bot)) else "" for other in rows),
        ]
        for number, row in enumerate(rows, start=1)
    ]
    return Cells(title, [BOT_COLUMN, *(f"v ({number + 1})" for number in range(len(rows)))], grid)


def _table(title: str, standings: Standings, columns: dict[str, Callable[[Row], str]]) -> Cells:
    return Cells(title, list(columns), [[cell(row) for cell in columns.values()] for row in standings.rows])


def _tiebreak(row: Row, field: int) -> str:
    return f"{round(row.tiebreak[field], 2):g}" if row.tiebreak else "-"
