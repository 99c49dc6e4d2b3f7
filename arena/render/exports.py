"""Leaderboards as JSON, CSV and Markdown. The names of fields and columns are part of the public interface."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

from arena.model.settings import Qualifiers
from arena.render import wording
from arena.render.tables import TEXT_COLUMNS, Cells, tables
from arena.text import one_line
from arena.times import iso_time
from arena.tournament.formats.knockout_results import KnockoutMatch
from arena.tournament.standings import Row, Standings

_DIGITS = 6
_NESTED = ("tiebreak", "faults", "head_to_head", "against_former", "luck")
_LAST = ("version", "house")  # new columns go at the end, so that the others keep their places
_PLAIN_FIELDS = [field.name for field in fields(Row) if field.name not in _NESTED]
_RANGES = {"rank_range": ("rank_best", "rank_worst"), "win_interval": ("win_rate_low", "win_rate_high")}
_NEED_GAMES = ("rank", "mu", "sigma", *_RANGES["rank_range"], *_RANGES["win_interval"])
_CSV_COLUMNS = [
    "tournament",
    *(column for name in _PLAIN_FIELDS if name not in _LAST for column in _RANGES.get(name, (name,))),
    *("points", "buchholz", "sonneborn_berger", "byes", "complete", "excluded", "head_to_head", *_LAST, "status"),
]


def as_json(leaderboards: Sequence[Standings], others: Sequence[Standings] = ()) -> str:
    """All that the standings hold, but no seed before it is revealed. Finals are looked for among `others` too."""
    tournaments = [
        _tournament(each) | {"went_through": went_through(each.tournament.name, [*leaderboards, *others])}
        for each in leaderboards
    ]
    return json.dumps({"tournaments": tournaments}, indent=1) + "\n"


def went_through(qualifier: str, leaderboards: Iterable[Standings]) -> dict[str, list[str]]:
    """For each of these tournaments that takes its field from the qualifier: the bots that qualified for it."""
    return {
        final.name: [
            each.bot.name
            for each in final.participants
            if not each.house and each.bot.name not in final.settings.against
        ]
        for final in (standings.tournament for standings in leaderboards)
        if isinstance(field := final.settings.bots, Qualifiers) and field.source == qualifier
    }


def as_csv(leaderboards: Sequence[Standings]) -> str:
    """A line for each bot in each tournament, excluded bots too."""
    return csv_text(_CSV_COLUMNS, (line for standings in leaderboards for line in _csv_lines(standings)))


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
        blocks += [f"## {_escaped(standings.tournament.name)}", wording.summary(standings)]
        tournament = standings.tournament
        states = wording.state(tournament), wording.embargo(tournament), wording.status(standings)
        blocks += map(_escaped, filter(None, states))
        if standings.games:
            blocks += map(_markdown_table, tables(standings, details))
        notes = wording.cautions(standings) + ([wording.luck_note(standings)] if details and standings.games else [])
        notes += [f"{participant.label} is excluded. {participant.excluded}" for participant in standings.excluded]
        notes += [f"{participant.label} is disqualified. {reason}" for participant, reason in standings.disqualified]
        blocks.append("\n".join(f"- {_escaped(note)}" for note in [*notes, *wording.seed_line(standings).split("\n")]))
    return "\n\n".join([*blocks, wording.HOW_TO_READ]) + "\n"


def _tournament(standings: Standings) -> dict[str, Any]:
    tournament = standings.tournament
    settings = standings.tournament.settings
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
        "standings": [
            _plain(row)
            | {
                "rank": row.rank if row.games else None,
                "faults": [asdict(fault) for fault in row.faults],
                "luck": row.luck and {name: _rounded(value) for name, value in row.luck._asdict().items()},
                "head_to_head": [{"bot": name, **record._asdict()} for name, record in row.head_to_head.items()],
                "against_former": row.against_former._asdict(),
            }
            for row in standings.rows
        ],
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
        "qualifier": {"from": field.source, "top": field.top}
        if isinstance(field := settings.bots, Qualifiers)
        else None,
        "against": settings.against,
        "close_calls": [call._asdict() for call in standings.close_calls],
        "groups": standings.groups,
        "embargo": {"released_rounds": tournament.released_rounds} if tournament.is_embargoed else None,
        "bracket": [
            {"round": each.number, "name": each.name, "matches": list(map(_knockout_match, each.matches))}
            for each in standings.knockout_rounds
        ],
    }


def _knockout_match(match: KnockoutMatch) -> dict[str, Any]:
    seats = [seat and seat._asdict() for seat in match.seats]
    return {"seats": seats, "through": match.going_through, "by_seed": match.went_by_seed}


def _plain(row: Row) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in _PLAIN_FIELDS} | (row.tiebreak._asdict() if row.tiebreak else {})
    return {name: _rounded(value) for name, value in values.items()}


def _rounded(value: object) -> object:
    if isinstance(value, tuple):
        return [_rounded(part) for part in value]
    return round(value, _DIGITS) if isinstance(value, float) else value


def _csv_lines(standings: Standings) -> Iterator[dict[str, Any]]:
    tournament = standings.tournament
    shared = {"tournament": tournament.name, "complete": str(standings.complete).lower(), "status": tournament.status}
    for row in standings.rows:
        line = shared | _plain(row) | {"house": str(row.house).lower()}
        for name, columns in _RANGES.items():
            line |= zip(columns, line.pop(name) or (None, None), strict=True)
        records = (f"{name}: {met.wins}-{met.ties}-{met.losses}" for name, met in row.head_to_head.items())
        yield line | {"head_to_head": "; ".join(records)} | dict.fromkeys(() if row.games else _NEED_GAMES)
    out = [(each, each.excluded) for each in standings.excluded]
    for participant, reason in out + [(each, f"Disqualified: {reason}") for each, reason in standings.disqualified]:
        known = {"bot": participant.bot.name, "label": participant.label, "hash": participant.bot.hash}
        yield (shared | known | {"games": 0, "wins": 0, "submissions": participant.submissions, "excluded": reason})


def _not_a_formula(value: object) -> object:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    # A spreadsheet set to split at semicolons starts a new cell after each.
    return re.sub(r"(^|;)(\s*\"*[-=+@])", r"\1'\2", one_line(value))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&#$@]|(?<=\w):(?=//)|(?<=www)\.|^[-+]", r"\\\g<0>", one_line(text))


def _markdown_table(cells: Cells) -> str:
    rule = [":--" if name in TEXT_COLUMNS else "--:" for name in cells.header]
    rows = [[cell if cell == "-" else _escaped(cell) for cell in row] for row in cells.rows]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (cells.header, rule, *rows))
    return f"### {cells.title}\n\n{table}" if cells.title else table
