"""A leaderboard's tables as plain cells, for the terminal and for Markdown."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from arena.render.wording import margin, percent, rank, reached, span
from arena.tournament.formats.knockout_results import KnockoutSeat
from arena.tournament.standings import Row, Standings

BOT_COLUMN = "Bot"
TEXT_COLUMNS = (BOT_COLUMN, "Opponent", "Tournament", "Reached", "Round", "Match", "Goes through")
_MOST_BOTS_IN_A_GRID = 10
_HEAD_TO_HEAD = "Head to head: games finished above the opponent, and below"

_Columns = dict[str, Callable[[Row], str]]  # for each heading, the function that gives a row's cell


class Cells(NamedTuple):
    """A table of text."""

    title: str
    header: list[str]
    rows: list[list[str]]


def main_table(standings: Standings) -> Cells:
    """Rank, rating, win rate, games and forfeits, and a Swiss's points."""
    columns: _Columns = {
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
        columns["Points"] = lambda row: _tiebreak_cell(row, "points")
    if round_reached := reached(standings):
        del columns["Could be"]
        columns["Reached"] = lambda row: round_reached[row.bot]
    return _table("", standings, columns)


def tables(standings: Standings, details: bool) -> list[Cells]:
    """The main table, a knockout's bracket, and with `details` the rest."""
    all_tables = [main_table(standings)]
    if standings.knockout_rounds:
        all_tables.append(_bracket(standings))
    if details:
        all_tables += detail_tables(standings)
    return all_tables


def _bracket(standings: Standings) -> Cells:
    labels = standings.labels
    rows = []
    for knockout_round in standings.knockout_rounds:
        for match in knockout_round.matches:
            if not match.names:  # none of its bots is known yet
                continue
            seats = ", ".join(_seat_words(seat, labels) for seat in match.seats)
            if match.table.is_bye:
                seats += " (bye)"
            going_through = ", ".join(labels[name] for name in match.going_through)
            if match.went_by_seed:
                going_through += " (by seed)"
            rows.append([knockout_round.name, seats, going_through])
    return Cells("Bracket", ["Round", "Match", "Goes through"], rows)


def _seat_words(seat: KnockoutSeat | None, labels: Mapping[str, str]) -> str:
    """A bot of a knockout match, with its score and its tie-break if it has them. "?" if the bot is not known yet."""
    if not seat:
        return "?"
    if seat.score is None:
        return labels[seat.bot]
    tie_break = "" if seat.tie_break is None else f"+{seat.tie_break}"
    return f"{labels[seat.bot]} {seat.score:,}{tie_break}"


def detail_tables(standings: Standings) -> list[Cells]:
    """Each bot's other figures, and the head-to-head records."""
    groups: dict[str, _Columns] = {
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
            "Adjusted win rate": lambda row: percent(row.luck.adjusted_win_rate) if row.luck else "-",
            "Adjusted (95%)": lambda row: " to ".join(map(percent, row.luck.adjusted_interval)) if row.luck else "-",
        }
    if standings.has_points:
        groups["Swiss tie-breaks"] = {
            "Points": lambda row: _tiebreak_cell(row, "points"),
            "Buchholz": lambda row: _tiebreak_cell(row, "buchholz"),
            "Sonneborn-Berger": lambda row: _tiebreak_cell(row, "sonneborn_berger"),
            "Byes": lambda row: _tiebreak_cell(row, "byes"),
        }
    bot_column: _Columns = {BOT_COLUMN: lambda row: row.label}
    group_tables = [_table(title, standings, bot_column | columns) for title, columns in groups.items()]
    if len(standings.rows) > _MOST_BOTS_IN_A_GRID:
        return [*group_tables, _head_to_head_list(standings)]
    return [*group_tables, _head_to_head_grid(standings.rows)]


def _head_to_head_list(standings: Standings) -> Cells:
    """A line for each bot and each of its opponents."""
    labels = standings.labels
    lines = []
    for row in standings.rows:
        for opponent, record in row.head_to_head.items():
            lines.append([row.label, labels[opponent], f"{record.wins:,}", f"{record.ties:,}", f"{record.losses:,}"])
    return Cells(_HEAD_TO_HEAD, [BOT_COLUMN, "Opponent", "Above", "Tied", "Below"], lines)


def _head_to_head_grid(rows: list[Row]) -> Cells:
    """A line and a numbered column for each bot."""
    header = [BOT_COLUMN]
    lines = []
    for number, row in enumerate(rows, start=1):
        header.append(f"v ({number})")
        line = [f"({number}) {row.label}"]
        for opponent in rows:
            record = row.head_to_head.get(opponent.bot)
            line.append(f"{record.wins}-{record.losses}" if record else "")
        lines.append(line)
    return Cells(_HEAD_TO_HEAD, header, lines)


def _table(title: str, standings: Standings, columns: _Columns) -> Cells:
    return Cells(title, list(columns), [[cell(row) for cell in columns.values()] for row in standings.rows])


def _tiebreak_cell(row: Row, field: str) -> str:
    if not row.tiebreak:
        return "-"
    return f"{round(getattr(row.tiebreak, field), 2):g}"
