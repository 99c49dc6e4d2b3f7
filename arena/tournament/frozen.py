"""What can still change in a frozen tournament: extensions, added games, and the places of disqualified qualifiers."""

import math
import shlex
from collections import Counter
from dataclasses import replace
from datetime import datetime

from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import DISQUALIFIED, JuryAct, Participant, Tournament
from arena.text import join_words
from arena.times import show_time
from arena.tournament.clock_jumps import is_in_future
from arena.tournament.deal_sets import deal_extensions, with_own_deals
from arena.tournament.field import FieldChooser
from arena.tournament.formats import FORMATS


def allowed_settings(stored: Settings, wanted: Settings) -> tuple[Settings, list[str]]:
    """A frozen tournament's settings with the changes that it allows, and the keys whose changes it ignores."""
    length = FORMATS[stored.format].length_key
    settings = stored.model_copy(update={"extensions": stored.extensions | wanted.extensions})
    has_qualifier = Qualifiers in (type(stored.bots), type(wanted.bots))
    ignored = settings.keys_unlike(wanted, ignoring=["extensions", *([] if has_qualifier else ["bots"])])
    # With any other change, the file may mean a new tournament that happens to have this name.
    if length and ignored == [length] and (getattr(wanted, length) or 0) > (getattr(stored, length) or math.inf):
        return settings.model_copy(update={length: getattr(wanted, length)}), []
    return settings, ignored


def granted_extensions(stored: Settings, wanted: Settings) -> list[str]:
    """The entrants whose extensions are new, or have been moved."""
    return [name for name, end in wanted.extensions.items() if stored.extensions.get(name) != end]


def kept(stored: Tournament, wanted: Settings, fields: FieldChooser) -> Tournament:
    """A frozen tournament as it is to be played now that the file asks for `wanted`. Raises UncheckedError."""
    assert stored.frozen
    settings, ignored = allowed_settings(stored.settings, wanted)
    _warn(stored, ignored, fields)
    granted = granted_extensions(stored.settings, wanted)
    acts = _acts(stored, settings, granted, fields.evidence.as_of)

    field = {each.bot.name: _if_reinstated(each, stored) for each in stored.frozen.field}
    extended = sorted({*granted, *stored.frozen.open_extensions})
    if isinstance(settings.bots, tuple) and isinstance(wanted.bots, tuple):
        joined = [name for name in wanted.bots if name in extended and name not in field]
        settings = settings.model_copy(update={"bots": (*settings.bots, *joined)})
    tournament = replace(stored, settings=settings, schedule=[], byes=[], planned_matches=0)
    eligible = {*field, *settings.bots} if isinstance(settings.bots, tuple) else field.keys()
    cutoffs = {name: settings.extensions[name] for name in extended if name in eligible and name in fields.contest.bots}
    for each in fields.enter(tournament, cutoffs, stored.participants):
        field[each.bot.name] = replace(each, qualified=field.get(each.bot.name, each).qualified)

    tournament.participants = tuple(field[name] for name in sorted(field))
    still_open = fields.open_extensions(tournament, extended)
    tournament.frozen = replace(stored.frozen, open_extensions=still_open)
    deal_extensions(tournament, extended, stored.frozen.field)
    tournament.freeze_order = None
    if isinstance(settings.bots, Qualifiers):
        _replace_disqualified(tournament, stored, settings.bots.source, fields)
    fields.acts += acts
    return tournament


def _if_reinstated(participant: Participant, stored: Tournament) -> Participant:
    """A version that was left out of the deciding games plays them once the jury has put its entrant back."""
    is_back = participant.excluded == DISQUALIFIED and participant.bot.name not in stored.disqualified
    return replace(participant, excluded=None) if is_back and participant.bot.hash else participant


def _warn(stored: Tournament, ignored: list[str], fields: FieldChooser) -> None:
    undo = f"`arena freeze --undo --tournament {shlex.quote(stored.name)}`"
    if ignored:
        fields.warn(
            f"{stored.name} is frozen, so it ignores the change to {join_words(f'`{key}`' for key in ignored)}. "
            f"To start a new tournament, give it another `name`. To change this one and its results, run {undo}."
        )
    if stored.closes_at and is_in_future(stored.closes_at):
        fields.warn(
            f"{stored.name} is frozen as of {show_time(stored.closes_at)}, which is still to come. "
            f"If the clock is wrong now, set it right. If it was wrong then, run {undo}."
        )


def _acts(stored: Tournament, settings: Settings, granted: list[str], now: datetime) -> list[JuryAct]:
    """The changes as the jury's log is to show them."""
    acts = [
        JuryAct(now, "extension", stored.name, name, f"Until {show_time(settings.extensions[name])}.")
        for name in granted
    ]
    for key in stored.settings.keys_unlike(settings, ignoring=["extensions"]):
        reason = f"`{key}` went from {getattr(stored.settings, key)} to {getattr(settings, key)}."
        acts.append(JuryAct(now, "lengthen", stored.name, None, reason))
    return acts


def _replace_disqualified(tournament: Tournament, stored: Tournament, qualifier: str, fields: FieldChooser) -> None:
    from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

    out = fields.store.jury.disqualified(qualifier).keys() - set(tournament.settings.against)
    staying = [each for each in tournament.participants if each.bot.name not in out]
    original = {each.bot.name for each in tournament.participants}
    if not (places := sorted(each.qualified for each in tournament.participants if each.bot.name in out)):
        return
    # Those that have moved up already keep their places, whatever the qualifier's standings are by now.
    moved_up = [each for each in stored.participants if each.bot.name not in original | out][: len(places)]
    taken = original | {each.bot.name for each in moved_up}
    source = fields.store.tournament(qualifier) if len(moved_up) < len(places) else None
    next_in_line = [row.bot for row in standings_of(fields.store, source).ranked] if source else []
    names = [name for name in next_in_line if name not in taken][: len(places) - len(moved_up)]
    entered = fields.enter(tournament, dict.fromkeys(names, tournament.closes_at), ())
    # Each takes over a seed, so that the rest of a bracket stands.
    free = (Counter(places) - Counter(each.qualified for each in moved_up)).elements()
    for each, place in zip(entered, free, strict=False):
        moved_up.append(replace(with_own_deals(each, tournament.deal_set), qualified=place))
    tournament.participants = tuple(sorted((*staying, *moved_up), key=lambda each: each.bot.name))
