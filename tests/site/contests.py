"""Results made in this process, with no bots to start."""

import hashlib
import html
import random
import re
from dataclasses import replace

from orjson import loads

from arena.model.bot import Bot
from arena.model.record import Fault, Record
from arena.model.settings import Settings
from arena.model.tournament import Participant, Tournament
from arena.referee.game import seat_stats
from arena.site import Choices, publish
from arena.store import open_for_reading, open_for_writing
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import DRAW, FORFEIT, UNO, move_of
from arena.uno.round import NOBODY

SEED = "the secret seed"
STDERR = "Traceback: private_function in /home/organiser/contest/bot.py"
BUILD_FAILURE = "Its build, `/home/organiser/my envs/cc bartholomew.c`, failed.\nint private_function(void) {"
LEAGUE = "../league <i>"
HOSTILE = [
    "</script><script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "../../../escaped",
    "=HYPERLINK(1)",
    "wendeline",
    "Wendeline",
    "{{ 7 * 7 }} <!--",
    "\u202egnirts\x1b[2J",
    "名前",
    "W" * 100,
]


def play(rules, key, seats, crashes=None, absent=()):
    """A game of random moves, with bluffs, challenges and missed calls. `crashes` says after how many a seat fails."""
    engine, rng = Engine(seats, rules, Deal(key), absent), random.Random(key)
    decisions, faults = [0] * seats, [Fault(seat, "absent", "Not played.") for seat in absent]
    while (seat := engine.seat) != NOBODY:
        if decisions[seat] == (crashes or {}).get(seat):
            faults.append(Fault(seat, "crash", "It exited from /home/organiser/contest/main.py.", "{}", "oops", STDERR))
            engine.apply(FORFEIT)
            continue
        move = move_of(rng.choice([entry for entry in loads(engine.question(0))["legal"] if entry["action"] != "draw"]))
        engine.apply(move & ~UNO if move < DRAW and rng.random() < 0.2 else move)
        decisions[seat] += 1
    stats = tuple(seat_stats(engine, seat, made, made * 40_000, 900_000) for seat, made in enumerate(decisions))
    seating, moves = tuple(range(seats)), bytes(engine.moves)
    return Record(
        0, key, seating, absent, moves, (), engine.rounds, engine.stalled_rounds, stats, tuple(faults), "full"
    )


def add_tournament(
    folder, name, bots, /, *, labels=None, excluded=None, crasher=None, most=None, stock=0, game=None, **settings
):
    """Store a tournament, or its first `most` matches. The bot named `crasher` forfeits the first game of each match.

    With a `stock`, only that many games are played. They are stored again and again, with the bots seated so that
    those early in the list tend to win. `game(slot, match, number)` can make the records instead, or give None to leave
    one unplayed.
    """
    settings = Settings(name=name, **{"bots": tuple(bots), "games": 4} | settings)
    reasons = dict.fromkeys(bots) | (excluded or {})
    participants = tuple(
        Participant(
            Bot(bot, hashlib.sha256(bot.encode()).hexdigest()),
            (labels or {}).get(bot, bot),
            1,
            reasons[bot],
            f"The parent of {bot}",
            f"All about {bot}",
        )
        for bot in sorted(reasons)
    )
    tournament, rng = Tournament(settings, SEED, "full", participants), random.Random(1)
    played = [play(settings.rules, rng.randbytes(16), settings.seats) for _ in range(stock)]
    weakness = {bot: place / len(bots) for place, bot in enumerate(bots)}

    def any_game(slot, match, number):
        _, key, seating = match.fixture(number)
        crashes = {seat: 5 for seat, bot in enumerate(seating) if slot.names[bot] == crasher and not number}
        if crashes or not stock:
            record = play(settings.rules, key, settings.seats, crashes)
            return replace(record, number=number, seating=seating)
        record = rng.choice(played)
        finish = sorted(seating, key=lambda bot: rng.gauss(weakness[slot.names[bot]], 0.5))
        seats = sorted(range(settings.seats), key=lambda seat: record.stats[seat].rank)
        return replace(record, number=number, seating=tuple(bot for _, bot in sorted(zip(seats, finish, strict=True))))

    with open_for_writing(folder) as store:
        kind, done = format_of(tournament), 0
        while True:
            if not kind.shortfall():
                kind.extend(StoredProgress(store, tournament))
            if not (slots := tournament.schedule[done:most]):
                break
            for slot in slots:
                match = kind.factory.match(slot.bots, slot.meeting)
                records = [(game or any_game)(slot, match, number) for number in range(settings.games)]
                store.games.add(match.id, filter(None, records))
            done += len(slots)
        earlier = [each.name for each in store.tournaments()]
        store.save(tournament, "tournaments.yaml")
        store.arrange("tournaments.yaml", [*earlier, name])


def published(results, site, games=3, all_luck=False, **choices):
    with open_for_reading(results) as store:
        publish(store, site, Choices("A <contest>", games, **choices), all_luck)
    return site


def recording_in(page):
    """What a replay's page gives the viewer."""
    return loads(re.search(r'<script id="recording"[^>]*>(.*?)</script>', page)[1])


def text_of(page, section=None):
    """The words on a page, or in its section with this id."""
    if section:
        page = re.search(rf'<section id="{section}">.*?</section>', page, re.DOTALL)[0]
    page = re.sub(r"</?(?:a|bdi|code)\b[^>]*>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def files_in(site):
    return {path.relative_to(site).as_posix(): path.read_text() for path in site.rglob("*") if path.is_file()}


def stored_games(results, tournament):
    with open_for_reading(results) as store:
        return [game for _, game in store.games.scheduled(store.tournament(tournament))]
