"""Reviews in words, and as JSON."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.text import Text

from arena.model.record import StoredGame
from arena.paths import DEFAULT_RESULTS
from arena.referee.replay import choices_in
from arena.render.narration import COLOR_NAMES, Narrator, Notes
from arena.review.bot import BotReview, Example, KindReview
from arena.review.game import GameReview, SeatReview
from arena.review.kinds import KINDS
from arena.review.marks import Mark, Option, Situation
from arena.text import count, escape_controls
from arena.uno.cards import WILDS
from arena.uno.moves import Entry

MOST_KINDS = 6

_KINDS_ABOUT_A_LACK = ("color_rival_may_hold", "missed_lacking_color")


def move_words(entry: Entry, other: Entry | None = None) -> str:
    """A move in a few words. Its UNO call is mentioned only where the `other` move has one and it has none."""
    named = COLOR_NAMES.get(entry.get("color", ""))
    if entry["action"] != "play":
        return named or f"to {entry['action']}"
    words = str(entry["card"]) + (f" for {named}" if named else "") + (" as a bluff" if entry.get("bluff") else "")
    return words + (" with no UNO call" if other and other.get("uno") and not entry.get("uno") else "")


def situation_words(situation: Situation, with_lack: bool = True) -> str:
    """What a seat saw when it chose."""
    color = f" for {COLOR_NAMES[situation.color]}" if situation.top in WILDS and situation.color else ""
    drawn = f", having just drawn {situation.hand[-1]}" if situation.phase == "drawn" else ""
    lack = f", and had drawn on {COLOR_NAMES[situation.next_lacks]}" if with_lack and situation.next_lacks else ""
    return (
        f"It held {' '.join(situation.hand)} on {situation.top}{color}{drawn}. "
        f"The next player had {count(situation.next_cards, 'card')}{lack}."
    )


def example_words(example: Example) -> str:
    """What a bot saw, what it chose, and what was better."""
    mark = example.mark
    better = _better_words(mark)
    verdict = f"Better was {better}{_gain(mark)}." if example.is_clear else f"The reference player chooses {better}."
    situation = situation_words(mark.situation, with_lack=mark.kind in _KINDS_ABOUT_A_LACK)
    return f"{situation} It chose {move_words(mark.played, mark.better)}. {verdict}"


def mark_words(mark: Mark) -> str:
    """A mark, for the line after its move."""
    description = KINDS[mark.kind].description
    return f"Mistake: {description[0].lower()}{description[1:]}. Better was {_better_words(mark)}{_gain(mark)}."


def _better_words(mark: Mark) -> str:
    return move_words(mark.better) + (" with the call" if mark.kind == "no_uno_call" else "")


def _gain(mark: Mark) -> str:
    return f", by about {count(round(mark.cost), 'point')}" if mark.cost >= 1 else ""


def seat_sentences(names: Sequence[str], review: GameReview) -> dict[int, str]:
    """For each seat that was reviewed: what it owed to the cards, and what to its choices."""
    return {each.seat: _seat_sentence(names[each.seat], each) for each in review.seats}


def _seat_sentence(name: str, seat: SeatReview) -> str:
    luck = f"{'gave' if seat.luck >= 0 else 'cost'} {count(round(abs(seat.luck)), 'point')}"
    if not seat.mistakes:
        return f"{name}: the cards {luck}, and no choice was clearly a mistake."
    return f"{name}: the cards {luck}, and {count(seat.mistakes, 'clear mistake')} cost about {max(seat.cost, 0):,.0f}."


def notes_of(game: StoredGame, review: GameReview, seat: int | None) -> Notes:
    """What a review adds to the account of a game, as one seat saw it or with all cards open."""
    marks = {mark.move: mark_words(mark) for mark in review.marks if seat in (None, mark.seat)}
    sentences = seat_sentences(Narrator(game.bots, game.rules).names, review)
    endings = [sentence for own, sentence in sentences.items() if seat in (None, own)]
    return Notes({each.number: each.others for each in choices_in(game)}, marks, endings)


def game_json(review: GameReview, seat: int | None, only_round: int | None) -> dict[str, Any]:
    """A game's review, as docs/json.md describes it."""
    marks = [mark for mark in review.marks if seat in (None, mark.seat) and only_round in (None, mark.round)]
    seats = [asdict(each) for each in review.seats if seat in (None, each.seat)]
    return {"marks": list(map(mark_json, marks)), "review": seats}


def total_sentence(name: str, review: BotReview) -> str:
    """What a bot gives up in all."""
    verb = "gives up" if review.cost >= 0 else "gains"
    return (
        f"In {count(review.games, 'game')} ({count(review.rounds, 'round')}), {name} {verb} "
        f"{cost_words(abs(review.cost), review.interval)} points a round, beside the reference player."
    )


def cost_words(cost: float, interval: tuple[float, float] | None) -> str:
    """A cost, with half of its 95% interval if it has one."""
    return f"{cost:.1f} ± {(interval[1] - interval[0]) / 2:.1f}" if interval else f"about {cost:.1f}"


def clear_kinds(review: BotReview) -> list[KindReview]:
    """The costliest kinds whose cost is more than the luck of these games would explain."""
    return [each for each in review.kinds if each.interval and each.interval[0] > 0][:MOST_KINDS]


def rest_sentence(review: BotReview) -> str:
    """What is left once the clear kinds have been told."""
    shown = clear_kinds(review)
    if not review.kinds:
        return "It made the reference player's choice every time."
    if not shown:
        return "No kind of mistake stands out from luck. More games may show one."
    rest = review.cost - sum(each.cost for each in shown)
    return f"Its other choices {'cost' if rest >= 0 else 'gain'} {abs(rest):.1f} points a round in all."


def bot_text(name: str, review: BotReview, results: Path | None) -> Iterator[Text]:
    """A bot's review for the terminal. Without `results`, the examples are in the cache of games."""
    yield Text(escape_controls(total_sentence(name, review)), "bold")
    for place, each in enumerate(clear_kinds(review), start=1):
        kind = KINDS[each.kind]
        cost = f": {cost_words(each.cost, each.interval)} points a round, {each.per_round:.2f} times a round"
        yield Text.assemble((f"\n{place}. {kind.description}", "bold"), cost)
        yield Text(f"   {kind.advice}")
        for example in each.examples:
            yield Text(f"   - {example_words(example)}")
            yield Text(f"     {example_command(example, results)}", "dim")
    yield Text(f"\n{rest_sentence(review)}")


def example_command(example: Example, results: Path | None) -> str:
    """The command that shows an example, with every move that was open to the bot."""
    elsewhere = f" --results {shlex.quote(str(results))}" if results and results != DEFAULT_RESULTS else ""
    return escape_controls(f"arena replay {example.game} --move {example.mark.move}{elsewhere}")


def options_text(name: str, number: int, situation: Situation, options: Sequence[Option]) -> Iterator[Text]:
    """One move, and what each of the seat's options would have cost."""
    yield Text(escape_controls(f"Move {number}, by {name}. {situation_words(situation)}"))
    yield Text("\nPoints of margin that each choice gives up, going by what it could know:")
    called = next((option.entry for option in options if option.entry.get("uno")), None)
    words = [move_words(option.entry, called).removeprefix("to ") for option in options]
    for place, option in enumerate(options):
        cost = f"{option.cost:5.1f} ± {option.error:.1f}" if place else " best"
        line = f"  {words[place]:<{max(map(len, words))}}  {cost}"
        yield Text(f"{line}   it chose this", "bold") if option.was_played else Text(line)


def bot_json(name: str, review: BotReview) -> dict[str, Any]:
    """A bot's review, as docs/json.md describes it."""
    kinds = [
        {
            "kind": each.kind,
            "description": KINDS[each.kind].description,
            "advice": KINDS[each.kind].advice,
            "per_round": each.per_round,
            "cost": each.cost,
            "interval": each.interval,
            "examples": [{"game": example.game} | mark_json(example.mark) for example in each.examples],
        }
        for each in review.kinds
    ]
    totals = {"games": review.games, "rounds": review.rounds, "cost": review.cost, "interval": review.interval}
    return {"bot": name} | totals | {"kinds": kinds}


def mark_json(mark: Mark) -> dict[str, Any]:
    """A mark, as docs/json.md describes it."""
    where = {"move": mark.move, "round": mark.round, "seat": mark.seat}
    return where | {"kind": mark.kind, "cost": round(mark.cost, 1), "played": mark.played, "better": mark.better}
