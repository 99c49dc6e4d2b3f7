"""The site as pages that are made on demand, for `arena publish` to write or for a server to serve."""

import copy
import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from arena.errors import UsageError
from arena.model.tournament import JuryAct, Tournament
from arena.render import exports
from arena.review.stored import Job, game_job, game_review
from arena.site import charts
from arena.site.addresses import game_address, heat_map_address, projector_address, tournament_address
from arena.site.anonymity import Anonymity
from arena.site.assets import PUBLISHED, asset
from arena.site.content import TournamentContent, played_versions, tournament_contents
from arena.site.game_lists import GameListFilter, GameLists
from arena.site.headline import has_medals, headline_tournament, is_qualifier
from arena.site.options import Choices, Hosting
from arena.site.pages import render, replay_values
from arena.site.privacy import Privacy
from arena.site.selection import fits_a_page
from arena.site.viewers import Viewer, seen_by
from arena.store import Store
from arena.tournament.formats import FORMATS

_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".csv": "text/csv; charset=utf-8",
    "": "text/plain; charset=utf-8",
}
_REPLAY = re.compile(r"games/([0-9a-f]{16}-(?:0|[1-9][0-9]{0,11}))\.html")
_HEADER_PAGE_TITLES = {
    "enter.html": "How to enter",
    "about.html": "About",
    "jury.html": "Jury",
    "archive.html": "Archive",
}
GAME_LIST = re.compile(r"(.+)/games/([1-9][0-9]{0,8})\.html")


class Page(NamedTuple):
    """A page, or another of the site's files."""

    text: str
    content_type: str


class _Route(NamedTuple):
    """What is at an address: a template or a kind of file, and what it is about."""

    kind: str  # a template's name, "asset", "json" or "csv"
    content: TournamentContent | None = None
    # An asset's text, a bot's name, a replay's game, a heat map's part, or the values of a list of games.
    subject: Any = None
    counts: bool = True  # a replay's game is in the standings


class Site:
    """The results as they stood when it was built. It holds no connection, never changes, and can be pickled.

    It does hold seeds and real names, so only what `page` returns may be shown: to anyone, or to the viewer that was
    given to `seen_by`. What is under embargo is there only `for_organiser`. Bots' luck comes from the cache, after
    working it out for the games that lack it if they are no more than `most_new_luck`.
    """

    def __init__(self, store: Store, choices: Choices, most_new_luck: float = 0, for_organiser: bool = False) -> None:
        tournaments = store.tournaments(choices.tournament, archived=True)
        self.choices = choices
        privacy = Anonymity(store, choices, tournaments) if choices.anonymous else Privacy(store, choices)
        self._privacy = privacy
        self._released = tournament_contents(store, tournaments, privacy, most_new_luck, as_released=True)
        embargoed: list[Tournament] = []
        if for_organiser:
            embargoed = [tournament for tournament in tournaments if self._released[tournament.name].is_cut]
        self._whole = self._released | tournament_contents(store, embargoed, privacy, most_new_luck, as_released=False)
        self.aliases = privacy.aliases
        self.notices = privacy.notices
        self.labels = privacy.labels(store)
        self._about = privacy.about(store)
        self._packages = store.page("python_packages")
        self._all_acts = privacy.acts(store)
        bots: set[str] = set()
        for tournament in tournaments:
            bots.update(tournament.bots.keys())
        self._versions = {privacy.bot_name(bot): privacy.versions(store, bot) for bot in bots}
        stored_names = {privacy.bot_name(bot): bot for bot in bots}
        self.game_lists = GameLists(privacy, self._versions, stored_names)
        self._earlier_replays: dict[str, _Route] = {}
        self._has_deadlines = any(tournament.settings.deadline for tournament in tournaments)
        self._show_to(Viewer())

    def seen_by(self, viewer: Viewer) -> "Site":
        """A copy of the site that shows all that one viewer may see."""
        site = copy.copy(self)
        site._show_to(viewer)
        return site

    def with_replays(self, addresses: Iterable[str], store: Store) -> "Site":
        """A copy of the site with these replays too, as far as they may still be public. Bots' pages link to them."""
        routes = {address: self._replay_route(address, store) for address in addresses if address not in self._routes}
        site = copy.copy(self)
        site._earlier_replays = {address: route for address, route in routes.items() if route}
        site._routes = self._routes | site._earlier_replays
        return site

    def has_own_view(self, entrant: str) -> bool:
        """Whether an entrant's standings have anything that other people's do not."""
        own_bot = self.bot_name(entrant)
        return any(
            content.is_graded or own_bot in content.standings.tournament.settings.extensions
            for content in self._released.values()
        )

    def bot_name(self, entrant: str) -> str:
        """The name under which an entrant's bot is shown."""
        return self._privacy.bot_name(entrant)

    def _show_to(self, viewer: Viewer) -> None:
        """Set the contents, the jury's log and the routes to what this viewer may see."""
        self._viewer = viewer
        own_bot = viewer.entrant and self.bot_name(viewer.entrant)
        if viewer.is_organiser:
            self._by_stored_name = self._whole
        else:
            self._by_stored_name = {name: seen_by(content, own_bot) for name, content in self._released.items()}
        self.contents = list(self._by_stored_name.values())
        self._acts = [act for act in self._all_acts if self._shows_act(act, own_bot)]
        self._archived = [content for content in self.contents if content.standings.tournament.archived]
        self._current = [content for content in self.contents if not content.standings.tournament.archived]
        self._routes = dict(self._all_routes())

    def _shows_act(self, act: JuryAct, own_bot: str | None) -> bool:
        """Whether the viewer, whose bot is `own_bot`, may see an act of the jury."""
        content = next((content for content in self.contents if content.name == act.tournament), None)
        if act.tournament and not content:
            return False
        if act.action == "extension":
            return self._viewer.is_organiser or act.bot == own_bot
        if not content or not content.is_cut:
            return True
        # Under an embargo, an act must not tell of games or participants that are still hidden.
        if act.action == "rejudge":
            return False
        return not act.bot or act.bot in content.participants

    def addresses(self) -> list[str]:
        """The address of every file that `arena publish` writes, from the top of the site."""
        return list(self._routes)

    def page(self, address: str, store: Store | None = None, hosting: Hosting | None = None) -> Page | None:
        """What is at an address, or None if nothing public is. A folder's address, such as "", gives its index.html.

        With a `store` there are also the replay of any game that may be public and, with `hosting` too, the lists of
        each bot's games, whose addresses may end in the query of a `GameListFilter`.
        Reviews come from the store's cache.
        Links are relative, so a page must be served at its own address.
        """
        address, _, query = address.removeprefix("/").partition("?")
        if not address or address.endswith("/"):
            address += "index.html"
        route = self._route(address, store, hosting, query)
        if not route:
            return None
        text = self._render(address, route, store, hosting)
        return Page(text, _CONTENT_TYPES[PurePosixPath(address).suffix])

    def review_job(self, address: str, store: Store) -> Job | None:
        """The job that works out the review of the page at an address. None if there is nothing to work out."""
        match self._route(address, store, None):
            case _Route("replay.html", _, game) if not game_review(store.folder, game):
                return game_job(game)
            case _Route("bot.html", TournamentContent() as content, bot):
                return content.matches[bot].job(store)
        return None

    def _route(self, address: str, store: Store | None, hosting: Hosting | None, query: str = "") -> _Route | None:
        """Find an address among the fixed pages, then among all replays, then among the lists of games."""
        route = self._routes.get(address)
        if store and not route:
            route = self._replay_route(address, store)
        if store and hosting and not route:
            route = self._game_list_route(address, query, store)
        return route

    def layout_values(self, address: str, hosting: Hosting | None = None) -> dict[str, Any]:
        """What base.html needs, for a page at this address. A server's own templates can extend it with these."""
        return {
            "root": "../" * address.removeprefix("/").count("/"),
            "address": address,
            "site_title": self.choices.title,
            "hosting": hosting,
            "current": self._current,
            "own_bot": self._viewer.entrant and self.bot_name(self._viewer.entrant),
            "site_pages": {page: title for page, title in _HEADER_PAGE_TITLES.items() if page in self._routes},
        }

    def _all_routes(self) -> Iterator[tuple[str, _Route]]:
        """Yield the address and the route of every fixed page and file."""
        yield ".nojekyll", _Route("asset", subject="")
        for name in PUBLISHED:
            yield f"assets/{name}", _Route("asset", subject=asset(name).text)
        for kind in ("json", "csv"):
            yield f"standings.{kind}", _Route(kind)
        on_home_page = self._current or self.contents
        if len(on_home_page) == 1:
            yield "index.html", _Route("tournament.html", on_home_page[0])
        else:
            yield "index.html", _Route("overview.html")
        yield "enter.html", _Route("enter.html")
        if self._about:
            yield "about.html", _Route("about.html")
        if self._acts:
            yield "jury.html", _Route("jury.html")
        if self._archived:
            yield "archive.html", _Route("archive.html")
        for content in self.contents:
            yield from _tournament_routes(content)

    def _replay_route(self, address: str, store: Store) -> _Route | None:
        """The route of any stored game's replay. None if the address is not that of a game that the viewer may see."""
        parsed = _REPLAY.fullmatch(address)
        if not parsed:
            return None
        for stored_id in self._privacy.stored_ids(store, public_id=parsed[1]):
            try:
                game = store.games.find(stored_id)
            except UsageError:  # no such game is stored
                return None
            content = self._by_stored_name.get(game.tournament)
            public_game = self._privacy.game(game)
            if not content or content.why_no_replays or not content.shows(game, public_game.bots):
                continue
            public_numbers = self._privacy.public_numbers(store, game.match_id, len(game.bots))
            if game.record.number in public_numbers and fits_a_page(game):
                return _Route("replay.html", content, public_game, counts=content.counts(game.match_id))
        return None

    def _game_list_route(self, address: str, query: str, store: Store) -> _Route | None:
        """The route of one page of a bot's games. Only page 1 exists even when it has no games."""
        parsed = GAME_LIST.fullmatch(address)
        if not parsed:
            return None
        bot_page = self._routes.get(f"{parsed[1]}.html")
        if not bot_page or bot_page.kind != "bot.html" or not bot_page.content:
            return None
        content = bot_page.content
        bot = bot_page.subject
        number = int(parsed[2])
        page = None
        if not content.why_no_replays:
            wanted = GameListFilter.of(dict(parse_qsl(query)))
            page = self.game_lists.page(store, content, bot, wanted, number, is_own=False)
        if number == 1 or (page and page.games):
            return _Route("games.html", content, {"row": content.rows[bot], "page": page})
        return None

    def _render(self, address: str, route: _Route, store: Store | None, hosting: Hosting | None) -> str:
        """The text of the page or file at a route."""
        kind, content, subject, counts = route
        if kind == "asset":
            return str(subject)
        if kind in ("json", "csv"):
            return self._export(kind, content)
        values = self.layout_values(address, hosting) | {
            "choices": self.choices,
            "contents": {shown.name: shown for shown in self.contents},
            "seasons": self._archived,
            "about": self._about,
            "packages": json.loads(self._packages) if self._packages else None,
            "acts": self._acts,
            "counts": counts,
            "headline": headline_tournament(self._current or self._archived),
            "with_medals": {shown.name for shown in self.contents if has_medals(shown, self.contents)},
            "qualifiers": {shown.name for shown in self.contents if is_qualifier(shown, self.contents)},
        }
        if content:
            values |= {"content": content, "standings": content.standings, "labels": content.labels}
            values |= self._subject_values(kind, content, subject, store, hosting)
        return render(kind, **values)

    def _export(self, kind: str, content: TournamentContent | None) -> str:
        """One tournament's standings as JSON or CSV. With no `content`, those of the tournaments on the home page."""
        on_home_page = self._current or self.contents
        standings = [content.exported] if content else [shown.exported for shown in on_home_page]
        if kind == "json":
            return exports.as_json(standings, [shown.exported for shown in self.contents])
        return exports.as_csv(standings)

    def _subject_values(
        self, kind: str, content: TournamentContent, subject: Any, store: Store | None, hosting: Hosting | None
    ) -> dict[str, Any]:
        """The values that only this kind of a tournament's page needs."""
        if kind == "replay.html":
            review = game_review(store.folder, subject) if store else None
            values = replay_values(subject, content.labels, review)
            return values | {"listed": self.game_lists.listed(content, subject, counts=True)}
        if kind == "games.html":
            return dict(subject)
        finals = exports.went_through(content.name, [shown.standings for shown in self.contents])
        if kind == "bot.html":
            return self._bot_values(content, subject, store, hosting) | {"finals": finals}
        return {"axis": charts.Axis(content.standings.rows), "part": subject or 0, "finals": finals}

    def _bot_values(
        self, content: TournamentContent, bot: str, store: Store | None, hosting: Hosting | None
    ) -> dict[str, Any]:
        """The values for a bot's page in one tournament."""
        row = content.rows[bot]
        matches = content.matches[bot]
        # A time after a deadline would tell who has an extension.
        with_times = self._viewer.is_organiser or not self._has_deadlines
        earlier_replays = [
            self.game_lists.listed(content, route.subject, route.counts)
            for route in self._earlier_replays.values()
            if route.content is content and bot in route.subject.bots
        ]
        return {
            "row": row,
            "opponents": [other for other in content.standings.rows if other.bot in row.head_to_head],
            "versions": played_versions(self._versions[bot], self.contents, self.choices, with_times),
            "kept": earlier_replays,
            "review": matches.review(store) if store else None,
            "review_can_say_more": bool(store and hosting and matches.job(store)),
            # An example shows cards, and cites a game by its stored id.
            "shows_examples": not (content.why_no_replays or self.choices.anonymous),
        }


def _tournament_routes(content: TournamentContent) -> Iterator[tuple[str, _Route]]:
    """Yield the address and the route of each of a tournament's pages and files."""
    name = content.name
    yield tournament_address(name), _Route("tournament.html", content)
    for kind in ("json", "csv"):
        yield tournament_address(name, f"standings.{kind}"), _Route(kind, content)
    if FORMATS[content.standings.tournament.settings.format].eliminates:
        yield projector_address(name), _Route("projector.html", content)
    heat_map_parts = math.ceil(len(content.rows) / charts.HEAT_MAP_BOTS)
    for part in range(1, heat_map_parts):
        yield heat_map_address(name, part), _Route("head_to_head.html", content, part)
    for bot, address in content.bot_pages.items():
        yield address, _Route("bot.html", content, bot)
    for game in content.replays.values():
        yield game_address(game.id), _Route("replay.html", content, game)
