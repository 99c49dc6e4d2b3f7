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
from arena.site.earlier import PublishingHistory
from arena.site.options import Choices
from arena.site.privacy import PLAIN_FAULTS, Privacy, with_seeds
from arena.store import Store
from arena.tournament.formats import format_of
from arena.tournament.formats.round_robin import is_full
from arena.tournament.formats.swiss_points import Pairing, SwissRound
from arena.tournament.luck import BotLuck
from arena.tournament.standings import Row, Standings, standings_of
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
_LADDER_BLOCK = 2000  # a ladder's schedule is shuffled only within blocks of this many matches
_MOST_SEATS = 4  # up to this many, a match goes through every order of its bots round the table
_EXCLUDED = "It could not play. The organiser has the details."
_REASON = "The organiser has the reason."

# By a bot's alias and a kind of fault: the stored id of a game that has such a fault, and the bot's seat in it.
_FaultExamples = dict[tuple[str, FaultKind], tuple[str, int]]


class Anonymity(Privacy):
    """The rules of a site that shows aliases, no reasons or labels, and nothing that goes by the order of names."""

    def __init__(self, store: Store, choices: Choices, shown: Sequence[Tournament]) -> None:
        super().__init__(store, choices)
        tournaments = [*store.tournaments(archived=True), *shown]
        labels = store.entrants.labels()
        bots = set(labels)
        identifying_texts = set(labels.values())
        for tournament in tournaments:
            bots.update(bot.name for bot in tournament.players)
            for participant in tournament.participants:
                bots.add(participant.bot.name)
                identifying_texts.update([participant.label, participant.author])
        identifying_texts |= bots
        self._stand_ins = Aliases(alias_key(store.folder), bots, PublishingHistory.read(store.folder).aliases)
        self.aliases = self._stand_ins.by_bot
        self._withheld_tournament_names = {name for name in store.files() if may_mention(name, identifying_texts)}
        self._stored_match_ids: dict[str, str] = {}  # by public id
        for tournament in shown:
            for match_id in store.games.match_ids(tournament.name):
                self._stored_match_ids[self._stand_ins.token(match_id)] = match_id
        for tournament in shown:
            self.notices += self._notices_on(tournament)
        if may_mention(choices.title, identifying_texts):
            self.notices.append("The --title may hold an entrant's name. It is shown as you typed it.")
        if store.page("about"):
            self.notices.append("Your `about` page is left out, since it may name entrants.")

    def bot_name(self, name: str) -> str:
        return self._stand_ins.bot(name)

    def tournament_name(self, name: str) -> str:
        if name in self._withheld_tournament_names:
            return f"Tournament {self._stand_ins.token(name)[:6].upper()}"
        return name

    def labels(self, store: Store) -> dict[str, str]:
        return {}

    def about(self, store: Store) -> str:
        return ""

    def acts(self, store: Store) -> list[JuryAct]:
        """The jury's log without its reasons, and without extensions: classmates know who had one."""
        return [
            JuryAct(
                at=act.at,
                action=act.action,
                tournament=act.tournament and self.tournament_name(act.tournament),
                bot=act.bot and self.bot_name(act.bot),
                reason=_REASON if act.reason else "",
                games=act.games,
                spared=tuple(map(self.tournament_name, act.spared)),
            )
            for act in store.jury.acts()
            if act.action != "extension"
        ]

    def versions(self, store: Store, bot: str) -> list[HandIn]:
        """Versions without their times, since a class's download is taken in by order of name."""
        return [replace(version, received=None) for version in super().versions(store, bot)]

    def is_graded(self, tournament: Tournament) -> bool:
        return False

    def standings(self, store: Store, tournament: Tournament) -> Standings:
        public = self._public_tournament(store, tournament)
        standings = standings_of(store, public)
        examples = self._fault_examples(store, public)
        rows = [
            replace(
                row,
                hash="",
                head_to_head={} if _pairings_reveal_name_order(tournament) else row.head_to_head,
                faults=_plain_fault_totals(row, examples),
            )
            for row in standings.rows
        ]
        swiss_rounds = []
        for pairing, points in standings.swiss_rounds:
            sorted_lineups = tuple(tuple(sorted(lineup)) for lineup in pairing.tables)
            swiss_rounds.append(SwissRound(Pairing(sorted_lineups, pairing.byes), points))
        # With the seed and a class list, the lots that pair a Swiss or a ladder can be drawn again.
        return replace(standings, rows=rows, swiss_rounds=swiss_rounds, revealed=False)

    def with_luck(self, standings: Standings, luck: Mapping[str, BotLuck]) -> Standings:
        """Add the bots' luck only if it covers every game, since it is worked out in order of name."""
        rows_with_games = [row for row in standings.rows if row.games]
        is_complete = all(row.bot in luck and luck[row.bot].games == row.games for row in rows_with_games)
        return super().with_luck(standings, luck if is_complete else {})

    def why_no_replays(self, tournament: Tournament) -> str | None:
        if _seating_goes_by_name(tournament):
            return "There are no replays, since who sits where would give away the order of the entrants' names."
        return super().why_no_replays(tournament)

    def public_numbers(self, store: Store, match_id: str, seats: int) -> list[int]:
        """The numbers of a match's games that form whole sets of seatings, in the order of their public numbers.

        Seats are first given out by name, so a game is shown only once every other seating has been played too.
        """
        played = _first_missing(super().public_numbers(store, match_id, seats))
        shown = _round_down(played, math.factorial(seats))
        return sorted(range(shown), key=lambda number: self._public_number(match_id, number))

    def public_schedule(self, store: Store, tournament: Tournament) -> list[ScheduledMatch]:
        """The schedule, with each match cut to the whole sets of seatings that it has played."""
        seatings = math.factorial(tournament.settings.seats)
        return [
            match._replace(games=_round_down(_games_before_first_gap(store, match), seatings))
            for match in tournament.schedule
        ]

    def shuffle_seed(self) -> int:
        return int(self._stand_ins.token("shuffle"), 16)

    def game(self, game: StoredGame) -> StoredGame:
        number = self._public_number(game.match_id, game.record.number)
        record = replace(super().game(game).record, number=number)
        name = self.tournament_name(game.tournament)
        match_id = self._stand_ins.token(game.match_id)
        bots = tuple(map(self.bot_name, game.bots))
        no_hashes = ("",) * len(bots)
        return StoredGame(name, match_id, bots, no_hashes, game.rules, game.limits, record)

    def game_id(self, stored_id: str) -> str:
        match_id, _, number = stored_id.partition("-")
        return game_id(self._stand_ins.token(match_id), self._public_number(match_id, int(number)))

    def stored_ids(self, store: Store, public_id: str) -> Iterable[str]:
        public_match_id = public_id.partition("-")[0]
        match_id = self._stored_match_ids.get(public_match_id)
        if not match_id:
            return []
        # A public number cannot be turned back, so every stored game of the match is tried.
        candidates = (game_id(match_id, number) for number in super().public_numbers(store, match_id, seats=0))
        return (stored_id for stored_id in candidates if self.game_id(stored_id) == public_id)

    def _public_detail(self, fault: Fault) -> str:
        return PLAIN_FAULTS[fault.kind]

    def _public_number(self, match_id: str, number: int) -> int:
        """A game's published number. The real one, with its seating, would tell whose name is first."""
        return int(self._stand_ins.token(match_id, number), 16) % 10**12

    def _public_bot(self, bot: Bot) -> Bot:
        """A version under its alias. Its `hash` only keeps versions apart."""
        token = self._stand_ins.token(bot.name, bot.hash, bot.run, bot.build)
        return Bot(self.bot_name(bot.name), token, deal_set=bot.deal_set)

    def _sorted_aliases(self, names: Iterable[str]) -> tuple[str, ...]:
        """The aliases of these bots, in order. A name that has no alias is left out."""
        return tuple(sorted(self.aliases[name] for name in names if name in self.aliases))

    def _public_tournament(self, store: Store, real: Tournament) -> Tournament:
        """A new tournament under aliases, with only those fields of the real one that are listed here."""
        settings = self._public_settings(real.settings)
        participants = [self._public_participant(participant) for participant in with_seeds(real)]
        return Tournament(
            settings,
            real.seed,
            real.level,
            participants=tuple(sorted(participants, key=lambda participant: participant.label)),
            schedule=self._shuffled_schedule(store, real),
            byes=[self._sorted_aliases(byes) for byes in real.byes],
            planned_matches=real.planned_matches,
            status=real.status,
            frozen=Freeze(real.frozen.at, (), deal_set=real.deal_set) if real.frozen else None,
            closed=real.closed,
            in_file=real.in_file,
            released_rounds=real.released_rounds,
            disqualified=dict.fromkeys(self._sorted_aliases(real.disqualified), _REASON),
        )

    def _public_settings(self, settings: Settings) -> Settings:
        """New settings under aliases, with only the keys that may be public."""
        field: tuple[str, ...] | Qualifiers
        if isinstance(settings.bots, tuple):
            field = self._sorted_aliases(settings.bots)
        else:
            field = Qualifiers(source=self.tournament_name(settings.bots.source), top=settings.bots.top)
        return Settings(
            name=self.tournament_name(settings.name),
            bots=field,
            against=self._sorted_aliases(settings.against),
            **{key: getattr(settings, key) for key in _PUBLIC_SETTINGS},
        )

    def _public_participant(self, real: Participant) -> Participant:
        return Participant(
            self._public_bot(real.bot),
            self.bot_name(real.bot.name),
            real.submissions,
            real.excluded and _EXCLUDED,
            version=real.version,
            house=real.house,
            qualified=real.qualified,
        )

    def _shuffled_schedule(self, store: Store, real: Tournament) -> list[ScheduledMatch]:
        """The schedule under aliases, in an order that says nothing of the names.

        It keeps the stored ids and each match's order of bots, to read the games by.
        """
        public_bot = cache(self._public_bot)
        schedule = [match._replace(bots=tuple(map(public_bot, match.bots))) for match in real.schedule]
        if schedule and not format_of(real).is_adaptive:
            schedule = self._cut_to_equal_length(store, real, schedule)
        # A ladder's pairings are by lot, so its rough order gives no name away. Rating it out of order is slow.
        block = _LADDER_BLOCK if format_of(real).keeps_games else len(schedule)
        keys = {match.id: (place // block, self._stand_ins.token(match.id)) for place, match in enumerate(schedule)}
        return sorted(schedule, key=lambda match: keys[match.id])

    def _cut_to_equal_length(
        self, store: Store, real: Tournament, schedule: list[ScheduledMatch]
    ) -> list[ScheduledMatch]:
        """Cut an unfinished schedule to the games that all its matches have, and add a notice that says so.

        Matches are played in order of name, so their progress would give that order away.
        """
        played = min(_games_before_first_gap(store, match) for match in schedule)
        if played >= real.settings.games:
            return schedule
        self.notices.append(
            f"{real.name} is unfinished, and its matches are played in order of name. So the site counts only "
            "as many games as every match has. Finish it with `arena run`."
        )
        seats = real.settings.seats
        seatings = math.factorial(seats) if seats <= _MOST_SEATS else seats
        return [match._replace(games=_round_down(played, seatings), stopped_after=match.games) for match in schedule]

    def _fault_examples(self, store: Store, public: Tournament) -> _FaultExamples:
        """Choose an example of each bot's faults of each kind, by lot: the first would go by order of name."""
        if _seating_goes_by_name(public):
            return {}
        current_versions = set(public.bots.values())
        shown = replace(public, schedule=self.public_schedule(store, public))
        faults = []
        for match, game in store.games.scheduled(shown, only_faults=True):
            for fault in game.record.faults:
                version = match.bots[game.record.seating[fault.seat]]
                if version in current_versions:
                    faults.append((self.game_id(game.id), game.id, fault.seat, game.bots[fault.seat], fault.kind))
        # Sorting by public id shuffles the faults. The last of each bot and kind is the one that stays.
        return {(bot, kind): (stored_id, seat) for _, stored_id, seat, bot, kind in sorted(faults)}

    def _notices_on(self, tournament: Tournament) -> Iterable[str]:
        """Yield a sentence for the organiser about each thing that the site withholds of a tournament."""
        name = tournament.name
        if name in self._withheld_tournament_names:
            yield f"The name of {name} may hold an entrant's name, so the site calls it {self.tournament_name(name)}."
        if tournament.closed:
            yield f"The seed of {name} is left out: it may hold a name, and with a class list it unmasks aliases."
        if _seating_goes_by_name(tournament):
            also = " and no head to head" if _pairings_reveal_name_order(tournament) else ""
            yield f"{name} has no replays{also}, since who sits with whom would give away the order of the names."


def _plain_fault_totals(row: Row, examples: _FaultExamples) -> list[FaultTotal]:
    """A row's faults in order of kind, each with a standard sentence and with its example, if it has one."""
    totals = []
    for total in sorted(row.faults, key=lambda total: total.kind):
        game, seat = examples.get((row.bot, total.kind), ("", 0))
        totals.append(FaultTotal(total.kind, PLAIN_FAULTS[total.kind], game, seat, total.count))
    return totals


def _round_down(number: int, multiple: int) -> int:
    return number - number % multiple


def _games_before_first_gap(store: Store, match: ScheduledMatch) -> int:
    """How many of a match's games are stored before the first gap. Games are not played in order of number."""
    if store.games.count(match) == match.games:
        return match.games
    return _first_missing(store.games.numbers(match.id, range(match.games)))


def _first_missing(numbers: Iterable[int]) -> int:
    """The lowest number, counting from 0, that is not among these."""
    present = set(numbers)
    return next(number for number in itertools.count() if number not in present)


def _pairings_reveal_name_order(tournament: Tournament) -> bool:
    """Whether the format stands bots in a circle by name, and seats neighbours together more often than others."""
    settings = tournament.settings
    if settings.format == "round-robin":
        return not is_full(len(tournament.bots), settings.seats)
    # A gauntlet's opponents are runs of neighbours. With two seats, or up to three opponents, order cannot show.
    return settings.seats > 2 and len(settings.against) > 3


def _seating_goes_by_name(tournament: Tournament) -> bool:
    """Whether a match leaves out some orders round the table, so that those it has tell the order of the names."""
    settings = tournament.settings
    too_few_games = settings.games < math.factorial(settings.seats)
    return settings.seats > _MOST_SEATS or too_few_games or _pairings_reveal_name_order(tournament)
