"""What the public may see of an anonymous contest.

A tournament is built anew under aliases, from only the fields that are listed here, and is rated after that. So no
order, tie or rounding can go by real names, and a field that is added to the model stays private until it is listed.
"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from arena.model.bot import Bot
from arena.model.entrant import HandIn
from arena.model.match import game_id
from arena.model.record import Fault, FaultKind, StoredGame
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import Freeze, JuryAct, Participant, ScheduledMatch, Tournament
from arena.site.aliases import Aliases, alias_key, may_mention
from arena.site.earlier import Earlier
from arena.site.options import Choices
from arena.site.privacy import PLAIN_FAULTS, Privacy, with_seeds
from arena.store import Store
from arena.tournament.formats import format_of
from arena.tournament.formats.round_robin import is_full
from arena.tournament.formats.swiss_points import Pairing, SwissRound
from arena.tournament.luck import BotLuck
from arena.tournament.standings import Standings, standings_of
from arena.tournament.totals import FaultTotal

_PUBLIC_SETTINGS = (
    "format",
    "seats",
    "games",
    "swiss_rounds",
    "games_per_bot",
    "deadline",
    "rank_by",
    "rules",
    "limits",
)
_LADDER_PART = 2000  # matches
_MOST_SEATS = 4  # up to this many, a match goes through every order of its bots round the table
_EXCLUDED = "It could not play. The organiser has the details."
_REASON = "The organiser has the reason."


class Anonymity(Privacy):
    """The rules of a site that shows aliases, no reasons or labels, and nothing that goes by the order of names."""

    def __init__(self, store: Store, choices: Choices, shown: Sequence[Tournament]) -> None:
        super().__init__(store, choices)
        tournaments = [*store.tournaments(archived=True), *shown]
        participants = [each for tournament in tournaments for each in tournament.participants]
        labels = store.entrants.labels()
        bots = {*labels, *(each.bot.name for each in participants)}
        bots |= {bot.name for tournament in tournaments for bot in tournament.players}
        self._stand_ins = Aliases(alias_key(store.folder), bots, Earlier.read(store.folder).aliases)
        self.aliases = self._stand_ins.by_bot
        names = {*bots, *labels.values(), *(text for each in participants for text in (each.label, each.author))}
        self._withheld_names = {name for name in store.files() if may_mention(name, names)}
        self._matches = {
            self._stand_ins.token(match): match for each in shown for match in store.games.match_ids(each.name)
        }
        for tournament in shown:
            self.notices += self._notices_on(tournament)
        if may_mention(choices.title, names):
            self.notices.append("The --title may hold an entrant's name. It is shown as you typed it.")
        if store.page("about"):
            self.notices.append("Your `about` page is left out, since it may name entrants.")

    def bot_name(self, name: str) -> str:
        return self._stand_ins.bot(name)

    def tournament_name(self, name: str) -> str:
        return f"Tournament {self._stand_ins.token(name)[:6].upper()}" if name in self._withheld_names else name

    def labels(self, store: Store) -> dict[str, str]:
        return {}

    def about(self, store: Store) -> str:
        return ""

    def acts(self, store: Store) -> list[JuryAct]:
        """The log without its reasons, and without extensions: classmates know who had one."""
        return [
            JuryAct(
                act.at,
                act.action,
                act.tournament and self.tournament_name(act.tournament),
                act.bot and self.bot_name(act.bot),
                act.reason and _REASON,
                act.games,
                tuple(map(self.tournament_name, act.spared)),
            )
            for act in store.jury.acts()
            if act.action != "extension"
        ]

    def versions(self, store: Store, bot: str) -> list[HandIn]:
        """Versions without their times, since a class's download is taken in by order of name."""
        return [replace(each, received=None) for each in super().versions(store, bot)]

    def is_graded(self, tournament: Tournament) -> bool:
        return False

    def standings(self, store: Store, tournament: Tournament) -> Standings:
        public = self._tournament(store, tournament)
        standings = standings_of(store, public)
        examples = self._fault_examples(store, public)
        rows = [
            replace(
                row,
                hash="",
                head_to_head={} if _pairings_reveal_name_order(tournament) else row.head_to_head,
                faults=[
                    FaultTotal(
                        total.kind, PLAIN_FAULTS[total.kind], *examples.get((row.bot, total.kind), ("", 0)), total.count
                    )
                    for total in sorted(row.faults, key=lambda total: total.kind)
                ],
            )
            for row in standings.rows
        ]
        swiss_rounds = [
            SwissRound(Pairing(tuple(tuple(sorted(lineup)) for lineup in pairing.tables), pairing.byes), points)
            for pairing, points in standings.swiss_rounds
        ]
        # With the seed and a class list, the lots that pair a Swiss or a ladder can be drawn again.
        return replace(standings, rows=rows, swiss_rounds=swiss_rounds, revealed=False)

    def with_luck(self, standings: Standings, luck: Mapping[str, BotLuck]) -> Standings:
        """Luck is worked out in order of name, so none is shown until it covers every game."""
        whole = all(row.bot in luck and luck[row.bot].games == row.games for row in standings.rows if row.games)
        return super().with_luck(standings, luck if whole else {})

    def why_no_replays(self, tournament: Tournament) -> str | None:
        if _seating_goes_by_name(tournament):
            return "There are no replays, since who sits where would give away the order of the entrants' names."
        return super().why_no_replays(tournament)

    def public_numbers(self, store: Store, match_id: str, seats: int) -> list[int]:
        """Seats are first given out by name, so a game is shown only once every other seating has been played too."""
        played = _first_missing(super().public_numbers(store, match_id, seats))
        seatings = math.factorial(seats)
        return sorted(range(played - played % seatings), key=lambda each: self._number(match_id, each))

    def public_schedule(self, store: Store, tournament: Tournament) -> list[ScheduledMatch]:
        seatings = math.factorial(tournament.settings.seats)
        return [match._replace(games=_played(store, match) // seatings * seatings) for match in tournament.schedule]

    def shuffle_seed(self) -> int:
        return int(self._stand_ins.token("shuffle"), 16)

    def game(self, game: StoredGame) -> StoredGame:
        record = replace(super().game(game).record, number=self._number(game.match_id, game.record.number))
        name = self.tournament_name(game.tournament)
        match_id = self._stand_ins.token(game.match_id)
        bots = tuple(map(self.bot_name, game.bots))
        return StoredGame(name, match_id, bots, ("",) * len(bots), game.rules, game.limits, record)

    def game_id(self, stored_id: str) -> str:
        match_id, _, number = stored_id.partition("-")
        return game_id(self._stand_ins.token(match_id), self._number(match_id, int(number)))

    def stored_ids(self, store: Store, public_id: str) -> Iterable[str]:
        if not (match_id := self._matches.get(public_id.partition("-")[0])):
            return []
        stored = (game_id(match_id, number) for number in super().public_numbers(store, match_id, 0))
        return (each for each in stored if self.game_id(each) == public_id)

    def _detail(self, fault: Fault) -> str:
        return PLAIN_FAULTS[fault.kind]

    def _number(self, match_id: str, number: int) -> int:
        """What stands for a game's number, which with its seating would tell whose name comes first."""
        return int(self._stand_ins.token(match_id, number), 16) % 10**12

    def _bot(self, bot: Bot) -> Bot:
        """A version under its alias. Its `hash` only keeps versions apart."""
        token = self._stand_ins.token(bot.name, bot.hash, bot.run, bot.build)
        return Bot(self.bot_name(bot.name), token, deal_set=bot.deal_set)

    def _known(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(self.aliases[name] for name in names if name in self.aliases))

    def _tournament(self, store: Store, real: Tournament) -> Tournament:
        field = real.settings.bots
        settings = Settings(
            name=self.tournament_name(real.name),
            bots=self._known(field)
            if isinstance(field, tuple)
            else Qualifiers(source=self.tournament_name(field.source), top=field.top),
            against=self._known(real.settings.against),
            **{name: getattr(real.settings, name) for name in _PUBLIC_SETTINGS},
        )
        participants = (
            Participant(
                self._bot(each.bot),
                self.bot_name(each.bot.name),
                each.submissions,
                each.excluded and _EXCLUDED,
                version=each.version,
                house=each.house,
                qualified=each.qualified,
            )
            for each in with_seeds(real)
        )
        return Tournament(
            settings,
            real.seed,
            real.level,
            participants=tuple(sorted(participants, key=lambda each: each.label)),
            schedule=self._schedule(store, real),
            byes=[self._known(byes) for byes in real.byes],
            planned_matches=real.planned_matches,
            status=real.status,
            frozen=real.frozen and Freeze(real.frozen.at, (), deal_set=real.deal_set),
            closed=real.closed,
            in_file=real.in_file,
            released_rounds=real.released_rounds,
            disqualified=dict.fromkeys(self._known(real.disqualified), _REASON),
        )

    def _schedule(self, store: Store, real: Tournament) -> list[ScheduledMatch]:
        """The schedule under aliases. It keeps the stored ids and each match's order of bots, to read the games by."""
        aliased = cache(self._bot)
        schedule = [match._replace(bots=tuple(map(aliased, match.bots))) for match in real.schedule]
        if schedule and not format_of(real).is_adaptive:
            # These matches are played in order of name, so only the games that all of them have may count.
            played = min(_played(store, match) for match in schedule)
            if played < real.settings.games:
                seats = real.settings.seats
                played -= played % (math.factorial(seats) if seats <= _MOST_SEATS else seats)  # whole sets of seatings
                schedule = [match._replace(games=played, stopped_after=match.games) for match in schedule]
                self.notices.append(
                    f"{real.name} is unfinished, and its matches are played in order of name. So the site counts only "
                    "as many games as every match has. Finish it with `arena run`."
                )
        # A ladder's pairings are by lot, so its rough order gives no name away. Rating it out of order is slow.
        part = _LADDER_PART if format_of(real).keeps_games else len(schedule)
        keys = {match.id: (place // part, self._stand_ins.token(match.id)) for place, match in enumerate(schedule)}
        return sorted(schedule, key=lambda match: keys[match.id])

    def _fault_examples(self, store: Store, public: Tournament) -> dict[tuple[str, FaultKind], tuple[str, int]]:
        """A game and a seat for each bot's faults of each kind, drawn by lot: the first would go by order of name."""
        if _seating_goes_by_name(public):
            return {}
        current = set(public.bots.values())
        shown = replace(public, schedule=self.public_schedule(store, public))
        faults = sorted(
            (self.game_id(game.id), game.id, fault.seat, game.bots[fault.seat], fault.kind)
            for match, game in store.games.scheduled(shown, only_faults=True)
            for fault in game.record.faults
            if match.bots[game.record.seating[fault.seat]] in current
        )
        return {(bot, kind): (game, seat) for _, game, seat, bot, kind in faults}

    def _notices_on(self, tournament: Tournament) -> Iterable[str]:
        name = tournament.name
        if name in self._withheld_names:
            yield f"The name of {name} may hold an entrant's name, so the site calls it {self.tournament_name(name)}."
        if tournament.closed:
            yield f"The seed of {name} is left out: it may hold a name, and with a class list it unmasks aliases."
        if _seating_goes_by_name(tournament):
            also = " and no head to head" if _pairings_reveal_name_order(tournament) else ""
            yield f"{name} has no replays{also}, since who sits with whom would give away the order of the names."


def _played(store: Store, match: ScheduledMatch) -> int:
    """How many of a match's games are stored before the first gap. Games are not played in order of number."""
    if store.games.count(match) == match.games:
        return match.games
    return _first_missing(store.games.numbers(match.id, range(match.games)))


def _first_missing(numbers: Iterable[int]) -> int:
    return next(itertools.filterfalse(set(numbers).__contains__, itertools.count()))


def _pairings_reveal_name_order(tournament: Tournament) -> bool:
    """Whether the format stands bots in a circle by name, and seats neighbours together more often than others."""
    settings = tournament.settings
    if settings.format == "round-robin":
        return not is_full(len(tournament.bots), settings.seats)
    return settings.seats > 2 and len(settings.against) > 3


def _seating_goes_by_name(tournament: Tournament) -> bool:
    """Whether a match leaves out some orders round the table, so that those it has tell the order of the names."""
    settings = tournament.settings
    too_few_games = settings.games < math.factorial(settings.seats)
    return settings.seats > _MOST_SEATS or too_few_games or _pairings_reveal_name_order(tournament)
