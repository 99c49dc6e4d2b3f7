"""Which deals each version gets, so that no result which decides anything rests on games seen before it was chosen.

A version's `deal_set` goes into the id and the shuffles of each of its matches. Freezing gives the whole field a new
one. A version that enters after that gets one of its own.
"""

import hashlib
import json
import secrets
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from arena.model.match import is_guessable
from arena.model.tournament import DISQUALIFIED, Freeze, Participant, Tournament
from arena.store import Store


def needs_deciding_games(store: Store, tournament: Tournament) -> bool:
    """Whether entrants can choose their versions by the games so far, as a deadline or a server invites them to."""
    return bool(tournament.settings.deadline) or store.has_server()


def freeze_field(tournament: Tournament, at: datetime, open_extensions: tuple[str, ...], needs_new_deals: bool) -> None:
    """Freeze a tournament's field as of a moment. With `needs_new_deals`, the field gets deals that nobody has seen.

    But if it was frozen before, at this cutoff or a later one, its versions were chosen unseen, and their games stand.
    """
    deal_set = tournament.deal_set
    extended = set(open_extensions)
    if needs_new_deals and not _earlier_games_stand(tournament, at):
        # A good seed gives the same deals every time. With a seed that can be guessed, those deals would be known.
        secret = secrets.token_hex(16) if is_guessable(tournament.seed) else ""
        deal_set = _deal_set_from("deciding", deal_set, secret)
        tournament.participants = tuple(
            _with_deal_set(participant, deal_set) for participant in tournament.participants
        )
    elif earlier := tournament.unfrozen:
        extended.update(earlier.open_extensions)
        frozen_versions = {_version_key(participant) for participant in earlier.field}
        for participant in tournament.participants:
            has_extension = participant.bot.name in tournament.settings.extensions
            if has_extension and _version_key(participant) not in frozen_versions:
                extended.add(participant.bot.name)
    tournament.freeze(at, open_extensions, deal_set)
    deal_extensions(tournament, extended, tournament.participants)


def leave_out_disqualified(tournament: Tournament, at: datetime) -> None:
    """Before a field is dealt anew, exclude the disqualified. They kept their places only so that games could stand."""
    if _earlier_games_stand(tournament, at):
        return
    disqualified = tournament.disqualified.keys() - set(tournament.settings.against)
    field = []
    for participant in tournament.participants:
        if participant.bot.name in disqualified and not participant.excluded:
            field.append(replace(participant, excluded=DISQUALIFIED))
        else:
            field.append(participant)
    tournament.participants = tuple(field)


def _earlier_games_stand(tournament: Tournament, at: datetime) -> bool:
    """Whether a tournament is being frozen again, with a cutoff no later than that of the freeze that was undone."""
    return bool(tournament.unfrozen and at <= tournament.unfrozen.at)


def deal_extensions(tournament: Tournament, extended: Collection[str], before: Iterable[Participant]) -> None:
    """Give each `extended` entrant of a frozen tournament deals of its own. `before` is the field that was frozen.

    Its games are practice until the extension ends, and are then dealt anew. The exception is a tournament that was
    frozen with the games that it had: there a version from `before` keeps its games.
    """
    assert tournament.frozen
    keeping_games: set[tuple[str, int]] = set()
    if not tournament.deal_set:
        keeping_games = {_version_key(participant) for participant in before if not participant.bot.deal_set}
    field = []
    for participant in tournament.participants:
        name = participant.bot.name
        if name not in extended or _version_key(participant) in keeping_games:
            field.append(participant)
        elif name in tournament.frozen.open_extensions:
            field.append(with_own_deals(participant, tournament.deal_set))
        else:
            field.append(with_own_deals(participant, tournament.deal_set, chosen_by=tournament.cutoff_for(name)))
    tournament.participants = tuple(field)
    tournament.frozen = replace(tournament.frozen, field=tournament.participants)


def with_own_deals(participant: Participant, deal_set: str, chosen_by: datetime | None = None) -> Participant:
    """A participant with deals that no other version gets, derived from the field's `deal_set`.

    `chosen_by` is the entrant's cutoff, and is given once that has passed. It changes the deals once more.
    """
    moment = chosen_by.timestamp() if chosen_by else None
    return _with_deal_set(participant, _deal_set_from(deal_set, participant.bot.name, participant.version, moment))


def deal_set_of_repeat(version: int) -> str:
    """The deal set of a ladder's version that has the files of an earlier one, whose results it must not inherit."""
    return f"version {version}"


def with_deals_after_unfreezing(field: Iterable[Participant], earlier: Freeze) -> tuple[Participant, ...]:
    """A field in which the versions of an `earlier` freeze keep their deals, and any other version has its own."""
    frozen_deal_sets = {_version_key(participant): participant.bot.deal_set for participant in earlier.field}
    dealt = []
    for participant in field:
        key = _version_key(participant)
        if key in frozen_deal_sets:
            dealt.append(_with_deal_set(participant, frozen_deal_sets[key]))
        else:
            dealt.append(with_own_deals(participant, earlier.deal_set))
    return tuple(dealt)


def _version_key(participant: Participant) -> tuple[str, int]:
    return participant.bot.name, participant.version


def _with_deal_set(participant: Participant, deal_set: str) -> Participant:
    return replace(participant, bot=replace(participant.bot, deal_set=deal_set))


def _deal_set_from(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
