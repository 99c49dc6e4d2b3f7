"""Writing the site."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ArenaError, UsageError
from arena.render import exports
from arena.site import charts
from arena.site.addresses import bot_address, game_address, tournament_address
from arena.site.folder import replacing
from arena.site.pages import assets, render, replay_values
from arena.site.privacy import Anonymity, Privacy
from arena.site.selection import Pick, choose_games
from arena.store import Store
from arena.tournament.standings import Standings, standings_of

File = tuple[str, str]  # an address, and the text that goes there


@dataclass(frozen=True, slots=True)
class Choices:
    """What to publish. `games` is the most replays for each tournament."""

    title: str
    games: int
    tournament: str | None = None
    anonymous: bool = False
    show_stderr: bool = False
    gauntlet_games: bool = False


class Board(NamedTuple):
    """One tournament, fit to be shown. Its games are `held_back` while their cards could still help an entrant."""

    standings: Standings
    picks: list[Pick]
    held_back: bool


class Published(NamedTuple):
    """What is on the site, and the alias of each bot if it is anonymous."""

    boards: list[Board]
    aliases: dict[str, str]


def publish(store: Store, site: Path, choices: Choices) -> Published:
    """Replace the site with one of the results as they stand."""
    if choices.anonymous and choices.show_stderr:
        raise UsageError("--anonymous cannot go with --show-stderr, since a bot's output may name its author.")
    if store.folder.resolve().is_relative_to(os.path.realpath(site)):
        raise UsageError(f"The results are private, so they cannot be inside the site, {site}. Choose another --site.")
    if not (tournaments := store.tournaments(choices.tournament)):
        raise ArenaError(f"No tournament has begun in {store.folder} yet. Play some with `arena run`.")
    with replacing(site) as draft:
        privacy = Privacy(store, choices.show_stderr)
        if choices.anonymous:
            privacy = Anonymity(store, [*store.tournaments(), *tournaments])
        boards = [_board(store, standings_of(store, each), privacy, choices) for each in tournaments]
        for address, text in _Site(choices.title, boards).files():
            (draft / address).parent.mkdir(parents=True, exist_ok=True)
            (draft / address).write_text(text, "utf-8")
    return Published(boards, privacy.aliases)


def _board(store: Store, standings: Standings, privacy: Privacy, choices: Choices) -> Board:
    # A gauntlet deals the same cards to a bot that is handed in again, so its replays would give them away.
    held_back = standings.tournament.settings.shares_deals and not (standings.revealed or choices.gauntlet_games)
    picks = choose_games(store, standings, 0 if held_back else choices.games)
    return Board(
        privacy.standings(standings), [pick._replace(game=privacy.game(pick.game)) for pick in picks], held_back
    )


class _Site:
    def __init__(self, title: str, boards: Sequence[Board]) -> None:
        self._title = title
        self._boards = boards

    def files(self) -> Iterator[File]:
        yield ".nojekyll", ""
        yield from ((f"assets/{name}", text) for name, text in assets().items())
        yield from _downloads("", [board.standings for board in self._boards])
        if len(self._boards) > 1:
            yield self._page("index.html", "overview.html")
        for board in self._boards:
            yield from self._tournament(board)

    def _tournament(self, board: Board) -> Iterator[File]:
        standings, name = board.standings, board.standings.tournament.name
        shared = {
            "board": board,
            "standings": standings,
            "labels": standings.labels,
            "axis": charts.Axis(standings.rows),
            "bot_pages": {row.bot: bot_address(name, row.bot) for row in standings.rows},
        }
        yield self._page(tournament_address(name), "tournament.html", **shared)
        if len(self._boards) == 1:
            yield self._page("index.html", "tournament.html", **shared)
        yield from _downloads(tournament_address(name, ""), [standings])
        habits = charts.habits(standings.rows)
        for row in standings.rows:
            yield self._page(bot_address(name, row.bot), "bot.html", row=row, habits=habits.get(row.bot), **shared)
        for pick in board.picks:
            values = replay_values(pick.game, standings.labels)
            yield self._page(game_address(pick.game.id), "replay.html", **values, **shared)

    def _page(self, address: str, template: str, **values: Any) -> File:
        root = "../" * address.count("/")
        return address, render(template, root=root, site_title=self._title, boards=self._boards, **values)


def _downloads(folder: str, leaderboards: Sequence[Standings]) -> Iterator[File]:
    yield f"{folder}standings.json", exports.as_json(leaderboards)
    yield f"{folder}standings.csv", exports.as_csv(leaderboards)
