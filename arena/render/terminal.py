"""Leaderboards for the terminal. Names and reasons go in as Text, so that nothing in them is taken for markup."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from arena.render import wording
from arena.render.tables import TEXT_COLUMNS, Cells, tables
from arena.text import escape_controls
from arena.tournament.standings import Standings

_MOST_FAULTS = 12
_LEAST_NAME_WIDTH = 14  # a name is folded no narrower
_COLUMN_GAP = 2


def print_leaderboards(console: Console, leaderboards: Sequence[Standings], results: Path, details: bool) -> None:
    """Print each tournament's standings, then how to read them. `results` is where they are stored."""
    for standings in leaderboards:
        for part in _leaderboard_parts(standings, results, details, console.width):
            console.print(part, crop=False, soft_wrap=isinstance(part, Text))  # so that a command can be copied whole
        console.print()
    if any(standings.games for standings in leaderboards):
        console.print(Text(wording.HOW_TO_READ, "dim"))


def _leaderboard_parts(standings: Standings, results: Path, details: bool, width: int) -> Iterator[RenderableType]:
    yield Text(escape_controls(standings.tournament.name), "bold underline")
    yield Text(wording.summary(standings))
    if state := wording.state(standings.tournament):
        yield Text(state)
    for status in filter(None, [wording.embargo(standings.tournament), wording.status(standings)]):
        yield Text(escape_controls(status), "yellow")
    if standings.games:
        for cells in tables(standings, details):
            yield text_table(cells, width)
    cautions = wording.cautions(standings) if details else wording.cautions(standings, most=1)
    for sentence in cautions:
        yield Text(escape_controls(sentence))
    if details and standings.games:
        yield Text(wording.luck_note(standings))
    yield from _fault_lines(standings, results, details)
    yield from _excluded_and_disqualified(standings)
    yield Text(escape_controls(wording.seed_line(standings)), "dim")


def _fault_lines(standings: Standings, results: Path, details: bool) -> Iterator[Text]:
    """Each bot's faults of each kind, with the command that shows one. Without `details`, only the first few."""
    faults = [(row, fault) for row in standings.rows for fault in row.faults]
    shown = faults if details else faults[:_MOST_FAULTS]
    for row, fault in shown:
        yield Text.assemble(
            (f"{escape_controls(row.label)}: {fault.count:,} x {fault.kind}. ", "red"), escape_controls(fault.detail)
        )
        if fault.kind != "absent":
            yield Text(f"  {wording.replay_command(fault.game, fault.seat, results)}", "dim")
    if len(shown) < len(faults):
        yield Text("There were more faults: see `arena leaderboard --details`, or `arena games --faults`.")


def _excluded_and_disqualified(standings: Standings) -> Iterator[RenderableType]:
    for participant in standings.excluded:
        reason, _, evidence = escape_controls(participant.excluded or "").partition("\n")
        yield Text.assemble((f"{escape_controls(participant.label)} is excluded. ", "red"), reason)
        if evidence:
            yield Padding(Text(evidence, "dim"), (0, 0, 0, 2), expand=False)
    for participant, reason in standings.disqualified:
        yield Text.assemble((f"{escape_controls(participant.label)} is disqualified. ", "red"), escape_controls(reason))


def text_table(cells: Cells, width: int) -> Table:
    """A table for a terminal of this width. If it does not fit, names are folded, and then lines run over.

    No figure is ever cut.
    """
    title = Text(cells.title, "bold") if cells.title else None
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.min_width = len(cells.title)
    least_width = 0
    rows = [list(map(escape_controls, row)) for row in cells.rows]
    for name, *column in zip(cells.header, *rows, strict=True):
        is_text = name in TEXT_COLUMNS
        widest = max(map(cell_len, (name, *column)))
        least_column_width = min(widest, _LEAST_NAME_WIDTH) if is_text else widest
        least_width += _COLUMN_GAP + least_column_width
        table.add_column(name, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text)
    for row in rows:
        table.add_row(*map(Text, row))
    table.width = least_width if least_width > width else None
    return table
