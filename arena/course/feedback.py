"""`arena feedback`: for each entrant, one web page that needs no other file."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.bots.names import on_disk
from arena.bots.submissions import failing_input_file
from arena.model.entrant import HandIn
from arena.model.record import Fault, StoredGame
from arena.referee.replay import wire
from arena.review.stored import BotMatches, game_review
from arena.site import replay_page
from arena.site.pages import render
from arena.store import Store
from arena.tournament.embargo import as_released
from arena.tournament.file import Contest
from arena.tournament.history import people_of
from arena.tournament.masks import Masks
from arena.tournament.standings import Standings, standings_of
from arena.workers.computing import Computer

_LOST_GAMES = 3
_MOST_MOVES = 5000  # a longer game would make the page too large to send by mail


class FaultExample(NamedTuple):
    """The first of an entrant's faults of one kind, with all that the bot was sent in that game."""

    fault: Fault
    times: int
    game: str
    sent: bytes


def write_feedback(
    store: Store, contest: Contest | None, only: str | None, folder: Path, computer: Computer | None
) -> int:
    """Write each entrant's page in a folder, and return how many there are. The `computer` reviews their games."""
    pages = 0
    for name, text in _pages(store, contest, only, computer):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / on_disk(name)).write_text(text, encoding="utf-8")
        pages += 1
    return pages


def _pages(
    store: Store, contest: Contest | None, only: str | None, computer: Computer | None
) -> Iterator[tuple[str, str]]:
    """The file name and the text of each entrant's page. A page holds nothing that is another's, or under embargo."""
    leaderboards = [standings_of(store, as_released(store, each)) for each in store.tournaments(only)]
    labels = Masks(store).labels()
    matches = {each.tournament.name: BotMatches.by_name(each.tournament) for each in leaderboards}
    people = people_of(store, contest, leaderboards[0].tournament if only else None)
    for name, label in {person.bot: person.team or person.name for person in people}.items():
        versions = store.hand_ins.versions(name)
        own = [each for each in leaderboards if name in each.labels]
        lost = (replay for standings in reversed(own) for replay in _lost_games(store, standings, name, labels))
        played = [each.tournament for each in own if any(row.bot == name and row.games for row in each.rows)]
        reviewed = played[-1] if played else None
        yield (
            name.replace("/", "-") + ".html",
            render(
                "feedback.html",
                download=_download,
                label=label,
                labels=labels,
                name=name,
                versions=[(version, _failing_input(contest, version)) for version in reversed(versions)],
                tournaments=[_results(store, standings, name) for standings in own],
                reviewed=reviewed,
                review=matches[reviewed.name][name].review(store, computer) if reviewed else None,
                lost=list(islice(lost, _LOST_GAMES)),
            ),
        )


def _failing_input(contest: Contest | None, version: HandIn) -> bytes:
    if not contest or not contest.submissions or version.verdict != "refused":
        return b""
    file = failing_input_file(contest.submissions, version.bot.name, version.bot.hash)
    return file.read_bytes() if file.is_file() else b""


def _results(store: Store, standings: Standings, name: str) -> dict[str, Any]:
    tournament = standings.tournament
    row = next((row for row in standings.rows if row.bot == name), None)
    examples = []
    for total in row.faults if row else ():
        game = store.games.find(total.game)
        fault = next(fault for fault in game.record.faults if (fault.seat, fault.kind) == (total.seat, total.kind))
        examples.append(FaultExample(fault, total.count, game.id, b"".join(wire(game, fault.seat))))
    excluded = next((each.excluded for each in standings.excluded if each.bot.name == name), None)
    out = f"Disqualified: {tournament.disqualified[name]}" if name in tournament.disqualified else excluded
    return {"standings": standings, "row": row, "faults": examples, "out": out}


def _lost_games(
    store: Store, standings: Standings, name: str, labels: Mapping[str, str]
) -> Iterator[tuple[StoredGame, str]]:
    """One game that the bot lost on the cards from each of its matches, with its page."""
    tournament = standings.tournament
    if tournament.may_deal_again:
        return
    for match in reversed(tournament.schedule):
        if tournament.bots.get(name) in match.bots:
            for _, game in store.games.scheduled(replace(tournament, schedule=[match])):
                record = game.record
                if (
                    not record.faults
                    and not record.stats[game.bots.index(name)].won
                    and len(record.moves) < _MOST_MOVES
                ):
                    yield game, replay_page(game, labels, game_review(store.folder, game))
                    break


def _download(data: bytes | str) -> str:
    return (
        "data:application/octet-stream;base64,"
        + base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()
    )
