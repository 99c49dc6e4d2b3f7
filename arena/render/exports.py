"""Leaderboards as JSON, CSV and Markdown. The names of fields and columns are part of the public interface."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

from arena.model.settings import Qualifiers
from arena.model.tournament import Participant
from arena.render import wording
from arena.render.tables import TEXT_COLUMNS, Cells, tables
from arena.text import one_line
from arena.times import iso_time
from arena.tournament.formats.knockout_results import KnockoutRound
from arena.tournament.standings import Row, Standings

_DIGITS = 6
_NESTED_FIELDS = ("tiebreak", "faults", "head_to_head", "against_former", "luck")
_FLAT_FIELDS = [field.name for field in fields(Row) if field.name not in _NESTED_FIELDS]
# In CSV, a field that holds a range becomes two columns.
_RANGE_COLUMNS = {"rank_range": ("rank_best", "rank_worst"), "win_interval": ("win_rate_low", "win_rate_high")}
_EMPTY_WITHOUT_GAMES = ("rank", "mu", "sigma", *_RANGE_COLUMNS["rank_range"], *_RANGE_COLUMNS["win_interval"])
_LATE_COLUMNS = ("version", "house")  # new columns go at the end, so that the others keep their places

_MARKDOWN_SYNTAX = re.compile(
    r"[\\`*_\[\]<>|~&#$@]"  # markup
    r"|(?<=\w):(?=//)|(?<=www)\."  # what would make a link of an address
    r"|^[-+]"  # what would start a list
)


def as_json(leaderboards: Sequence[Standings], others: Sequence[Standings] = ()) -> str:
    """All that the standings hold, but no seed before it is revealed. Finals are looked for among `others` too."""
    tournaments = []
    for standings in leaderboards:
        qualified = went_through(standings.tournament.name, [*leaderboards, *others])
        tournaments.append(_tournament_json(standings) | {"went_through": qualified})
    return json.dumps({"tournaments": tournaments}, indent=1) + "\n"


def went_through(qualifier: str, leaderboards: Iterable[Standings]) -> dict[str, list[str]]:
    """For each of these tournaments that takes its field from the qualifier: the bots that qualified for it."""
    qualified = {}
    for standings in leaderboards:
        final = standings.tournament
        field = final.settings.bots
        if isinstance(field, Qualifiers) and field.source == qualifier:
            names = [participant.bot.name for participant in final.participants if not participant.house]
            qualified[final.name] = [name for name in names if name not in final.settings.against]
    return qualified


def as_csv(leaderboards: Sequence[Standings]) -> str:
    """A line for each bot in each tournament, excluded bots too."""
    return csv_text(_csv_columns(), (line for standings in leaderboards for line in _csv_lines(standings)))


def csv_text(columns: Sequence[str], lines: Iterable[dict[str, Any]]) -> str:
    """CSV in which no cell is a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _not_a_formula(value) for name, value in line.items()} for line in lines)
    return text.getvalue()


def as_markdown(leaderboards: Sequence[Standings], details: bool = False) -> str:
    """The terminal's tables and sentences."""
    blocks = []
    for standings in leaderboards:
        tournament = standings.tournament
        blocks.append(f"## {_escape_markdown(tournament.name)}")
        blocks.append(wording.summary(standings))
        states = (wording.state(tournament), wording.embargo(tournament), wording.status(standings))
        blocks += [_escape_markdown(state) for state in states if state]
        if standings.games:
            blocks += [_markdown_table(cells) for cells in tables(standings, details)]
        blocks.append("\n".join(f"- {_escape_markdown(note)}" for note in _notes(standings, details)))
    blocks.append(wording.HOW_TO_READ)
    return "\n\n".join(blocks) + "\n"


def _notes(standings: Standings, details: bool) -> list[str]:
    """The sentences that follow a tournament's tables in Markdown."""
    notes = wording.cautions(standings)
    if details and standings.games:
        notes.append(wording.luck_note(standings))
    notes += [f"{participant.label} is excluded. {participant.excluded}" for participant in standings.excluded]
    notes += [f"{participant.label} is disqualified. {reason}" for participant, reason in standings.disqualified]
    notes += wording.seed_line(standings).split("\n")
    return notes


def _tournament_json(standings: Standings) -> dict[str, Any]:
    tournament = standings.tournament
    settings = tournament.settings
    field = settings.bots
    return {
        "name": settings.name,
        "format": settings.format,
        "status": tournament.status,
        "winner": standings.winner,
        "complete": standings.complete,
        "games": standings.games,
        "sandbox": standings.sandbox,
        "planned_games": standings.planned_games,
        "seats": settings.seats,
        "rank_by": settings.rank_by,
        "rules": settings.rules.model_dump(),
        "limits": settings.limits.model_dump(),
        "seed_hash": standings.seed_hash,
        "seed": tournament.seed if standings.revealed else None,
        "standings": [_row_json(row) for row in standings.rows],
        "excluded": [
            {"bot": participant.bot.name, "reason": participant.excluded, "label": participant.label}
            for participant in standings.excluded
        ],
        "disqualified": [
            {"bot": participant.bot.name, "reason": reason, "label": participant.label}
            for participant, reason in standings.disqualified
        ],
        "games_per_bot": settings.games_per_bot,
        "deadline": iso_time(settings.deadline),
        "extensions": {name: iso_time(end) for name, end in settings.extensions.items()},
        "frozen": iso_time(tournament.frozen.at) if tournament.frozen else None,
        "archived": tournament.archived,
        "qualifier": {"from": field.source, "top": field.top} if isinstance(field, Qualifiers) else None,
        "against": settings.against,
        "close_calls": [call._asdict() for call in standings.close_calls],
        "groups": standings.groups,
        "embargo": {"released_rounds": tournament.released_rounds} if tournament.is_embargoed else None,
        "bracket": [_knockout_round_json(knockout_round) for knockout_round in standings.knockout_rounds],
    }


def _row_json(row: Row) -> dict[str, Any]:
    luck = None
    if row.luck:
        luck = {name: _rounded(value) for name, value in row.luck._asdict().items()}
    return _flat_values(row) | {
        "rank": row.rank if row.games else None,
        "faults": [asdict(fault) for fault in row.faults],
        "luck": luck,
        "head_to_head": [{"bot": name, **record._asdict()} for name, record in row.head_to_head.items()],
        "against_former": row.against_former._asdict(),
    }


def _knockout_round_json(knockout_round: KnockoutRound) -> dict[str, Any]:
    matches = []
    for match in knockout_round.matches:
        seats = [seat._asdict() if seat else None for seat in match.seats]
        matches.append({"seats": seats, "through": match.going_through, "by_seed": match.went_by_seed})
    return {"round": knockout_round.number, "name": knockout_round.name, "matches": matches}


def _flat_values(row: Row) -> dict[str, Any]:
    """A row's fields that are not nested, and in a Swiss its tie-breaks, all rounded."""
    values = {name: getattr(row, name) for name in _FLAT_FIELDS}
    if row.tiebreak:
        values |= row.tiebreak._asdict()
    return {name: _rounded(value) for name, value in values.items()}


def _rounded(value: object) -> object:
    if isinstance(value, tuple):
        return [_rounded(part) for part in value]
    return round(value, _DIGITS) if isinstance(value, float) else value


def _csv_columns() -> list[str]:
    columns = ["tournament"]
    for name in _FLAT_FIELDS:
        if name in _RANGE_COLUMNS:
            columns += _RANGE_COLUMNS[name]
        elif name not in _LATE_COLUMNS:
            columns.append(name)
    tie_breaks = ["points", "buchholz", "sonneborn_berger", "byes"]
    return [*columns, *tie_breaks, "complete", "excluded", "head_to_head", *_LATE_COLUMNS, "status"]


def _csv_lines(standings: Standings) -> Iterator[dict[str, Any]]:
    tournament = standings.tournament
    shared = {"tournament": tournament.name, "complete": str(standings.complete).lower(), "status": tournament.status}
    for row in standings.rows:
        yield shared | _csv_cells(row)
    for participant in standings.excluded:
        yield shared | _csv_cells_without_row(participant, participant.excluded)
    for participant, reason in standings.disqualified:
        yield shared | _csv_cells_without_row(participant, f"Disqualified: {reason}")


def _csv_cells(row: Row) -> dict[str, Any]:
    cells = _flat_values(row)
    cells["house"] = str(row.house).lower()
    for name, (low_column, high_column) in _RANGE_COLUMNS.items():
        low, high = cells.pop(name) or (None, None)
        cells[low_column] = low
        cells[high_column] = high
    records = (f"{name}: {record.wins}-{record.ties}-{record.losses}" for name, record in row.head_to_head.items())
    cells["head_to_head"] = "; ".join(records)
    if not row.games:
        for column in _EMPTY_WITHOUT_GAMES:
            cells[column] = None
    return cells


def _csv_cells_without_row(participant: Participant, reason: str | None) -> dict[str, Any]:
    """The cells of a participant that is excluded or disqualified."""
    return {
        "bot": participant.bot.name,
        "label": participant.label,
        "hash": participant.bot.hash,
        "games": 0,
        "wins": 0,
        "submissions": participant.submissions,
        "excluded": reason,
    }


def _not_a_formula(value: object) -> object:
    """Put an apostrophe before text that begins like a formula, which a spreadsheet would otherwise run."""
    if not isinstance(value, str):
        return value
    # A spreadsheet set to split at semicolons starts a new cell after each.
    return re.sub(r"(^|;)(\s*\"*[-=+@])", r"\1'\2", one_line(value))


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))


def _markdown_table(cells: Cells) -> str:
    alignments = [":--" if name in TEXT_COLUMNS else "--:" for name in cells.header]
    rows = [cells.header, alignments]
    for row in cells.rows:
        rows.append([cell if cell == "-" else _escape_markdown(cell) for cell in row])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### {cells.title}\n\n{table}" if cells.title else table
