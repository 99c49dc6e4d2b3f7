"""The words and figures of a leaderboard, shared by the terminal, Markdown and the site."""

import math
import shlex
from pathlib import Path

from arena.model.settings import Settings
from arena.model.status import Status
from arena.model.tournament import Tournament
from arena.paths import DEFAULT_RESULTS
from arena.rating.model import Z95
from arena.text import count, join_words
from arena.times import show_time
from arena.tournament.formats import FORMATS
from arena.tournament.standings import Row, Standings

_MOST_CLOSE_CALLS = 6

HOW_TO_READ = (
    "The rating is TrueSkill: 25 is average, and a lead of 1 wins about 57% of two-seat games. "
    "± and the ranges are 95% intervals: up to 1 in 20 misses the true value."
)


def percent(share: float | None) -> str:
    """A share as `61.5%`, or a dash for None."""
    return "-" if share is None else f"{share:.1%}"


def margin(row: Row) -> float:
    """Half the width of a rating's 95% interval."""
    return Z95 * row.sigma


def span(ranks: tuple[int, int] | None) -> str:
    """A range of ranks as `2-4` or `1`, or a dash for a house bot."""
    if not ranks:
        return "-"
    best, worst = ranks
    return str(best) if best == worst else f"{best}-{worst}"


def game_length(settings: Settings) -> str:
    """How long a game is, in words that follow "games": `to 500 points`, or `of 8 rounds`."""
    rules = settings.rules
    return f"of {count(rules.rounds, 'round')}" if rules.rounds else f"to {count(rules.target, 'point')}"


def summary(standings: Standings) -> str:
    """One line on what was played: the format, the seats, the games and the sandbox level."""
    settings = standings.tournament.settings
    kind = FORMATS[settings.format].title
    if standings.swiss_rounds:
        paired = len(standings.swiss_rounds)
        tables = len(standings.swiss_rounds[0].pairing.tables)
        planned = max(paired, standings.tournament.planned_matches // tables)
        rounds = count(paired, "Swiss round") if paired == planned else f"Swiss round {paired} of {planned}"
        kind += f" ({rounds}, ranked by {settings.rank_by})"
    games = f"{count(standings.games, 'game')} {game_length(settings)}"
    return f"{kind}, {settings.seats} seats, {games}. Sandbox: {standings.sandbox}."


def status(standings: Standings) -> str | None:
    """Why the tournament's result is not complete, if it is not."""
    tournament = standings.tournament
    if standings.complete:
        is_extended = tournament.status is Status.DECIDING
        return "Not final: some deciding games are still to come, and results may change." if is_extended else None
    field = tournament.settings.bots
    is_empty = not standings.planned_games and not tournament.participants
    if is_empty and not isinstance(field, tuple):
        return f"Not started: it waits for the leaders of {field.source}."
    if shortfall := standings.shortfall:
        return f"{'Not played' if shortfall.is_failure else 'Waiting for bots'}: {shortfall.reason}."
    if not standings.planned_games:
        return "Not started: its games are still to be scheduled."
    return f"Unfinished: {standings.games:,} of {count(standings.planned_games, 'game')} played."


def embargo(tournament: Tournament) -> str | None:
    """How much of the tournament is for the organiser alone, if any is."""
    if not tournament.is_embargoed:
        return None
    rest = f" after round {tournament.released_rounds}" if tournament.released_rounds else ""
    return f"Under embargo: only the organiser sees its results{rest}."


def state(tournament: Tournament) -> str | None:
    """Whether the tournament is archived, closed or frozen, or else when it will freeze."""
    if tournament.archived:
        return "Archived: this is a past season."
    if tournament.closed:
        return "Closed: its seed is public."
    if tournament.frozen:
        frozen = f"Frozen since {show_time(tournament.frozen.at.replace(microsecond=0))}: later versions do not play."
        return f"{frozen} Only its deciding games count." if tournament.deal_set else frozen
    if not (deadline := tournament.settings.deadline):
        return None
    closing = f"Deadline: {show_time(deadline)}."
    if tournament.status is not Status.PROVISIONAL:
        return closing
    return f"Provisional: these games are practice. {closing} The deciding games come after it, on new deals."


def rank(row: Row) -> str:
    """A bot's rank, or why it has none."""
    if row.rank and row.games:
        return str(row.rank)
    return "house" if row.house else "new"


def reached(standings: Standings) -> dict[str, str]:
    """In a knockout, the name of the last round that each bot has got to, by the bot's name."""
    rounds = standings.knockout_rounds
    last_round = {}
    for knockout_round in rounds:
        for match in knockout_round.matches:
            for bot in match.names:
                last_round[bot] = knockout_round.name
    if rounds and standings.tournament.status in (Status.OPEN, Status.FINAL):
        final = rounds[-1].matches[0]
        for bot in final.going_through:
            last_round[bot] = "Won the final"
    return last_round


def bracket_figures_note(settings: Settings) -> str:
    """The sentences that explain the figures in a knockout's bracket."""
    if settings.seats == 2:
        figure = f"The figures are the games won, of {settings.games:,}."
    else:
        figure = f"In each of a match's {settings.games:,} games, a bot scores 1 for each opponent that it beats."
    return f"{figure} A tie plays on, and + marks the score in the added games."


def cautions(standings: Standings, most: int = _MOST_CLOSE_CALLS) -> list[str]:
    """Sentences that say which parts of the ranking the games do not yet support.

    At most `most` pairs of bots are named.
    """
    labels = standings.labels
    sentences = []
    for above, below, more_games in standings.close_calls[:most]:
        outlook = f"about {_round_up(more_games):,} more games might do it" if more_games else "they look equal"
        sentences.append(f"{labels[above]} and {labels[below]} cannot be told apart yet: {outlook}.")
    unnamed_pairs = len(standings.close_calls) - most
    if unnamed_pairs > 0:
        sentences.append(f"Nor can {count(unnamed_pairs, 'more pair')} of neighbours, further down.")
    if len(standings.groups) > 1:
        groups = "; ".join(join_words((labels[bot] for bot in group), most=4) for group in standings.groups[:4])
        sentences.append(f"{len(standings.groups)} groups have not met, so compare ratings only within one: {groups}.")
    return sentences


def luck_note(standings: Standings) -> str:
    """What the figures on luck mean, and which games they cover."""
    covered = sum(row.luck.games for row in standings.rows if row.luck)
    played = sum(row.games for row in standings.rows)
    if not covered:
        return "Luck has not been worked out for these games. `arena leaderboard --luck` does it."
    share = (
        "every game" if covered == played else f"the {covered / played:.0%} of games that it has been worked out for"
    )
    return f"Luck is what the cards gave a bot beyond the average, over {share}. Ranks use the real results."


def seed_line(standings: Standings) -> str:
    """The seed's hash, and the seed itself once it is revealed."""
    text = f"Seed hash: {standings.seed_hash}"
    if standings.revealed:
        text += f"\nSeed: {standings.tournament.seed}"
    return text


def replay_command(game: str, seat: int, results: Path = DEFAULT_RESULTS, earlier: bool = False) -> str:
    """The command that prints what a seat was sent, and with `earlier`, what its process was sent before."""
    command = f"arena replay {game} --seat {seat} --wire"
    if earlier:
        command += " --earlier"
    if results.absolute() != DEFAULT_RESULTS.absolute():
        command += f" --results {shlex.quote(str(results))}"
    return command


def _round_up(number: int) -> int:
    """Round a number up to two significant figures, and at least to whole tens."""
    step = 10 ** max(1, len(str(number)) - 2)
    return int(math.ceil(number / step) * step)
