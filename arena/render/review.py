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

_MOST_KINDS = 6

_KINDS_ABOUT_A_LACK = ("color_rival_may_hold", "missed_lacking_color")


def move_words(entry: Entry, other: Entry | None = None) -> str:
    """A move in a few words. Its UNO call is mentioned only where the `other` move has one and it has none."""
    named_color = COLOR_NAMES.get(entry.get("color", ""))
    if entry["action"] != "play":
        return named_color or f"to {entry['action']}"
    words = str(entry["card"])
    if named_color:
        words += f" for {named_color}"
    if entry.get("bluff"):
        words += " as a bluff"
    if other and other.get("uno") and not entry.get("uno"):
        words += " with no UNO call"
    return words


def situation_words(situation: Situation, with_lack: bool = True) -> str:
    """What a seat saw when it chose. `with_lack` adds the colour on which the next player last had to draw."""
    table = f"It held {' '.join(situation.hand)} on {situation.top}"
    if situation.top in WILDS and situation.color:
        table += f" for {COLOR_NAMES[situation.color]}"
    if situation.phase == "drawn":
        table += f", having just drawn {situation.hand[-1]}"
    rival = f"The next player had {count(situation.next_cards, 'card')}"
    if with_lack and situation.next_lacks:
        rival += f", and had drawn on {COLOR_NAMES[situation.next_lacks]}"
    return f"{table}. {rival}."


def example_words(example: Example) -> str:
    """What a bot saw, what it chose, and what was better."""
    mark = example.mark
    better = _better_words(mark)
    verdict = (
        f"Better was {better}{_gain_words(mark)}." if example.is_clear else f"The reference player chooses {better}."
    )
    situation = situation_words(mark.situation, with_lack=mark.kind in _KINDS_ABOUT_A_LACK)
    return f"{situation} It chose {move_words(mark.played, mark.better)}. {verdict}"


def mark_words(mark: Mark) -> str:
    """A mistake and the better move, in the words for the line after the move."""
    description = KINDS[mark.kind].description
    return f"Mistake: {description[0].lower()}{description[1:]}. Better was {_better_words(mark)}{_gain_words(mark)}."


def _better_words(mark: Mark) -> str:
    return move_words(mark.better) + (" with the call" if mark.kind == "no_uno_call" else "")


def _gain_words(mark: Mark) -> str:
    return f", by about {count(round(mark.cost), 'point')}" if mark.cost >= 1 else ""


def seat_sentences(names: Sequence[str], review: GameReview) -> dict[int, str]:
    """For each seat that was reviewed: what it owed to the cards, and what to its choices."""
    return {reviewed.seat: _seat_sentence(names[reviewed.seat], reviewed) for reviewed in review.seats}


def _seat_sentence(name: str, seat: SeatReview) -> str:
    verb = "gave" if seat.luck >= 0 else "cost"
    luck = f"{verb} {count(round(abs(seat.luck)), 'point')}"
    if not seat.mistakes:
        return f"{name}: the cards {luck}, and no choice was clearly a mistake."
    return f"{name}: the cards {luck}, and {count(seat.mistakes, 'clear mistake')} cost about {max(seat.cost, 0):,.0f}."


def notes_of(game: StoredGame, review: GameReview, seat: int | None) -> Notes:
    """What a review adds to the account of a game, as one seat saw it or with all cards open."""
    marks = {mark.move: mark_words(mark) for mark in review.marks if seat in (None, mark.seat)}
    sentences = seat_sentences(Narrator(game.bots, game.rules).names, review)
    endings = [sentence for reviewed_seat, sentence in sentences.items() if seat in (None, reviewed_seat)]
    other_options = {choice.number: choice.others for choice in choices_in(game)}
    return Notes(other_options, marks, endings)


def game_json(review: GameReview, seat: int | None, only_round: int | None) -> dict[str, Any]:
    """A game's review, as docs/json.md describes it."""
    marks = [mark for mark in review.marks if seat in (None, mark.seat) and only_round in (None, mark.round)]
    seats = [asdict(reviewed) for reviewed in review.seats if seat in (None, reviewed.seat)]
    return {"marks": list(map(mark_json, marks)), "review": seats}


def total_sentence(name: str, review: BotReview) -> str:
    """The sentence on how many points a bot gives up in a round, over all kinds of mistake."""
    verb = "gives up" if review.cost >= 0 else "gains"
    return (
        f"In {count(review.games, 'game')} ({count(review.rounds, 'round')}), {name} {verb} "
        f"{cost_words(abs(review.cost), review.interval)} points a round, beside the reference player."
    )


def cost_words(cost: float, interval: tuple[float, float] | None) -> str:
    """A cost, with half of its 95% interval if it has one."""
    if not interval:
        return f"about {cost:.1f}"
    low, high = interval
    return f"{cost:.1f} ± {(high - low) / 2:.1f}"


def clear_kinds(review: BotReview) -> list[KindReview]:
    """The costliest kinds whose cost is more than the luck of these games would explain."""
    surely_costly = [kind for kind in review.kinds if kind.interval and kind.interval[0] > 0]
    return surely_costly[:_MOST_KINDS]


def rest_sentence(review: BotReview) -> str:
    """The sentence on what the bot's other choices cost, apart from its `clear_kinds`."""
    shown = clear_kinds(review)
    if not review.kinds:
        return "It made the reference player's choice every time."
    if not shown:
        return "No kind of mistake stands out from luck. More games may show one."
    rest = review.cost - sum(kind.cost for kind in shown)
    return f"Its other choices {'cost' if rest >= 0 else 'gain'} {abs(rest):.1f} points a round in all."


def bot_text(name: str, review: BotReview, results: Path | None) -> Iterator[Text]:
    """A bot's review for the terminal. Without `results`, the examples are in the cache of games."""
    yield Text(escape_controls(total_sentence(name, review)), "bold")
    for number, reviewed in enumerate(clear_kinds(review), start=1):
        kind = KINDS[reviewed.kind]
        cost = cost_words(reviewed.cost, reviewed.interval)
        figures = f": {cost} points a round, {reviewed.per_round:.2f} times a round"
        yield Text.assemble((f"\n{number}. {kind.description}", "bold"), figures)
        yield Text(f"   {kind.advice}")
        for example in reviewed.examples:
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
    entry_with_call = next((option.entry for option in options if option.entry.get("uno")), None)
    labels = [move_words(option.entry, entry_with_call).removeprefix("to ") for option in options]
    width = max(map(len, labels))
    for index, option in enumerate(options):
        cost = " best" if index == 0 else f"{option.cost:5.1f} ± {option.error:.1f}"
        line = f"  {labels[index]:<{width}}  {cost}"
        yield Text(f"{line}   it chose this", "bold") if option.was_played else Text(line)


def bot_json(name: str, review: BotReview) -> dict[str, Any]:
    """A bot's review, as docs/json.md describes it."""
    return {
        "bot": name,
        "games": review.games,
        "rounds": review.rounds,
        "cost": review.cost,
        "interval": review.interval,
        "kinds": [_kind_json(kind) for kind in review.kinds],
    }


def _kind_json(review: KindReview) -> dict[str, Any]:
    kind = KINDS[review.kind]
    return {
        "kind": review.kind,
        "description": kind.description,
        "advice": kind.advice,
        "per_round": review.per_round,
        "cost": review.cost,
        "interval": review.interval,
        "examples": [{"game": example.game} | mark_json(example.mark) for example in review.examples],
    }


def mark_json(mark: Mark) -> dict[str, Any]:
    """A mark, as docs/json.md describes it."""
    return {
        "move": mark.move,
        "round": mark.round,
        "seat": mark.seat,
        "kind": mark.kind,
        "cost": round(mark.cost, 1),
        "played": mark.played,
        "better": mark.better,
    }
