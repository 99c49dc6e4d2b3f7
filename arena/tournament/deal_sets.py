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


def freeze_field(tournament: Tournament, at: datetime, open_extensions: tuple[str, ...], is_fresh: bool) -> None:
    """Freeze a tournament's field. If it `is_fresh`, the field gets deals that have not been played.

    But if it was frozen before, at this cutoff or a later one, its versions were chosen unseen, and their games stand.
    """
    deal_set = tournament.deal_set
    extended = set(open_extensions)
    if is_fresh and not _games_stand(tournament, at):
        # A good seed gives the same deals every time. With one that can be guessed, they would be known.
        secret = secrets.token_hex(16) if is_guessable(tournament.seed) else ""
        deal_set = _named("deciding", deal_set, secret)
        tournament.participants = tuple(_with(each, deal_set) for each in tournament.participants)
    elif earlier := tournament.unfrozen:
        frozen = {(each.bot.name, each.version) for each in earlier.field}
        changed = {each.bot.name for each in tournament.participants if (each.bot.name, each.version) not in frozen}
        extended |= {*earlier.open_extensions, *(changed & tournament.settings.extensions.keys())}
    tournament.freeze(at, open_extensions, deal_set)
    deal_extensions(tournament, extended, tournament.participants)


def leave_out_disqualified(tournament: Tournament, at: datetime) -> None:
    """Before a field is dealt anew, exclude the disqualified. They kept their places only so that games could stand."""
    out = set() if _games_stand(tournament, at) else tournament.disqualified.keys() - set(tournament.settings.against)
    tournament.participants = tuple(
        replace(each, excluded=DISQUALIFIED) if each.bot.name in out and not each.excluded else each
        for each in tournament.participants
    )


def _games_stand(tournament: Tournament, at: datetime) -> bool:
    return bool(tournament.unfrozen and at <= tournament.unfrozen.at)


def deal_extensions(tournament: Tournament, extended: Collection[str], before: Iterable[Participant]) -> None:
    """Give a frozen tournament's entrants who have had an extension their deals.

    Their games are practice until the extension ends, and are then dealt anew. Only a version that was frozen with the
    games that it had keeps those.
    """
    assert tournament.frozen
    as_they_were = {(each.bot.name, each.version) for each in before if not (each.bot.deal_set or tournament.deal_set)}
    field = []
    for each in tournament.participants:
        name = each.bot.name
        end = None if name in tournament.frozen.open_extensions else tournament.cutoff_for(name)
        is_new = name in extended and (name, each.version) not in as_they_were
        field.append(with_own_deals(each, tournament.deal_set, end) if is_new else each)
    tournament.participants = tuple(field)
    tournament.frozen = replace(tournament.frozen, field=tournament.participants)


def with_own_deals(participant: Participant, deal_set: str, chosen_by: datetime | None = None) -> Participant:
    """A version on deals that no other gets. `chosen_by` is given once its entrant can no longer change it."""
    moment = chosen_by and chosen_by.timestamp()
    return _with(participant, _named(deal_set, participant.bot.name, participant.version, moment))


def deal_set_of_return(version: int) -> str:
    """The deal set of a ladder's version that has the files of an earlier one, whose results it must not earn."""
    return f"version {version}"


def after_unfreezing(field: Iterable[Participant], earlier: Freeze) -> tuple[Participant, ...]:
    """A field in which the versions that were frozen keep their deals, and any other has its own."""
    frozen = {(each.bot.name, each.version): each.bot.deal_set for each in earlier.field}
    return tuple(
        _with(each, frozen[key])
        if (key := (each.bot.name, each.version)) in frozen
        else with_own_deals(each, earlier.deal_set)
        for each in field
    )


def _with(participant: Participant, deal_set: str) -> Participant:
    return replace(participant, bot=replace(participant.bot, deal_set=deal_set))


def _named(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
