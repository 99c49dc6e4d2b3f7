"""What the public may see. Every standing and game passes through here before a page is made of it."""

import hmac
import itertools
import re
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.model.bot import Bot
from arena.model.record import Fault, FaultKind, StoredGame
from arena.model.tournament import Participant, Tournament
from arena.store import Store
from arena.tournament.formats.swiss_points import Pairing, SwissRound
from arena.tournament.standings import CloseCall, Row, Standings
from arena.tournament.totals import FaultTotal

ALIAS_KEY = "aliases.key"

_FOLDERS = re.compile(r"(?<![\w./])~?/(?:(?!\s)[^/`'\"\n]+(?<!\s)/)+")
_SHORT_NAME = 3  # a name this short counts only as a whole word
_EXCLUDED = "It could not be built or started. The organiser has the details."
_FAULTS: dict[FaultKind, str] = {
    "timeout": "It did not reply in time.",
    "crash": "It stopped running.",
    "malformed": "It printed something that is not a reply.",
    "illegal": "It chose a move that it was not offered.",
    "resources": "It went over a limit.",
    "absent": "It sat the game out, after too many faults in a row.",
}


def headline(text: str) -> str:
    """The sentence that opens a reason, without the folders of this machine. Later lines are the bot's own output."""
    return _FOLDERS.sub(".../", text.partition("\n")[0])


def _with_output(fault: Fault) -> str:
    parts = (("Reply", fault.reply), ("Stderr", fault.stderr))
    return "\n".join([fault.detail, *(f"{title}: {text}" for title, text in parts if text)])


class Privacy:
    """Shows names and labels, but a bot's own output only with `show_stderr`."""

    def __init__(self, store: Store, show_stderr: bool = False) -> None:
        self.aliases: dict[str, str] = {}
        self._store = store
        self._show_stderr = show_stderr

    def standings(self, standings: Standings) -> Standings:
        """The standings as they are published."""
        tournament = replace(
            standings.tournament, participants=tuple(map(self._participant, standings.tournament.participants))
        )
        rows = [replace(row, faults=[self._total(total) for total in row.faults]) for row in standings.rows]
        return replace(standings, tournament=tournament, rows=rows)

    def game(self, game: StoredGame) -> StoredGame:
        """The game as it is published. All that may be said of a fault is in its `detail`."""
        faults = (
            Fault(fault.seat, fault.kind, self._detail(fault), forfeit=fault.forfeit) for fault in game.record.faults
        )
        return replace(game, record=replace(game.record, faults=tuple(faults)))

    def _participant(self, participant: Participant) -> Participant:
        if self._show_stderr or not participant.excluded:
            return participant
        return replace(participant, excluded=headline(participant.excluded))

    def _total(self, total: FaultTotal) -> FaultTotal:
        faults = self._store.games.find(total.game).record.faults
        example = next(fault for fault in faults if (fault.seat, fault.kind) == (total.seat, total.kind))
        return replace(total, detail=self._detail(example))

    def _detail(self, fault: Fault) -> str:
        return _with_output(fault) if self._show_stderr else headline(fault.detail)


class Anonymity(Privacy):
    """Shows aliases, and nothing that an entrant wrote. Hashes go too, and so does any order by name."""

    def __init__(self, store: Store, tournaments: Sequence[Tournament]) -> None:
        super().__init__(store)
        participants = [participant for tournament in tournaments for participant in tournament.participants]
        self.aliases = _aliases({participant.bot.name for participant in participants}, _alias_key(store.folder))
        self._mentions = {
            words.casefold(): self.aliases[participant.bot.name]
            for participant in participants
            for words in (participant.label, participant.bot.name)
            if words.strip()
        }
        patterns = (
            re.escape(words) if len(words) > _SHORT_NAME else rf"(?<![^\W_]){re.escape(words)}(?![^\W_])"
            for words in sorted(self._mentions, key=len, reverse=True)
        )
        self._mention = re.compile("|".join(patterns) or "(?!)")

    def standings(self, standings: Standings) -> Standings:
        standings, alias = super().standings(standings), self.aliases
        return replace(
            standings,
            tournament=self._tournament(standings.tournament),
            revealed=standings.revealed and not self._mention.search(standings.tournament.seed.casefold()),
            rows=sorted(map(self._row, standings.rows), key=lambda row: (row.rank, row.bot)),
            close_calls=[CloseCall(alias[above], alias[below], more) for above, below, more in standings.close_calls],
            groups=sorted(list(self._all(group)) for group in standings.groups),
            swiss_rounds=[
                SwissRound(
                    Pairing(tuple(map(self._all, pairing.tables)), self._all(pairing.byes)),
                    {alias[name]: won for name, won in points.items()},
                )
                for pairing, points in standings.swiss_rounds
            ],
        )

    def game(self, game: StoredGame) -> StoredGame:
        bots = tuple(self.aliases[name] for name in game.bots)
        return replace(super().game(game), tournament=self._title(game.tournament), bots=bots, hashes=("",) * len(bots))

    def _participant(self, participant: Participant) -> Participant:
        alias = self.aliases[participant.bot.name]
        return Participant(Bot(alias, ""), alias, participant.submissions, participant.excluded and _EXCLUDED)

    def _detail(self, fault: Fault) -> str:
        return _FAULTS[fault.kind]

    def _row(self, row: Row) -> Row:
        met = sorted((self.aliases[name], record) for name, record in row.head_to_head.items())
        return replace(row, bot=self.aliases[row.bot], label=self.aliases[row.bot], hash="", head_to_head=dict(met))

    def _tournament(self, tournament: Tournament) -> Tournament:
        settings, field = tournament.settings, tournament.settings.bots
        if isinstance(field, tuple):
            field = self._all(field)
        else:
            field = field.model_copy(update={"source": self._title(field.source)})
        renamed = {"name": self._title(settings.name), "against": self._all(settings.against), "bots": field}
        participants = tuple(sorted(tournament.participants, key=lambda participant: participant.label))
        return replace(
            tournament, settings=settings.model_copy(update=renamed), participants=participants, schedule=[], byes=[]
        )

    def _all(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(self.aliases[name] for name in names if name in self.aliases))

    def _title(self, name: str) -> str:
        """A tournament may be named after its entrants."""
        masked, mentions = self._mention.subn(lambda found: self._mentions[found[0]], name.casefold())
        return masked if mentions else name


def _alias_key(results: Path) -> bytes:
    """A secret of its own, since a seed may be revealed. If it cannot be kept, the aliases change next time."""
    file, key = results / ALIAS_KEY, secrets.token_hex().encode()
    with suppress(OSError):
        file.touch(0o600)
        if not file.stat().st_size:
            file.write_bytes(key)
    with suppress(OSError):
        return file.read_bytes() or key
    return key


def _aliases(names: set[str], key: bytes) -> dict[str, str]:
    owners: dict[str, str] = {}
    for name in sorted(names):
        code = hmac.digest(key, name.encode(errors="replace"), "sha256").hex().upper()
        choices = (f"Bot {code[:digits]}" for digits in itertools.count(4))
        owners[next(alias for alias in choices if alias not in owners)] = name
    return {name: alias for alias, name in owners.items()}
