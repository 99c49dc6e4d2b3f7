"""What the public may see. Every standing, game, version and act of the jury passes through here to reach a page."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena.model.entrant import HandIn
from arena.model.jury import JuryAct
from arena.model.record import Fault, FaultKind, StoredGame
from arena.model.tournament import ScheduledMatch, Tournament
from arena.site.options import Choices
from arena.store import Store
from arena.tournament.luck import BotLuck
from arena.tournament.standings import Standings, standings_of
from arena.tournament.totals import FaultTotal

GAUNTLET_IS_OPEN = "Every candidate in a gauntlet gets the same cards, so the replays wait until it has closed."
# What is said of a fault where nothing that the bot printed may be quoted.
PLAIN_FAULTS: dict[FaultKind, str] = {
    "timeout": "It did not reply in time.",
    "crash": "It stopped running.",
    "malformed": "It printed something that is not a reply.",
    "illegal": "It chose a move that it was not offered.",
    "resources": "It went over a limit.",
    "absent": "It sat the game out, after too many faults in a row.",
}

_FOLDERS = re.compile(r"(?<![\w./])~?/(?:(?!\s)[^/`'\"\n]+(?<!\s)/)+")
_ANY_NUMBER = range(10**12)


def public_sentence(reason: str) -> str:
    """The sentence that opens a reason, without the folders of this machine. Later lines are the bot's own output."""
    return _FOLDERS.sub(".../", reason.partition("\n")[0])


def _with_output(fault: Fault) -> str:
    parts = (("Reply", fault.reply), ("Stderr", fault.stderr))
    return "\n".join([fault.detail, *(f"{title}: {text}" for title, text in parts if text)])


class Privacy:
    """The rules of a site that names its entrants. A bot's own output is shown only if the organiser asks for it.

    The methods take what is stored, and return what is published. `Anonymity` overrides them for an anonymous site.
    """

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.aliases: dict[str, str] = {}  # by bot
        self.notices: list[str] = []  # what the organiser should know about anything that is withheld

    def bot_name(self, name: str) -> str:
        """The name under which a bot is published."""
        return name

    def tournament_name(self, name: str) -> str:
        """The name under which a tournament is published."""
        return name

    def labels(self, store: Store) -> dict[str, str]:
        """The label of every entrant, past ones too, by published name."""
        return store.entrants.labels()

    def about(self, store: Store) -> str:
        """The organiser's own page, in Markdown."""
        return store.page("about")

    def acts(self, store: Store) -> list[JuryAct]:
        """The jury's log."""
        return store.jury.acts()

    def versions(self, store: Store, bot: str) -> list[HandIn]:
        """An entrant's versions, without those that were refused and without why any failed."""
        versions = store.hand_ins.versions(bot)
        return [HandIn(each.bot, each.received, each.verdict, number=each.number) for each in versions if each.may_play]

    def standings(self, store: Store, tournament: Tournament) -> Standings:
        """A tournament's standings. Each fault's `game` is still the stored id; `game_id` gives the public one."""
        standings = standings_of(store, tournament)
        if not self.choices.show_stderr:
            participants = (
                replace(each, excluded=each.excluded and public_sentence(each.excluded))
                for each in tournament.participants
            )
            tournament = replace(tournament, participants=tuple(participants))
        # A bot could put its cards in a faulty reply, for its next version to use.
        may_quote = not tournament.may_deal_again or self.choices.show_stderr or self.choices.gauntlet_games
        rows = [
            replace(row, faults=[self._total(store, total, may_quote) for total in row.faults])
            for row in standings.rows
        ]
        return replace(standings, tournament=tournament, rows=rows)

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
        """A game. All that may be said of a fault is in its `detail`."""
        faults = (Fault(each.seat, each.kind, self._detail(each), forfeit=each.forfeit) for each in game.record.faults)
        return replace(game, record=replace(game.record, faults=tuple(faults)))

    def game_id(self, stored_id: str) -> str:
        """The id under which a game is published."""
        return stored_id

    def stored_ids(self, store: Store, public_id: str) -> Iterable[str]:
        """The stored id of the game that has this public id, if there can be one."""
        return [public_id]

    def _total(self, store: Store, total: FaultTotal, may_quote: bool) -> FaultTotal:
        if not may_quote:
            return replace(total, detail=PLAIN_FAULTS[total.kind])
        faults = store.games.find(total.game).record.faults
        example = next(fault for fault in faults if (fault.seat, fault.kind) == (total.seat, total.kind))
        return replace(total, detail=self._detail(example))

    def _detail(self, fault: Fault) -> str:
        return _with_output(fault) if self.choices.show_stderr else public_sentence(fault.detail)
