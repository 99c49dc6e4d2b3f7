"""Filling in the templates. Every value is escaped, so an entrant's text stays text."""

import operator
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from arena import DEFAULT_TITLE, __version__
from arena.model.record import StoredGame
from arena.referee.replay import choices_in
from arena.render import review as review_words
from arena.render import wording
from arena.review.game import GameReview
from arena.review.kinds import KINDS
from arena.site import addresses, bracket, charts
from arena.site.assets import asset
from arena.site.frames import frames_of
from arena.site.game_lists import KINDS_OF_GAME
from arena.site.luck import luck_by_frame
from arena.site.names import distinct_labels, short_labels
from arena.site.privacy import public_sentence
from arena.site.selection import fits_a_page
from arena.text import count, escape_controls, join_words
from arena.times import show_time
from arena.tournament.formats import FORMATS

_PACKAGES_WITH_TEMPLATES = ("site", "course", "server")


def render(template: str, **values: Any) -> str:
    """Fill in a template. The value `root` leads from the page to the site's top, or is None if it stands alone."""
    return environment().get_template(template).render(values)


def replay_values(game: StoredGame, labels: Mapping[str, str], review: GameReview | None = None) -> dict[str, Any]:
    """The values that replay.html needs for a game. `recording` is the part that its script reads."""
    full_labels = distinct_labels({bot: labels.get(bot, bot) for bot in game.bots})
    names = _labels_by_seat(game, full_labels)
    short_names = _labels_by_seat(game, short_labels(full_labels))
    frames = list(frames_of(game))
    recording: dict[str, Any] = {
        "names": short_names,
        "fullNames": names,
        "goal": None if game.rules.rounds else game.rules.target,
        "frames": frames,
        "luck": luck_by_frame(game, frames),
        "choices": [(choice.events_before, choice.seat, " ".join(choice.options)) for choice in choices_in(game)],
        "marks": {mark.move: review_words.mark_words(mark) for mark in review.marks} if review else {},
    }
    endings = review_words.seat_sentences(short_names, review).values() if review else None
    return {"game": game, "names": names, "short_names": short_names, "recording": recording, "endings": endings}


def _labels_by_seat(game: StoredGame, labels: Mapping[str, str]) -> list[str]:
    """Each seat's label. A bot that fills several seats gets the seat's number too."""
    return [
        f"{labels[bot]} (seat {seat})" if game.bots.count(bot) > 1 else labels[bot]
        for seat, bot in enumerate(game.bots)
    ]


def replay_page(game: StoredGame, labels: Mapping[str, str], review: GameReview | None = None) -> str:
    """One game as a page that needs no other file. It holds no deal key, and no bot's output."""
    faults = tuple(replace(fault, detail=public_sentence(fault.detail)) for fault in game.record.faults)
    public_game = replace(game, record=replace(game.record, faults=faults))
    values = replay_values(public_game, labels, review)
    return render("replay.html", root=None, hosting=None, site_title=DEFAULT_TITLE, **values)


def _with_code(text: str) -> Markup:
    """Escape text as HTML, and turn whatever is in `backticks` into code."""
    escaped = str(escape(escape_controls(text)))
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escaped))


def _markdown(text: str) -> Markup:
    """Markdown as HTML. Raw HTML stays text, and an image becomes a link, since pages load nothing from elsewhere."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    return Markup(parser.render(escape_controls(text)))


def _time(moment: datetime) -> str:
    return show_time(moment.replace(microsecond=0))


def _up_to_two_decimals(number: float) -> str:
    return f"{round(number, 2):g}"


def _with_controls_escaped(value: object) -> object:
    """Escape the control characters in a value that a template prints, unless the value is HTML already."""
    if isinstance(value, str) and not hasattr(value, "__html__"):
        return escape_controls(value)
    return value


@cache
def environment() -> Environment:
    """The one Jinja environment, with its filters and global values. A server adds those that need Django."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader("arena", f"{package}/templates") for package in _PACKAGES_WITH_TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_with_controls_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "prose": _with_code,
        "markdown": _markdown,
        "time": _time,
        "brief": _up_to_two_decimals,
        "percent": wording.percent,
        "thousands": "{:,}".format,
    }
    templates.tests["holds"] = operator.contains
    templates.globals |= {
        "addresses": addresses,
        "asset": asset,
        "bracket": bracket,
        "charts": charts,
        "count": count,
        "fits_a_page": fits_a_page,
        "formats": FORMATS,
        "join_words": join_words,
        "kinds_of_game": KINDS_OF_GAME,
        "mistake_kinds": KINDS,
        "review_words": review_words,
        "version": __version__,
        "wording": wording,
    }
    return templates
