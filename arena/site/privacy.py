"""What the public may see. Every standing, game, version and act of the jury passes through here to reach a page."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from arena.model.bot import Bot
from arena.model.entrant import HandIn
from arena.model.record import Fault, FaultKind, StoredGame
from arena.model.settings import Settings
from arena.model.tournament import JuryAct, Participant, ScheduledMatch, Tournament
from arena.site.options import Choices
from arena.store import Store
from arena.tournament.formats import format_of
from arena.tournament.luck import BotLuck
from arena.tournament.masks import Masks
from arena.tournament.standings import Standings, standings_of
from arena.tournament.totals import FaultTotal

GAUNTLET_IS_OPEN = "Every candidate in a gauntlet gets the same cards, so the replays wait until its seed is revealed."
# What is said of a fault where nothing that the bot printed may be quoted.
PLAIN_FAULTS: dict[FaultKind, str] = {
    "timeout": "It did not reply in time.",
    "crash": "It stopped running.",
    "malformed": "It printed something that is not a reply.",
    "illegal": "It chose a move that it was not offered.",
    "resources": "It went over a limit.",
    "absent": "It sat the game out, after too many faults in a row.",
}

# The folders of an absolute path, up to its last slash. A folder's name may have spaces inside it.
_FOLDERS = re.compile(r"(?<![\w./])~?/(?:(?!\s)[^/`'\"\n]+(?<!\s)/)+")
_ANY_NUMBER = range(10**12)


def public_sentence(reason: str) -> str:
    """The sentence that opens a reason, without the folders of this machine. Later lines are the bot's own output."""
    return _FOLDERS.sub(".../", reason.partition("\n")[0])


def with_seeds(tournament: Tournament) -> list[Participant]:
    """The participants, with each one's seeding in `qualified`. Seeding them again under other names would differ."""
    seeds = {name: seed for seed, name in enumerate(format_of(tournament).seeding(), start=1)}
    return [
        replace(participant, qualified=seeds.get(participant.bot.name, 0)) for participant in tournament.participants
    ]


def _detail_with_output(fault: Fault) -> str:
    """A fault's detail, followed by the bot's reply and stderr."""
    lines = [fault.detail]
    if fault.reply:
        lines.append(f"Reply: {fault.reply}")
    if fault.stderr:
        lines.append(f"Stderr: {fault.stderr}")
    return "\n".join(lines)


class Privacy:
    """The rules of a site that names its entrants. A bot's own output is shown only if the organiser asks for it.

    The methods take what is stored, and return what is published. `Anonymity` overrides them for an anonymous site.
    """

    def __init__(self, store: Store, choices: Choices) -> None:
        self.choices = choices
        self._masks = Masks(store)
        self.aliases: dict[str, str] = {}  # by bot
        self.notices: list[str] = []  # what the organiser should know about anything that is withheld

    def bot_name(self, name: str) -> str:
        """The name under which a bot is published."""
        return self._masks.name(name)

    def tournament_name(self, name: str) -> str:
        """The name under which a tournament is published."""
        return name

    def labels(self, store: Store) -> dict[str, str]:
        """The label of every entrant, past ones too, by published name."""
        return {self.bot_name(name): label for name, label in self._masks.labels().items()}

    def about(self, store: Store) -> str:
        """The organiser's own page, in Markdown."""
        return store.page("about")

    def acts(self, store: Store) -> list[JuryAct]:
        """The jury's log, with published names and masked reasons."""
        return [
            act._replace(bot=act.bot and self.bot_name(act.bot), reason=self._masks.text(act.reason))
            for act in store.jury.acts()
        ]

    def versions(self, store: Store, bot: str) -> list[HandIn]:
        """An entrant's versions, without those that were refused and without why any failed."""
        return [
            HandIn(self._public_bot(version.bot), version.received, version.verdict, number=version.number)
            for version in store.hand_ins.versions(bot)
            if version.may_play
        ]

    def is_graded(self, tournament: Tournament) -> bool:
        """Whether each entrant's row of a tournament is a grade, which is theirs alone."""
        return self._masks.has_roster and tournament.settings.shares_deals and not self.choices.grades

    def standings(self, store: Store, tournament: Tournament) -> Standings:
        """A tournament's standings. Each fault's `game` is still the stored id; `game_id` gives the public one."""
        standings = standings_of(store, self._public_tournament(store, tournament))
        # A bot could put its cards in a faulty reply, for its next version to use.
        may_quote = not tournament.may_deal_again or self.choices.show_stderr or self.choices.gauntlet_games
        rows = []
        for row in standings.rows:
            faults = [self._public_fault_total(store, total, may_quote) for total in row.faults]
            rows.append(replace(row, faults=faults))
        return replace(standings, rows=rows)

    def with_luck(self, standings: Standings, luck: Mapping[str, BotLuck]) -> Standings:
        """Published standings, with each bot's luck as far as it has been worked out."""
        return replace(standings, rows=[replace(row, luck=luck.get(row.bot)) for row in standings.rows])

    def why_no_replays(self, tournament: Tournament) -> str | None:
        """Why none of a tournament's games may be shown, in a sentence for its page. None if they may."""
        if tournament.settings.shares_deals and not (tournament.closed or self.choices.gauntlet_games):
            return GAUNTLET_IS_OPEN
        return None

    def public_numbers(self, store: Store, match_id: str, seats: int) -> list[int]:
        """The numbers of the games of a match that may be shown, in the order in which to list them."""
        return sorted(store.games.numbers(match_id, _ANY_NUMBER))

    def public_schedule(self, store: Store, tournament: Tournament) -> list[ScheduledMatch]:
        """The schedule of a published tournament, with each match cut to the games that may be shown."""
        return tournament.schedule

    def shuffle_seed(self) -> int | None:
        """The seed of the order that decides between equally good games. With None, the earlier game is taken."""
        return None

    def game(self, game: StoredGame) -> StoredGame:
        """A game as it is published. All that may be said of a fault is in the fault's `detail`."""
        bots = tuple(map(self.bot_name, game.bots))
        faults = tuple(
            Fault(fault.seat, fault.kind, self._public_detail(fault), forfeit=fault.forfeit)
            for fault in game.record.faults
        )
        return replace(game, bots=bots, record=replace(game.record, faults=faults))

    def game_id(self, stored_id: str) -> str:
        """The id under which a game is published."""
        return stored_id

    def stored_ids(self, store: Store, public_id: str) -> Iterable[str]:
        """The stored ids that a public id may stand for: one, or none. The game need not exist."""
        return [public_id]

    def _public_bot(self, bot: Bot) -> Bot:
        return replace(bot, name=self.bot_name(bot.name))

    def _public_tournament(self, store: Store, real: Tournament) -> Tournament:
        """The tournament under public names, with no id or address in its texts."""
        public_bot = cache(self._public_bot)
        participants = tuple(
            replace(
                participant,
                bot=public_bot(participant.bot),
                label=self._masks.label(participant.bot.name, participant.label),
                excluded=participant.excluded and self._public_reason(participant.excluded),
                author=self._masks.credit(participant.bot.name, participant.author),
                description=self._masks.credit(participant.bot.name, participant.description),
            )
            for participant in with_seeds(real)
        )
        schedule = real.schedule
        if self._masks.has_masked_names:
            schedule = [match._replace(bots=tuple(map(public_bot, match.bots))) for match in schedule]
        return replace(
            real,
            settings=self._public_settings(real.settings),
            participants=participants,
            schedule=schedule,
            byes=[tuple(map(self.bot_name, byes)) for byes in real.byes],
            disqualified={
                self.bot_name(entrant): self._masks.text(reason) for entrant, reason in real.disqualified.items()
            },
        )

    def _public_settings(self, settings: Settings) -> Settings:
        """The settings, with each bot that they mention under its published name."""
        renamed = {
            "bots": tuple(map(self.bot_name, settings.bots)) if isinstance(settings.bots, tuple) else settings.bots,
            "against": tuple(map(self.bot_name, settings.against)),
            "extensions": {self.bot_name(entrant): end for entrant, end in settings.extensions.items()},
        }
        return settings.model_copy(update=renamed)

    def _public_reason(self, reason: str) -> str:
        return self._masks.text(reason if self.choices.show_stderr else public_sentence(reason))

    def _public_fault_total(self, store: Store, total: FaultTotal, may_quote: bool) -> FaultTotal:
        """A total whose `detail` describes its example if `may_quote`, and otherwise only its kind of fault."""
        if not may_quote:
            return replace(total, detail=PLAIN_FAULTS[total.kind])
        faults = store.games.find(total.game).record.faults
        example = next(fault for fault in faults if fault.seat == total.seat and fault.kind == total.kind)
        return replace(total, detail=self._public_detail(example))

    def _public_detail(self, fault: Fault) -> str:
        return self._public_reason(_detail_with_output(fault) if self.choices.show_stderr else fault.detail)
