"""`arena feedback`: for each entrant, one web page that needs no other file."""

import base64
from collections.abc import Iterator, Mapping, Sequence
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
    times: int  # how many faults of this kind the entrant had
    game: str  # the game's id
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
    """Yield the file name and the text of each entrant's page.

    A page holds nothing that is another entrant's, or that is under embargo.
    """
    leaderboards = [standings_of(store, as_released(store, tournament)) for tournament in store.tournaments(only)]
    labels = Masks(store).labels()
    matches = {standings.tournament.name: BotMatches.by_name(standings.tournament) for standings in leaderboards}
    people = people_of(store, contest, leaderboards[0].tournament if only else None)
    own_labels = {person.bot: person.team or person.name for person in people}
    for name, label in own_labels.items():
        versions = store.hand_ins.versions(name)
        entered = [standings for standings in leaderboards if name in standings.labels]
        played = [standings.tournament for standings in entered if _has_played(standings, name)]
        reviewed = played[-1] if played else None
        page = render(
            "feedback.html",
            download=_data_url,
            label=label,
            labels=labels,
            name=name,
            versions=[(version, _failing_input(contest, version)) for version in reversed(versions)],
            tournaments=[_results(store, standings, name) for standings in entered],
            reviewed=reviewed,
            review=matches[reviewed.name][name].review(store, computer) if reviewed else None,
            lost=list(islice(_lost_games(store, entered, name, labels), _LOST_GAMES)),
        )
        yield name.replace("/", "-") + ".html", page


def _has_played(standings: Standings, name: str) -> bool:
    return any(row.bot == name and row.games for row in standings.rows)


def _failing_input(contest: Contest | None, version: HandIn) -> bytes:
    """Return the lines that a refused version was sent in the game that it failed, or nothing if none were kept."""
    if not contest or not contest.submissions or version.verdict != "refused":
        return b""
    file = failing_input_file(contest.submissions, version.bot.name, version.bot.hash)
    return file.read_bytes() if file.is_file() else b""


def _results(store: Store, standings: Standings, name: str) -> dict[str, Any]:
    """Return the template values for an entrant in one tournament: its row, its faults, and why it is `out`."""
    tournament = standings.tournament
    row = next((row for row in standings.rows if row.bot == name), None)
    examples = []
    if row:
        for total in row.faults:
            game = store.games.find(total.game)
            fault = next(fault for fault in game.record.faults if fault.seat == total.seat and fault.kind == total.kind)
            examples.append(FaultExample(fault, total.count, game.id, b"".join(wire(game, fault.seat))))
    why_out = next((participant.excluded for participant in standings.excluded if participant.bot.name == name), None)
    if name in tournament.disqualified:
        why_out = f"Disqualified: {tournament.disqualified[name]}"
    return {"standings": standings, "row": row, "faults": examples, "out": why_out}


def _lost_games(
    store: Store, leaderboards: Sequence[Standings], name: str, labels: Mapping[str, str]
) -> Iterator[tuple[StoredGame, str]]:
    """Yield one game that a bot lost from each of its matches, latest match first, with the game's replay page."""
    for standings in reversed(leaderboards):
        tournament = standings.tournament
        if tournament.may_deal_again:  # a replay would show the cards to come
            continue
        for match in reversed(tournament.schedule):
            if tournament.bots.get(name) not in match.bots:
                continue
            for _, game in store.games.scheduled(replace(tournament, schedule=[match])):
                if _is_loss_to_show(game, name):
                    yield game, replay_page(game, labels, game_review(store.folder, game))
                    break


def _is_loss_to_show(game: StoredGame, name: str) -> bool:
    """Whether a bot lost a game in which no bot had a fault, and the game is short enough for the page."""
    record = game.record
    if record.faults or len(record.moves) >= _MOST_MOVES:
        return False
    seat = game.bots.index(name)
    return not record.stats[seat].won


def _data_url(data: bytes | str) -> str:
    """Return a `data:` address that holds the data, so that a page can offer a download with no other file."""
    if isinstance(data, str):
        data = data.encode()
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()
