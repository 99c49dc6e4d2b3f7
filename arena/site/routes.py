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
from arena.model.tournament import JuryAct
from arena.render import exports
from arena.review.stored import Job, game_job, game_review
from arena.site import charts
from arena.site.addresses import game_address, heat_map_address, projector_address, tournament_address
from arena.site.anonymity import Anonymity
from arena.site.assets import PUBLISHED, asset
from arena.site.content import TournamentContent, played_versions, tournament_contents
from arena.site.game_lists import GameListFilter, GameLists
from arena.site.headline import has_medals, in_the_headline, qualifies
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
GAME_LIST = re.compile(r"(.+)/games/([1-9][0-9]{0,8})\.html")


class Page(NamedTuple):
    """A page, or another of the site's files."""

    text: str
    content_type: str


class _Route(NamedTuple):
    """What is at an address: a template or a kind of file, and what it is about."""

    kind: str
    content: TournamentContent | None = None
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
        self._privacy = privacy = (
            Anonymity(store, choices, tournaments) if choices.anonymous else Privacy(store, choices)
        )
        self._released = tournament_contents(store, tournaments, privacy, most_new_luck, as_released=True)
        cut = [each for each in tournaments if for_organiser and self._released[each.name].is_cut]
        self._whole = self._released | tournament_contents(store, cut, privacy, most_new_luck, as_released=False)
        self.aliases = privacy.aliases
        self.notices = privacy.notices
        self.labels = privacy.labels(store)
        self._about = privacy.about(store)
        self._packages = store.page("python_packages")
        self._all_acts = privacy.acts(store)
        bots = {name for each in tournaments for name in each.bots}
        self._versions = {privacy.bot_name(bot): privacy.versions(store, bot) for bot in bots}
        self.game_lists = GameLists(privacy, self._versions, {privacy.bot_name(bot): bot for bot in bots})
        self._kept: dict[str, _Route] = {}
        self._has_deadlines = any(each.settings.deadline for each in tournaments)
        self._show_to(Viewer())

    def seen_by(self, viewer: Viewer) -> "Site":
        """The same results, with all that one viewer may see of them."""
        site = copy.copy(self)
        site._show_to(viewer)
        return site

    def with_replays(self, addresses: Iterable[str], store: Store) -> "Site":
        """The same site with these replays too, as far as they may still be public. Their bots' pages link to them."""
        routes = {address: self._replay_route(address, store) for address in addresses if address not in self._routes}
        site = copy.copy(self)
        site._kept = {address: route for address, route in routes.items() if route}
        site._routes = self._routes | site._kept
        return site

    def has_own_view(self, entrant: str) -> bool:
        """Whether an entrant's standings have anything that other people's do not."""
        own = self.bot_name(entrant)
        tournaments = self._released.values()
        return any(each.is_graded or own in each.standings.tournament.settings.extensions for each in tournaments)

    def bot_name(self, entrant: str) -> str:
        """The name under which an entrant's bot is shown."""
        return self._privacy.bot_name(entrant)

    def _show_to(self, viewer: Viewer) -> None:
        self._viewer = viewer
        own = viewer.entrant and self.bot_name(viewer.entrant)
        self._by_stored_name = (
            self._whole if viewer.is_organiser else {name: seen_by(each, own) for name, each in self._released.items()}
        )
        self.contents = list(self._by_stored_name.values())
        self._acts = [act for act in self._all_acts if self._shows(act, own)]
        self._seasons = [each for each in self.contents if each.standings.tournament.archived]
        self._current = [each for each in self.contents if not each.standings.tournament.archived]
        self._routes = dict(self._all_routes())

    def _shows(self, act: JuryAct, own: str | None) -> bool:
        content = next((each for each in self.contents if each.name == act.tournament), None)
        if act.tournament and not content:
            return False
        if act.action == "extension":
            return self._viewer.is_organiser or act.bot == own
        if not content or not content.is_cut:
            return True
        return act.action != "rejudge" and (not act.bot or act.bot in content.participants)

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
        if not (route := self._route(address, store, hosting, query)):
            return None
        return Page(self._text(address, route, store, hosting), _CONTENT_TYPES[PurePosixPath(address).suffix])

    def review_job(self, address: str, store: Store) -> Job | None:
        """What would add a review to the page at an address. None if the page has all the review that it can have."""
        match self._route(address, store, None):
            case _Route("replay.html", _, game) if not game_review(store.folder, game):
                return game_job(game)
            case _Route("bot.html", TournamentContent() as content, bot):
                return content.matches[bot].job(store)
        return None

    def _route(self, address: str, store: Store | None, hosting: Hosting | None, query: str = "") -> _Route | None:
        route = self._routes.get(address)
        if store and not route:
            route = self._replay_route(address, store)
        if store and hosting and not route:
            route = self._game_list_route(address, query, store)
        return route

    def replay_address(self, stored_id: str) -> str:
        """The address that a stored game has if it is public. On an anonymous site it does not hold the stored id."""
        return game_address(self._privacy.game_id(stored_id))

    def layout_values(self, address: str, hosting: Hosting | None = None) -> dict[str, Any]:
        """What base.html needs, for a page at this address. A server's own templates can extend it with these."""
        pages = {"enter.html": "How to enter", "about.html": "About", "jury.html": "Jury", "archive.html": "Archive"}
        return {
            "root": "../" * address.removeprefix("/").count("/"),
            "address": address,
            "site_title": self.choices.title,
            "hosting": hosting,
            "current": self._current,
            "own_bot": self._viewer.entrant and self.bot_name(self._viewer.entrant),
            "site_pages": {page: title for page, title in pages.items() if page in self._routes},
        }

    def _all_routes(self) -> Iterator[tuple[str, _Route]]:
        yield ".nojekyll", _Route("asset", subject="")
        yield from ((f"assets/{name}", _Route("asset", subject=asset(name).text)) for name in PUBLISHED)
        yield from ((f"standings.{kind}", _Route(kind)) for kind in ("json", "csv"))
        alone = self._current or self.contents
        yield "index.html", _Route("tournament.html", alone[0]) if len(alone) == 1 else _Route("overview.html")
        optional = {
            "enter.html": True,
            "about.html": self._about,
            "jury.html": self._acts,
            "archive.html": self._seasons,
        }
        yield from ((page, _Route(page)) for page, wanted in optional.items() if wanted)
        for content in self.contents:
            name = content.name
            yield tournament_address(name), _Route("tournament.html", content)
            yield from (
                (tournament_address(name, f"standings.{kind}"), _Route(kind, content)) for kind in ("json", "csv")
            )
            if FORMATS[content.standings.tournament.settings.format].eliminates:
                yield projector_address(name), _Route("projector.html", content)
            for part in range(1, math.ceil(len(content.rows) / charts.HEAT_MAP_BOTS)):
                yield heat_map_address(name, part), _Route("head_to_head.html", content, part)
            yield from ((page, _Route("bot.html", content, bot)) for bot, page in content.bot_pages.items())
            yield from (
                (game_address(game.id), _Route("replay.html", content, game)) for game in content.replays.values()
            )

    def _replay_route(self, address: str, store: Store) -> _Route | None:
        wanted = _REPLAY.fullmatch(address)
        for stored_id in self._privacy.stored_ids(store, wanted[1]) if wanted else ():
            try:
                game = store.games.find(stored_id)
            except UsageError:  # no such game is stored
                return None
            content = self._by_stored_name.get(game.tournament)
            shown = self._privacy.game(game)
            if not content or content.why_no_replays or not content.shows(game, shown.bots):
                continue
            public = self._privacy.public_numbers(store, game.match_id, len(game.bots))
            if game.record.number in public and fits_a_page(game):
                return _Route("replay.html", content, shown, counts=content.counts(game.match_id))
        return None

    def _game_list_route(self, address: str, query: str, store: Store) -> _Route | None:
        wanted = GAME_LIST.fullmatch(address)
        bot_page = self._routes.get(f"{wanted[1]}.html") if wanted else None
        if not (wanted and bot_page and bot_page.kind == "bot.html" and bot_page.content):
            return None
        content = bot_page.content
        bot = bot_page.subject
        number = int(wanted[2])
        if content.why_no_replays:
            return _Route("games.html", content, {"row": content.rows[bot], "page": None}) if number == 1 else None
        page = self.game_lists.page(
            store, content, bot, GameListFilter.of(dict(parse_qsl(query))), number, is_own=False
        )
        return (
            _Route("games.html", content, {"row": content.rows[bot], "page": page})
            if page.games or number == 1
            else None
        )

    def _text(self, address: str, route: _Route, store: Store | None, hosting: Hosting | None) -> str:
        kind, content, subject, counts = route
        if kind == "asset":
            return str(subject)
        if kind in ("json", "csv"):
            listed = [each.exported for each in ([content] if content else self._current or self.contents)]
            others = [each.exported for each in self.contents]
            return exports.as_json(listed, others) if kind == "json" else exports.as_csv(listed)
        values = self.layout_values(address, hosting) | {
            "choices": self.choices,
            "contents": {each.name: each for each in self.contents},
            "seasons": self._seasons,
            "about": self._about,
            "packages": json.loads(self._packages) if self._packages else None,
            "acts": self._acts,
            "counts": counts,
            "headline": in_the_headline(self._current or self._seasons),
            "with_medals": {each.name for each in self.contents if has_medals(each, self.contents)},
            "qualifiers": {each.name for each in self.contents if qualifies(each, self.contents)},
        }
        if content:
            values |= {"content": content, "standings": content.standings, "labels": content.labels}
            values |= self._subject_values(kind, content, subject, store, hosting)
        return render(kind, **values)

    def _subject_values(
        self, kind: str, content: TournamentContent, subject: Any, store: Store | None, hosting: Hosting | None
    ) -> dict[str, Any]:
        if kind == "replay.html":
            values = replay_values(subject, content.labels, game_review(store.folder, subject) if store else None)
            return values | {"listed": self.game_lists.listed(content, subject, counts=True)}
        if kind == "games.html":
            return dict(subject)
        finals = exports.went_through(content.name, [each.standings for each in self.contents])
        if kind == "bot.html":
            row = content.rows[subject]
            opponents = [other for other in content.standings.rows if other.bot in row.head_to_head]
            # A time after a deadline would tell who has an extension.
            with_times = self._viewer.is_organiser or not self._has_deadlines
            versions = played_versions(self._versions[subject], self.contents, self.choices, with_times)
            matches = content.matches[subject]
            review = {
                "review": matches.review(store) if store else None,
                "review_can_say_more": bool(store and hosting and matches.job(store)),
                # An example shows cards, and cites a game by its stored id.
                "shows_examples": not (content.why_no_replays or self.choices.anonymous),
            }
            kept = [
                self.game_lists.listed(content, each.subject, each.counts)
                for each in self._kept.values()
                if each.content is content and subject in each.subject.bots
            ]
            return {"row": row, "opponents": opponents, "versions": versions, "finals": finals, "kept": kept} | review
        return {"axis": charts.Axis(content.standings.rows), "part": subject or 0, "finals": finals}
